#include "compare/join.hpp"

#include <map>
#include <random>

#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

/// Each order key, and the sides that have it.
using Sides = std::vector<std::pair<std::string, std::string>>;

// Names that sort just before and after a folder's slash, and beyond ASCII.
Entries some_entries(std::mt19937& random, unsigned percent) {
    Entries entries;
    for (const std::string stem : {"a", "b", "\xc3\xa9", "\xff"}) {
        for (const char* ending : {"", "!", ".b", "/a", "/a/b", "0", "\x80"}) {
            if (random() % 100 < percent) entries.push_back(file(stem + ending));
            if (random() % 100 < percent) entries.push_back(folder(stem + ending));
        }
    }
    return sorted(entries);
}

Sides joined(MemorySource before, MemorySource after) {
    Join join(before, after);
    std::vector<JoinSegment> segments;
    while (auto segment = join.next()) segments.push_back(*segment);
    CHECK_FALSE(join.next());
    Sides sides;
    // Workers take segments in any order.
    for (; !segments.empty(); segments.pop_back()) {
        Sides part;
        for (const Pair& pair : segments.back().take()) {
            part.emplace_back(pair.subject().order_key(), (pair.before ? pair.before->path : "") +
                                                              '|' +
                                                              (pair.after ? pair.after->path : ""));
        }
        sides.insert(sides.begin(), part.begin(), part.end());
    }
    return sides;
}

}  // namespace

TEST_CASE("the join pairs equal paths, however its sources cut their batches") {
    std::mt19937 random(1);
    for (const auto& [old_share, new_share] : std::vector<std::pair<unsigned, unsigned>>{
             {0, 0}, {0, 100}, {100, 0}, {100, 100}, {50, 50}, {10, 90}, {90, 10}}) {
        const Entries before = some_entries(random, old_share);
        const Entries after = some_entries(random, new_share);
        std::map<std::string, std::string> expected;
        for (const Entry& entry : before) expected[entry.order_key()] = entry.path + '|';
        for (const Entry& entry : after)
            expected.try_emplace(entry.order_key(), "|").first->second += entry.path;
        for (const std::size_t old_batch : {1, 2, 3, 7, 1000}) {
            for (const std::size_t new_batch : {1, 2, 3, 7, 1000}) {
                CAPTURE(old_share, new_share, old_batch, new_batch);
                CHECK(joined(MemorySource(before, old_batch), MemorySource(after, new_batch)) ==
                      Sides(expected.begin(), expected.end()));
            }
        }
    }
}

}  // namespace fhash::test
