#include "lists/bagit.hpp"

#include "lists/summary.hpp"
#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("a bag's manifests are known by their names") {
    const std::pair<const char*, std::string> cases[] = {
        {"manifest-sha256.txt", "payload sha256"},
        {"tagmanifest-md5.txt", "tag md5"},
        {"manifest-tiger.txt", "payload unknown"},
        {"manifest-.txt", "payload unknown"},
        {"manifest-md5.txt.bak", ""},
        {"manifest.txt", ""},
        {"tag", ""},
    };
    for (const auto& [name, expected] : cases) {
        std::string found;
        if (const auto manifest = BagManifest::named(name)) {
            found = manifest->lists_payload ? "payload " : "tag ";
            found += manifest->algorithm != nullptr ? manifest->algorithm->name : "unknown";
        }
        INFO(name);
        CHECK(found == expected);
    }
}

TEST_CASE("bagit.txt needs a version and an encoding") {
    const auto read = [](const std::string& text) {
        Input input = Input::from_memory("bagit.txt", text);
        return BagDeclaration::read(input);
    };
    const std::string encoding = "Tag-File-Character-Encoding: UTF-8";
    CHECK(!read("BagIt-Version: 1.0\n" + encoding).is_draft);
    CHECK(read("BagIt-Version: 0.97\r\n" + encoding + "\r\n").is_draft);
    CHECK(contains(failure_of([&] { read(encoding); }), "BagIt-Version"));
    CHECK(contains(failure_of([&] { read("BagIt-Version:\n" + encoding); }), "BagIt-Version"));
    CHECK(contains(failure_of([&] { read("BagIt-Version: 1.0\n"); }), "Character-Encoding"));
}

TEST_CASE("the lines of a bag's manifest") {
    const struct {
        std::string text;
        std::string path;   // the one that is accepted, if any
        std::string error;  // part of it, if one is due
        bool is_draft = false;
        bool lists_payload = true;
    } cases[] = {
        {"<16> data/a b\n", "data/a b"},
        {"<16> \t data/a\r\n", "data/a"},
        {"<16> *./data/a", "data/a"},
        {"<16> data/%0A%0d%25\n", "data/\n\r%"},
        {"<16> data/%250A\n", "data/%0A"},
        {"<16> data/%20%A\n", "data/%20%A"},
        {"<16> data/%25%0A\n", "data/%25\n", "", true},
        {"<16> bag-info.txt\n", "bag-info.txt", "", false, false},
        {"<16> data/a\n", "", "not a tag file", false, false},
        {"<16> database\n", "", "not under data/"},
        {"<16> data/../a\n", "", "not a plain path"},
        {"<16> /data/a\n", "", "not a plain path"},
        {"<20> data/a\n", "", "not a md5 digest"},
        {"<16>\n", "", "line 1: "},
        {"<16> data/a\n<16> ./data/a\n", "data/a", "line 2: data/a is listed twice"},
        {"<16> data/a\n<16> data/a\n", "data/a", "listed twice", true},
    };
    for (const auto& row : cases) {
        Input input = Input::from_memory("manifest", with_digests(row.text));
        BagFiles files;
        std::string messages;
        read_bag_manifest(input, {"manifest", row.lists_payload, find_algorithm("md5")},
                          {.is_draft = row.is_draft}, collect_into(messages), files);
        std::string found;
        for (const auto& [path, checksums] : files) found += path + summary_of(checksums);
        CAPTURE(row.text, messages);
        CHECK(found == (row.path.empty() ? "" : row.path + with_digests(" md5=<16>")));
        CHECK((row.error.empty() ? messages.empty() : contains(messages, row.error)));
    }
}

TEST_CASE("a bag's manifests add up, whatever their order of lines") {
    BagFiles files;
    std::string messages;
    for (const auto& [algorithm, text] : {std::pair{"md5", "<16> data/a\n<16> data/b\n"},
                                          std::pair{"sha1", "<20> data/b\n<20> data/a\n"}}) {
        Input input = Input::from_memory("manifest", with_digests(text));
        read_bag_manifest(input, {"manifest", true, find_algorithm(algorithm)}, {},
                          collect_into(messages), files);
    }
    CHECK(messages.empty());
    CHECK(files.size() == 2);
    CHECK(summary_of(files["data/a"]) == with_digests(" md5=<16> sha1=<20>"));
}

}  // namespace fhash::test
