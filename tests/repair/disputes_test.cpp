#include "repair/disputes.hpp"

#include "support/catch.hpp"

namespace fhash::test {

using namespace repair;
using Texts = std::vector<std::string>;

TEST_CASE("a dispute's variants come by their votes, after the majority of each byte") {
    CHECK(Dispute{0, {"ab", "xb", "xb", std::nullopt}}.variants() == Texts{"xb", "ab"});
    CHECK(Dispute{0, {"Xbc", "aXc", "abX"}}.variants() == Texts{"abc", "Xbc", "aXc", "abX"});
    CHECK(Dispute{0, {"Xbc", "aXc", "abX"}}.has_winner());
    CHECK(!Dispute{0, {"ab", "xb"}}.has_winner());
}

TEST_CASE("disputes are put as at most eight choices") {
    const auto blocks = [](std::uint64_t count, std::uint64_t step) {
        std::vector<Dispute> disputes;
        for (std::uint64_t i = 0; i < count; ++i) disputes.push_back({i * step, {"aa", "bb"}});
        return disputes;
    };
    CHECK(combinations_of(ways_to_choose(blocks(8, 4)).at(0)) == 256);
    CHECK(ways_to_choose(blocks(9, 4)).empty());
    CHECK(combinations_of(ways_to_choose(blocks(100, 2)).at(0)) == 2);  // one run

    const Choices bytes = ways_to_choose({{10, {"Xbcd", "abcX"}}}).at(1);
    CHECK(bytes.at(1).offset == 13);
    CHECK(combination(bytes, 1) == std::vector<std::string_view>{"a", "d"});
}

}  // namespace fhash::test
