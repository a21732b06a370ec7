<?xml version="1.0" encoding="UTF-8"?>
<ascmhldirectory xmlns="urn:ASC:MHL:DIRECTORY:v2.0">
  <hashlist sequencenr="1">
    <path>0001_day_2026-01-02_000000Z.mhl</path>
    <c4>c443idu5vRXyy1hSkiKoEF7jP4aBwfz4Fyiotma5hgfffnfJ2duiFkUFexXRv8WUrLCkdLiCUWMfK9BSEACdqpK6Vf</c4>
  </hashlist>
</ascmhldirectory>
