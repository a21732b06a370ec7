#include "dedup/keep_rules.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("a --keep pattern protects a file however the user writes its path") {
    const std::pair<std::vector<std::string>, bool> cases[] = {
        {{"originals"}, true},
        {{"originals/"}, true},
        {{"/originals"}, true},
        {{"originals/**"}, true},
        {{"pics/originals"}, true},
        {{"./pics/originals/*"}, true},
        {{"/home/me/pics/originals"}, true},
        {{"pics"}, true},
        {{"*.jpg"}, true},
        {{"a.jpg/"}, false},
        {{"me"}, false},
        {{"origin"}, false},
        {{"originals", "!2020"}, false},
        {{"!2020", "originals"}, true},
    };
    for (const auto& [patterns, expected] : cases) {
        INFO(patterns.back());
        dedup::KeepRules rules(patterns, {"./pics"});
        CHECK(rules.protects("./pics/originals/2020/a.jpg",
                             {"/home/me/pics/originals/2020/a.jpg"}) == expected);
    }
}

TEST_CASE("--keep patterns that matched nothing are named") {
    dedup::KeepRules rules({"a", "typo", ".", ""}, {"t"});
    CHECK(rules.protects("t/a", {}));
    CHECK(rules.unmatched() == std::vector<std::string>{"typo", ".", ""});
}

}  // namespace fhash::test
