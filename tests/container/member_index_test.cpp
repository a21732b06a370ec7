#include "container/member_index.hpp"

#include "support/catch.hpp"

namespace fhash::test {
namespace {

std::vector<std::string> keys_in(const MemberIndex& members) {
    std::vector<std::string> keys;
    keys.reserve(members.size());
    for (std::size_t i = 0; i < members.size(); ++i) keys.push_back(members[i].order_key());
    return keys;
}

TEST_CASE("Members come in the order of a walk, with the folders that they imply") {
    MemberIndex members("t.tar");
    for (const char* path : {"z", "a/b/c", "a.txt", "a/b-", "a/x/y/z"}) members.add({.path = path});
    members.add({.path = "a/x", .type = FileType::dir});
    members.seal();
    CHECK(keys_in(members) == std::vector<std::string>{"a.txt", "a/", "a/b-", "a/b/", "a/b/c",
                                                       "a/x/", "a/x/y/", "a/x/y/z", "z"});
    CHECK(members.find("a/x/y").value_or(Entry()).is_folder());
    CHECK(!members.content_of("a/b"));
}

TEST_CASE("A hard link has the content that its target had then") {
    MemberIndex members("t.tar");
    members.add({.path = "a", .size = 1});
    members.add({.path = "b", .size = 0, .target = "./a"});
    members.add({.path = "a", .size = 2});
    members.add({.path = "c", .size = 0, .target = "b"});
    members.seal();
    CHECK(keys_in(members) == std::vector<std::string>{"a", "b", "c"});
    CHECK(members.content_of("a") == 2U);
    CHECK(members.content_of("c") == 0U);
    CHECK(members.find("c").value_or(Entry()).size == 1U);
}

TEST_CASE("A member's name stays inside the container") {
    const MemberIndex members("t.tar");
    CHECK(members.path_of("//a/./b/") == "a/b");
    CHECK(members.path_of("./") == ".");
    CHECK(members.path_of("a/..b") == "a/..b");
    CHECK_THROWS_AS(members.path_of("a/../b"), Failure);
}

}  // namespace
}  // namespace fhash::test
