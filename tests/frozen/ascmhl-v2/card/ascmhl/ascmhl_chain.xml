<?xml version="1.0" encoding="UTF-8"?>
<ascmhldirectory xmlns="urn:ASC:MHL:DIRECTORY:v2.0">
  <hashlist sequencenr="1">
    <path>0001_card_2026-01-01_000000Z.mhl</path>
    <c4>c42sdUU2MGAoKueitEfAo9tjJnb7qJC2tV1jGdQyPeg3A2ed2zHqibbX83SkPN1jTz4zdGHX8xzTzkY84mWrUPLuyn</c4>
  </hashlist>
  <hashlist sequencenr="2">
    <path>0002_card_2026-01-02_000000Z.mhl</path>
    <c4>c43AMAyiY6XLrTnEzSPupWgbrcDUQZBLZrwbftxF1ca4ThxHDwJZcBP2uogSzsh8oZMfYF5C549dJbd64kRkv6Cf2t</c4>
  </hashlist>
</ascmhldirectory>
