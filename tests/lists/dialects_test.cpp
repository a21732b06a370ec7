#include "lists/list_reader.hpp"
#include "lists/summary.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

using namespace std::string_literals;

struct Case {
    std::string text;
    std::string files;    // "[PATH] ALGORITHM=DIGEST" and any flags, for each
    std::string message;  // part of the warning or error, if one is due
    std::string list_name = "list";
    const Algorithm* given = nullptr;
};

void check(std::initializer_list<Case> cases) {
    for (const Case& row : cases) {
        CAPTURE(row.text, row.list_name);
        Input input = Input::from_memory(row.list_name, with_digests(row.text));
        std::string files;
        std::string messages;
        messages += failure_of([&] {
            ListReader reader(input, row.given, collect_into(messages));
            while (const auto file = reader.next()) {
                files += '[' + file->path + ']' + summary_of(file->checksums);
                if (file->size) files += " size=" + std::to_string(*file->size);
                if (file->may_be_cut) files += " cut";
            }
        });
        CAPTURE(messages);
        CHECK(files == with_digests(row.files));
        CHECK((row.message.empty() ? messages.empty() : contains(messages, row.message)));
    }
}

}  // namespace

TEST_CASE("base64 in the URL alphabet") {
    const std::string md5 = "[a] md5=fbffbf00000000000000000000000000";
    check({
        {"-_-_AAAAAAAAAAAAAAAAAA==  a\n", md5},
        {"MD5 (a) = -_-_AAAAAAAAAAAAAAAAAA==\n", md5},
        {"md5--_-_AAAAAAAAAAAAAAAAAA==  a\n", md5},
        {"<16>  b\n-_+/AAAAAAAAAAAAAAAAAA==  a\n", "[b] md5=<16>", "line 2"},
        {"<16>  b\n# " + std::string(64, '-') + " end\n", "[b] md5=<16>"},
    });
}

TEST_CASE("an SFV whose CRCs lack their leading zeros") {
    check({
        {"a BF43926\r\nb 43926\r\n", "[a] crc32=0bf43926[b] crc32=00043926", "", "x.sfv"},
        {"a CBF43926\nb BF43926\n", "[a] crc32=cbf43926[b] crc32=0bf43926"},
        {"a CBF43926\nb CBF4392", "[a] crc32=cbf43926", "cut short"},
        {"a CBF43926\nb 0F43926\n", "[a] crc32=cbf43926", "line 2"},
        {"a CBF43926\nmade in 2004\n", "[a] crc32=cbf43926", "line 2"},
        {"a BF43926\n", "", "line 1"},
    });
}

TEST_CASE("GNU lists") {
    check({
        {"<32>  a\n<32> *b c\n", "[a] sha256=<32>[b c] sha256=<32>"},
        {"<32>\ta\n", "[a] sha256=<32>"},
        {"<15>AB  a\n", "[a] md5=<16>"},
        {"<32>   a \n", "[ a ] sha256=<32>"},
        {"<32> a\n<32> *b\n", "[a] sha256=<32>[*b] sha256=<32>"},
        {"\\<32>  a\\n\\r\\\\\n", "[a\n\r\\] sha256=<32>"},
        {"<32>  a\\n\n", "[a\\n] sha256=<32>"},
        {"<32>  a", "[a] sha256=<32> cut"},
        {"\\<32>  a\\t\n", "", "line 1: the name has an escape"},
        {"<32>  a\njunk\n<32>  b\n", "[a] sha256=<32>[b] sha256=<32>", "line 2: "},
        {"<32>  a\n<10>", "[a] sha256=<32>", "cut short"},
        {"", "", "no checksums"},
    });
}

TEST_CASE("line endings, comments and byte order marks in lists") {
    const std::string both = "[a] md5=<16>[b] md5=<16>";
    check({
        {"<16>  a\r\n<16>  b\r\n", both},
        {"<16>  a\r<16>  b\r", both},
        {"<16>  a\0<16>  b\0"s, both},
        {"<16>  a\nb\r\0"s, "[a\nb\r] md5=<16>"},
        {"# comment\n\n  <16>  a\n\t\n<16>  b\n\x1a", both},
        {"\xef\xbb\xbf<16>  a\n\xef\xbb\xbf<16>  b\n", both},
        {"<16>  a\n\0\0\0\n<16>  b\n"s, both, "line 2: holds a NUL"},
    });
}

