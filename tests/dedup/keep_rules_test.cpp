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

TEST_CASE("a pattern also means the name that it spells") {
    for (const char* name : {"Live [2019]", "!new", "a\\b", "[", "what?[1]"}) {
        INFO(name);
        dedup::KeepRules rules({name}, {"t"});
        CHECK(rules.protects("t/" + std::string(name) + "/a", {}));
        CHECK(rules.unmatched().empty());
        CHECK(GlobList(dedup::with_exact_names({name})).matches(name, true));
    }
    CHECK(GlobList(dedup::with_exact_names({"Live [2019]"})).matches("Live 2", true));
}

TEST_CASE("a path that is named is excluded by the folders on its way") {
    const auto excluded = [](const std::vector<std::string>& patterns, bool is_folder = false) {
        return dedup::excludes_named_path(GlobList(patterns), "../t/./Keep/sub/f", is_folder);
    };
    for (const char* pattern : {"Keep/", "Keep", "/Keep", "t/Keep", "Keep/sub/", "K*/**", "f"}) {
        INFO(pattern);
        CHECK(excluded({pattern}));
    }
    CHECK_FALSE(excluded({"f/", ".*", "t/sub"}));
    CHECK(excluded({"f/"}, true));
    CHECK_FALSE(excluded({"K*", "!Keep"}));
}

}  // namespace fhash::test
