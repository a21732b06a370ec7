#include "record/make_bag.hpp"

#include "lists/bag.hpp"
#include "lists/summary.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace fhash::test {
namespace {

struct BagFixture {
    BagFixture() {
        bag.write("data/a", "abc");
        bag.write("data/sub/b\nc", "");
    }

    SumTotals make(const char* algorithm, const std::vector<std::string>& info = {}) {
        return make_bag(executor, bag.path(), algorithm_named(algorithm), info);
    }

    ScratchFolder bag;
    std::string messages;
    ReadContext context{{}, collect_into(messages)};
    Executor executor{context};
};

}  // namespace

TEST_CASE_METHOD(BagFixture, "a bag is made around its payload") {
    const SumTotals totals = make("md5", {"Title = a=b"});
    CHECK(totals.files == 2);
    CHECK(bag.size() == 5);
    CHECK(bag.read("bagit.txt") == "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n");
    CHECK(bag.read("manifest-md5.txt") ==
          "900150983cd24fb0d6963f7d28e17f72  data/a\n"
          "d41d8cd98f00b204e9800998ecf8427e  data/sub/b%0Ac\n");
    CHECK(bag.read("bag-info.txt").starts_with("Title: a=b\n"));
    const Bag read = Bag::read(bag.path(), {}, collect_into(messages));
    CHECK(read.oxum == PayloadOxum{3, 2});
    CHECK(read.tag_files.size() == 3);
    CHECK(messages.empty());
}

TEST_CASE_METHOD(BagFixture, "a bag that is made again keeps what it had") {
    make("md5", {"Title=old", "Contact-Name=me"});
    bag.write("data/a", "changed");
    CHECK(contains(failure_of([&] { make("sha256"); }), "nothing was written"));
    CHECK(contains(messages, "data/a: has changed"));
    bag.write("data/a", "abc");
    make("sha256", {"Title=new"});
    CHECK(contains(bag.read("manifest-md5.txt"), "900150983cd24fb0d6963f7d28e17f72"));
    CHECK(bag.read("bag-info.txt").starts_with("Contact-Name: me\nTitle: new\n"));
    messages.clear();
    CHECK(Bag::read(bag.path(), {}, collect_into(messages)).payload.at("data/a").size() == 2);
    CHECK(messages.empty());
}

TEST_CASE_METHOD(BagFixture, "a percent sign is written so that every reader takes it") {
    bag.write("data/100%", "");
    make("md5");
    CHECK(contains(bag.read("bagit.txt"), "0.97"));
    CHECK(contains(bag.read("manifest-md5.txt"), "data/100%\n"));
    bag.write("data/%0A", "");
    make("md5");
    CHECK(contains(bag.read("bagit.txt"), "1.0"));
    CHECK(contains(bag.read("manifest-md5.txt"), "data/%250A\n"));
}

TEST_CASE_METHOD(BagFixture, "no bag is made that would be incomplete") {
    for (const char* field : {"Title", "=x", "a:b=c", "a=b\nc: d", "payload-oxum=1.1", "a=\xff"})
        CHECK(contains(failure_of([&] { make("md5", {field}); }), "--bag-info"));
    std::filesystem::create_symlink("a", bag / "data/link");
    bag.write("data/\xff", "");
    CHECK(contains(failure_of([&] { make("md5"); }), "nothing was written"));
    CHECK(contains(messages, "data/link: is a symlink"));
    CHECK(contains(messages, "must be UTF-8"));
    CHECK(bag.size() == 1);
    std::filesystem::rename(bag / "data", bag / "payload");
    CHECK(contains(failure_of([&] { make("md5"); }), "no folder data/"));
}

}  // namespace fhash::test