TEST_CASE("a digest's algorithm comes from its tag, -a, the list's name or its length") {
    const Algorithm* const sha3 = find_algorithm("sha3-256");
    check({
        {"SHA256 (a) = <32>\n", "[a] sha256=<32>", "", "SHA3-256SUMS", sha3},
        {"<32>  a\n", "[a] sha3-256=<32>", "", "SHA256SUMS", sha3},
        {"<32>  a\n", "[a] sha3-256=<32>", "", "SHA3-256SUMS"},
        {"<16>  a\n", "[a] md5=<16>", "", "libmd4c.md5sums"},
        {"<16>  a\n", "[a] md5=<16>", "", "md4/list"},
        {"<20>  a\n<64>  b\n", "[a] sha1=<20>[b] sha512=<64>"},
        {"<16>  a\n", "", "32 digits", "list", sha3},
        {"<17>  a\n", "", "any known algorithm"},
    });
}

TEST_CASE("BSD and OpenSSL lists") {
    check({
        {"SHA256 (a) = <32>\n", "[a] sha256=<32>"},
        {"SHA2-256(a)= <32>\n", "[a] sha256=<32>"},
        {"MD5 (a (1) = b) = <16>", "[a (1) = b] md5=<16>"},
        {"\\MD5 (a\\nb) = <16>\n", "[a\nb] md5=<16>"},
        {"MD5 (a) = <16>\nSHA1 (a) = <20>\n", "[a] md5=<16> sha1=<20>"},
        {"MD5 (a) = <16>\nMD5 (a) = <16>\n", "[a] md5=<16>[a] md5=<16>"},
        {"NONE (a) = <16>\n", "", "unknown algorithm 'NONE'"},
        {"SHA256 (a) = <16>\n", "", "32 digits"},
        {"MD5 (a) = <15>xy\n", "", "not hexadecimal"},
        {"MD5 () = <16>\n", "", "name is missing"},
    });
}

TEST_CASE("hashdeep lists") {
    const std::string head = "%%%% HASHDEEP-1.0\n%%%% size,";
    check({
        {head + "md5,sha256,filename\n## comment\n3,<16>,<32>,a,b\n",
         "[a,b] md5=<16> sha256=<32> size=3"},
        {head + "tiger,md5,filename\n0,<24>,<16>,a", "[a] md5=<16> size=0 cut"},
        {head + "tiger,filename\n0,<24>,a\n", "", "no digest of a known algorithm"},
        {head + "md5,filename\n-1,<16>,a\n", "", "line 3: "},
        {head + "md5\n3,<16>,a\n", "", "line 2: "},
        {"3,<16>,a\n", "", "line 1: "},
    });
}

TEST_CASE("PowerShell lists") {
    const std::string table = "\r\nAlgorithm  Hash  Path\r\n---------  ----  ----\r\n";
    const std::string file = "[C:\\a b] md5=<16>";
    check({
        {table + "MD5  <16>  C:\\a b   \r\n", file},
        {"Algorithm : MD5\r\nHash      : <16>\r\nPath      : C:\\a b\r\n", file},
        {"Hash : <8>\n       <8>\nPath : C:\\\n       a b\n\nHash : <20>\nPath : c\n",
         file + "[c] sha1=<20>"},
        {"#TYPE FileHash\n\"Algorithm\",\"Hash\",\"Path\"\n\"MD5\",\"<16>\",\"C:\\a b\"", file},
        {"Path;Other;Hash\n\"a;b\";x;<16>\n", "[a;b] md5=<16>"},
        {"hash\tpath\n<16>\ta\n", "[a] md5=<16>"},
        {table + "MD5  <16>  C:\\a...\r\n", "", "shortened"},
        {table + "MD5  <8>\xe2\x80\xa6  C:\\a\r\n", "", "shortened"},
        {"Hash,Path\n<16>,\"a", "", "cut short"},
    });
}

TEST_CASE("certutil lists") {
    const std::string end = "CertUtil: -hashfile command completed successfully.\r\n";
    check({
        {"MD5 hash of C:\\a b:\r\n<16>\r\n" + end, "[C:\\a b] md5=<16>"},
        {"MD5 hash of file a:\r\n<16>\r\n" + end, "[file a] md5=<16>"},
        {"MD5 hash of file a:\r\nab ab ab ab ab ab ab ab ab ab ab ab ab ab ab ab\r\n" + end,
         "[a] md5=<16>"},
        {"MD5 hash of a:\r\nMD5 hash of b:\r\n<16>\r\n", "[b] md5=<16>", "line 1: "},
        {"MD5 hash of a:\r\n", "", "cut short"},
    });
}

TEST_CASE("a lone digest belongs to the file that the list is named after") {
    check({
        {"<32>\n", "[x.iso] sha256=<32>", "", "folder/x.iso.sha256"},
        {" <16> ", "[x] md5=<16>", "", "x.md5sum"},
        {"<20>\r\n", "[x] sha1=<20>", "", "x.sha1.txt"},
        {"<16>\n", "", "32 digits", "x.sha256"},
        {"<32>\n", "", "NAME.sha256", "SHA256SUMS"},
        {"<32>\n<32>  a\n", "[a] sha256=<32>", "NAME.sha256", "x.sha256"},
    });
}

