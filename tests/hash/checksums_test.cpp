#include "hash/checksums.hpp"

#include "support/catch.hpp"

namespace fhash::test {
namespace {

Checksums made_of(std::initializer_list<std::pair<const char*, const char*>> digests) {
    Checksums checksums;
    for (const auto& [name, text] : digests)
        checksums.add({&algorithm_named(name), Digest(bytes_of(std::string_view(text)))});
    return checksums;
}

AlgorithmList list_of(std::initializer_list<const char*> names) {
    AlgorithmList list;
    for (const char* name : names) list.add(algorithm_named(name));
    return list;
}

}  // namespace

TEST_CASE("checksums match if they share an algorithm and agree in all that they share") {
    const Checksums both = made_of({{"md5", "m"}, {"sha256", "s"}});
    const std::vector<std::pair<Checksums, bool>> cases{
        {both, true},
        {made_of({{"sha256", "s"}, {"md5", "m"}}), true},
        {made_of({{"sha1", "?"}, {"sha256", "s"}}), true},
        {made_of({{"md5", "m"}, {"sha256", "?"}}), false},
        {made_of({{"md5", "?"}, {"sha256", "s"}}), false},
        {made_of({{"sha1", "m"}}), false},
        {{}, false}};
    for (const auto& [other, matches] : cases) {
        INFO(other.algorithms().names());
        CHECK(both.match(other) == matches);
        CHECK(other.match(both) == matches);
    }
    CHECK_FALSE(Checksums().match({}));
    CHECK(both.find(sha256()) == &both[1]);
    CHECK(both.find(algorithm_named("sha1")) == nullptr);
}

TEST_CASE("a list of algorithms keeps their order, and has each once") {
    const AlgorithmList list = list_of({"md5", "sha256", "md5", "sha1"});
    CHECK(list.names() == "md5, sha256, sha1");
    CHECK(list.shared_with(list_of({"sha1", "sha512", "md5"})).names() == "md5, sha1");
    CHECK(list.shared_with({}).empty());
    CHECK(list.best().name == "sha256");
    CHECK(list_of({"md5"}).best().name == "md5");
    CHECK(AlgorithmList::all().size() == algorithms().size());
}

}  // namespace fhash::test
