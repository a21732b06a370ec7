#include "base/nearest_word.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("the word that was meant") {
    constexpr std::string_view words[] = {"sum", "verify", "exclude", "exclude-from", "diff"};
    const std::pair<std::string_view, std::string_view> cases[] = {
        {"verfiy", "verify"},
        {"VERIFY", "verify"},
        {"smu", "sum"},
        {"excl", "exclude"},
        {"exclude_form", "exclude-from"},
        {"dif", "diff"},
        {"hash", ""},
        {"s", ""},
        {"", ""},
    };
    for (const auto& [typed, meant] : cases) {
        INFO(typed);
        CHECK(nearest_word(typed, words) == meant);
    }
}

}  // namespace fhash::test