TEST_CASE("a heading or the list's name tells digests of one length apart") {
    check({
        {"<64>  a\n", "[a] blake2b=<64>", "", "B2SUMS"},
        {"<32>  a\n", "[a] blake2b-256=<32>", "", "tool_1.0_b2sums.txt"},
        {"<32>  a\n", "[a] blake3=<32>", "", "x.b3"},
        {"<16>  a\n", "[a] xxh128=<16>", "", "x.xxh"},
        {"<64>  a\n", "[a] sha512=<64>", "", "release-b2.txt"},
        {"<32>  a\n", "[a] sha256=<32>", "", "tiger.txt"},
        {"<32>  a\n", "", "SM3, which fhash lacks", "SM3SUMS"},
        {"# BLAKE2B HASH\n<64>  a\n# SHA512 HASH\n<64>  a\n", "[a] blake2b=<64> sha512=<64>"},
        {"### B3SUMS:\n<32>  a\n\nSHA256 checksums:\n<32>  b\n", "[a] blake3=<32>[b] sha256=<32>"},
        {"BLAKE3:\n  <32>  a\n", "[a] blake3=<32>", "", "list", &sha256()},
        {"# not BLAKE3\n<32>  a\n", "[a] sha256=<32>"},
        {"# WHIRLPOOL HASH\n<64>  a\n", "", "Whirlpool, which fhash lacks"},
        {"<8>  a\n", "[a] xxh64=<8>"},
        {"<32>  a\n<8>  b\n", "[a] sha256=<32>", "line 2: 16 digits"},
    });
    CHECK(algorithm_of_list_name("dist/SHA512SUMS") == find_algorithm("sha512"));
    CHECK(algorithm_of_list_name("x.iso.md5.txt") == find_algorithm("md5"));
    CHECK(algorithm_of_list_name("x.sfv") == &sfv_algorithm());
    for (const char* name : {"CHECKSUMS", "md5/list", "libmd4c.txt", "m.json", "-", ""})
        CHECK(algorithm_of_list_name(name) == nullptr);
}

TEST_CASE("lines that are no checksums but belong to the format") {
    const std::string file = "[a] sha256=<32>";
    check({
        {"; by a tool\r\n<32> *a\r\n;<32> *b\r\n", file},
        {"<32>  a\n;b<31>  b\n", file, "line 2: is a checksum line whose first digit"},
        {"<32>  a\n#b<31>  b\n", file, "line 2: "},
        {"TIMESTAMP = 17\nSHA256 (a) = <32>\nSIZE (a) = 4\n", file + " size=4"},
        {"SHA256 (a) = <32>\nSHA256 (b) = <32>\nSIZE (a) = 4\nSIZE (b) = 5\n",
         file + "[b] sha256=<32>"},
        {"$NetBSD: distinfo,v 1.1 $\nSHA256 (a) = <32>\nSize (a) = 4 bytes\n", file + " size=4"},
        {"SHA256 (a) = <32>\nSIZE (b) = 4\n", file, "line 2: gives a size, but no"},
        {"SHA256 (a) = <32>\nSM3 (a) = <32>\n", file, "line 2: the digest is SM3"},
        {"SHA256 (a) = <32>\nSIZE (a) = x\n", file, "line 2: "},
        {"untrusted comment: x\n" + std::string(99, 'A') + "=\nSHA256 (a) = <32>\n", file},
        {"untrusted comment: x\nSHA256 (a) = <32>\n", file, "line 1: "},
    });
}

TEST_CASE("digests in base64, in groups or behind a prefix") {
    const std::string md5 = "q6urq6urq6urq6urq6urqw==";
    const std::string four = "ABABABAB ABABABAB ABABABAB ABABABAB";
    check({
        {"MD5 (a) = " + md5 + "\n" + md5 + "  b\n", "[a] md5=<16>[b] md5=<16>"},
        {"xb<31>  a\n", "", "line 1: "},
        {"<32> ?SHA3-256*a\n<32> ?what*b\n", "[a] sha3-256=<32>[?what*b] sha256=<32>"},
        {"sha256:<32>  a\nXXH3_<8>  b\n", "[a] sha256=<32>[b] xxh3=<8>"},
        {"sha256:<32> a\n", "[a] fsverity=<32>"},
        {"sha256:<32> a\n", "[a] sha256=<32>", "", "list", &sha256()},
        {"sha256:<32>\n", "[x] sha256=<32>", "", "x.sha256"},
        {"a: b: " + four + "\n      " + four + "\n", "[a: b] sha256=<32>"},
        {"a: \n" + four + "\n" + four + "\nb: " + four + "\n", "[a] sha256=<32>[b] md5=<16>"},
        {"a: RMD160 = ABAB ABAB ABAB ABAB ABAB  ABAB ABAB ABAB ABAB ABAB\n", "[a] ripemd-160=<20>"},
        {four + " " + four + "\n", "[x] sha256=<32>", "", "x.sha256"},
        {"a: " + four + " ABABABAB ABABABAB\n", "", "48 digits"},
        {"a:\n<32>  b\n", "[b] sha256=<32>", "line 1: "},
    });
}

