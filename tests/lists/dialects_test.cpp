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
