#include "entry/rules.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("the last rule that matches a path or a folder above it wins") {
    const Rules rules({"/var/ skip", "/var/lib/dpkg/ all", "*.log growing", "/a b/** perms +mtime"},
                      "");
    CHECK(rules.of("etc/x", false) == PathRule());
    CHECK(rules.of("var/cache/x", false).watch == Watch::skip);
    CHECK(rules.of("var", false).watch == Watch::all);  // no folder
    CHECK(rules.of("var/lib/dpkg/info/x", false).watch == Watch::all);
    CHECK(rules.of("a b/c", false) == PathRule{.watch = Watch::perms, .mtime = true});
    CHECK(rules.of("a b", true) == PathRule());
    CHECK(rules.prunes("var/cache", true));
    CHECK(!rules.prunes("var/lib", true));
    CHECK(rules.prunes("var/lib/apt", true));
}

TEST_CASE("a bad rule is refused with its line") {
    const std::pair<std::string, std::string> cases[] = {
        {"/a prems", "'prems' is not"},
        {"/a groing volatile", "'groing' is not"},
        {"/a +flag all", "'+flag' is not"},
        {"/a", "needs a word"},
        {"/a all perms", "only one of"},
        {"/a skip volatile", "no other word"},
        {"!/a all", "negated"},
        {"/ all", "can match nothing"},
        {"/a/../b all", "can match nothing"},
    };
    for (const auto& bad : cases) {
        const std::string error = failure_of([&] {
            return Rules({"# first", "", bad.first}, "rules");
        });
        CAPTURE(error);
        CHECK(error.starts_with("rules, line 3: "));
        CHECK(contains(error, bad.second));
    }
}

TEST_CASE("rotated copies are told by their names") {
    for (const char* name : {"a.log.1", "a.log.12.gz", "a.log-20260101", "a.log-2026-01-01.xz",
                             "a.log", "a.log-202612", "a.log-2026-12", "a.log_20261231.zst"})
        CHECK(unrotated_name(name) == "a.log");
    for (const char* name : {"php8", "a.gz", "node-1", "20260101", ".1", "job_123456"})
        CHECK(unrotated_name(name) == name);
}

TEST_CASE("a log's family also has the names that people give by hand") {
    for (const char* name : {"a.log", "a.log.2.gz", "a.log.gz", "a.log.old", "a.log.old.gz"})
        CHECK(family_name(name) == "a.log");
    for (const char* name : {".gz", ".old", "a.bold"}) CHECK(family_name(name) == name);
}

}  // namespace fhash::test