TEST_CASE("lists with a size column") {
    const std::string file = "[a] sha256=<32> md5=<16> size=4";
    const std::string head = "Format: 1.8\nChanges:\n <20> 1 x\nBinary: a,\n b\n";
    check({
        {head + "Checksums-Sha256:\n <32> 4 a\nFiles:\n <16> 4 devel optional a\n", file},
        {"Origin: Debian\nSHA256:\n <32>    4 a\nMD5Sum:\n <16>    4 a", file},
        {"SHA256:\n <32> 4 a\nMD5Sum:\n <16> 5 a\n", "[a] sha256=<32> size=4[a] md5=<16> size=5"},
        {head + "Files:\n <16> 4 a\nChecksums-Sha25f:\n <32> 4 a\n", "[a] md5=<16> size=4",
         "line 9: unknown algorithm"},
        {head + "Files:\n <16> 4 a\n <16>\n", "[a] md5=<16> size=4", "line 8: "},
        {"Date: today\n  <16>  a\n", "[a] md5=<16>", "line 1: "},
        {"         4  <16>  a b\n12345678  <16>  c\n",
         "[a b] md5=<16> size=4[c] md5=<16> size=12345678"},
        {"DIST a 4 SHA256 <32> WHIRLPOOL <64> MD5 <16>\n", file},
        {"AUX a 4 BLAKE2B <64>\nIGNORE b\n", "[files/a] blake2b=<64> size=4"},
        {"DIST a 4 SHA256 <32> MD5\n", "", "cut short"},
    });
}

TEST_CASE("SFV lists") {
    check({
        {"; a 12345678\r\n01 a b.mp3 ABABABAB\r\n#2.mp3\t<4>\r\n",
         "[01 a b.mp3] crc32=<4>[#2.mp3] crc32=<4>"},
        {"#1.mp3 <4>\n", "[#1.mp3] crc32=<4>"},
        {"<16> <4>\n", "[<16>] crc32=<4>", "", "x.sfv"},
        {"<4>  a 12345678\nCRC32 (b) = <4>\n", "[a 12345678] crc32=<4>[b] crc32=<4>"},
        {"a <4>\nb <2>\n", "[a] crc32=<4>", "line 2: "},
        {"<32>  a\nmade 20260102\n", "[a] sha256=<32>", "line 2: "},
    });
}

TEST_CASE("more of what Windows prints") {
    const std::string object = R"({"Algorithm": "MD5", "Hash": "<16>", "Path": "C:\\a"})";
    check({
        {"MD5-Hash von a b:\r\n<16>\r\nCertUtil: -hashfile-Befehl wurde ausgef\x81hrt.\r\n",
         "[a b] md5=<16>"},
        {"Hachage MD5 de a :\r\n<16>\r\n", "[a] md5=<16>"},
        {"MD5 hash of a:\n<16>\nCertUtil: -hashfile command FAILED: 0x80070002\n", "[a] md5=<16>",
         "line 3: "},
        {"Path     Hash\n----     ----\nC:\\a b   <16>\n", "[C:\\a b] md5=<16>"},
        {object, "[C:\\a] md5=<16>"},
        {"[\r\n" + object + ",\r\n" + R"({"Path": "b", "Hash": "<20>"}])",
         "[C:\\a] md5=<16>[b] sha1=<20>"},
        {"[" + object + ",", "", "cut short"},
        {R"([{"Path": "b"}])", "", "\"Hash\" is missing"},
    });
}

TEST_CASE("a binary file is no list, but a list with a bad sector is") {
    const std::string junk = "\x01\x02\x03\0\0\n"s;
    check({
        {junk + junk, "", "is a binary file"},
        {junk + "<16>  a\n", "[a] md5=<16>", "line 1: "},
    });
}

TEST_CASE("only the signed text of a PGP clear-signed list is read") {
    const std::string head = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n";
    const std::string signature = "-----BEGIN PGP SIGNATURE-----\n\nAAAA\n";
    const std::string end = "-----END PGP SIGNATURE-----\n";
    const std::string file = "[a] md5=<16>";
    check({
        {head + "<16>  a\n" + signature + end, file},
        {head + "- <16>  a\n" + signature + end, file},
        {"<16>  b\n" + head + "<16>  a\n" + signature + end + "<16>  c\n", file, "2 lines outside"},
        {head + "<16>  a\n" + signature + "<16>  b\n" + end, file, "PGP armour"},
        {head + "<16>  a\n" + signature, file, "cut short"},
    });
}

}  // namespace fhash::test
