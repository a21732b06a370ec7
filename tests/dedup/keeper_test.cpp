#include "dedup/keeper.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("the copy that stays is the one a person would keep") {
    using dedup::KeeperCandidate;
    // The better, and then the worse: it wins from either position.
    const std::pair<KeeperCandidate, KeeperCandidate> cases[] = {
        {{"a.pdf"}, {"a (1).pdf"}},
        {{"report.pdf"}, {"a(12).pdf"}},
        {{"a.pdf"}, {"a - Copy.pdf"}},
        {{"a.pdf"}, {"Copy of a.pdf"}},
        {{"a.pdf"}, {"a 2.pdf"}},
        {{"d/a.pdf"}, {"d/a-1.pdf"}},
        {{"Photos/a"}, {"Photos copy/a"}},
        {{"a (1).cr3", Place::ordinary, false, true}, {"a.cr3"}},
        {{"a (1).pdf", Place::ordinary, true}, {"a.pdf"}},
        {{"a (1).pdf"}, {".cache/a.pdf", Place::hidden_folder}},
        {{"bag/a", Place::bag, true}, {"a"}},
        {{"b", Place::link_target}, {"a"}},
        {{"b"}, {"a", Place::link_target, false, false, true}},
        {{"bag/a", Place::bag}, {".Trash/a", Place::trash, true}},
    };
    for (const auto& [better, worse] : cases) {
        INFO(better.path << " before " << worse.path);
        CHECK(dedup::choose_keeper(std::array{better, worse}) == 0);
        CHECK(dedup::choose_keeper(std::array{worse, better}) == 1);
    }
    for (const char* first : {"Film (2019).mkv", "copyright.txt", "a-b.pdf", "a1.pdf"}) {
        INFO(first);
        CHECK(dedup::choose_keeper(std::array<KeeperCandidate, 2>{{{first}, {"a.pdf"}}}) == 0);
    }
}

}  // namespace fhash::test
