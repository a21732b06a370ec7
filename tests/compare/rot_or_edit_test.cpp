#include "compare/rot_or_edit.hpp"

#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {

TEST_CASE("the table tells rot from an edit, and holds what it cannot tell") {
    struct Case {
        const char* name;
        Entry recorded;
        Entry found;
        Evidence evidence;
        ChangeKind kind;
    };
    using enum ChangeKind;
    const auto sized = [](const Entry& entry, std::uint64_t size) {
        return with(entry, &Entry::size, size);
    };
    const auto dated = [](const Entry& entry, std::int64_t seconds) {
        return with(entry, &Entry::mtime, Timestamp{seconds, 0});
    };
    const Entry good = sized(file("a", "one"), 10'000);
    const Entry unwritten = sized(file("a", "two"), 10'000);
    const Entry written = sized(file("a", "two", 1), 10'000);
    const std::vector<Case> cases{
        {"size and mtime as recorded", good, unwritten, {}, rot},
        {"the mtime rounded by a copy", good, dated(unwritten, 1'600'000'000), {}, rot},
        {"cut to whole blocks", good, sized(unwritten, 8192), {}, rot},
        {"cut to nothing", good, sized(unwritten, 0), {}, rot},
        {"known rot, touched", good, written, {.is_known_rot = true}, rot},
        {"known rot, without a recorded mtime",
         listed("a", "one"),
         written,
         {.is_known_rot = true},
         rot},

        {"known rot that another file had too",
         good,
         written,
         {.is_known_rot = true, .has_moved_here = true},
         rot},

        {"cut within a block", good, sized(unwritten, 9000), {}, held},
        {"grown to whole blocks", good, sized(unwritten, 12'288), {}, held},
        {"no mtime recorded", listed("a", "one"), written, {}, held},
        {"mtime 0", dated(good, 0), dated(unwritten, 0), {}, held},
        {"mtime 1", dated(good, 1), written, {}, held},
        {"same size after cp -r", good, written, {.folder_lost_mtimes = true}, held},
        {"cut after cp -r", good, sized(written, 4096), {.folder_lost_mtimes = true}, held},
        {"corrupt, then rewritten", good, sized(written, 5), {.was_damaged = true}, held},
        {"corrupt, then replaced by another file",
         good,
         written,
         {.was_damaged = true, .has_moved_here = true},
         held},

        {"rot by an unsigned record's word", good, written, {.is_alleged_rot = true}, suspect},
        {"one of several files that could have moved",
         good,
         unwritten,
         {.has_rivals = true},
         suspect},

        {"a new mtime", good, written, {}, edit},
        {"another size after cp -r",
         good,
         sized(written, 9000),
         {.folder_lost_mtimes = true},
         edit},
        {"swapped with a file of the same size and mtime",
         good,
         unwritten,
         {.has_moved_here = true},
         edit},
        {"content that is no longer read",
         good,
         with(unwritten, &Entry::checksums, Checksums()),
         {},
         edit},
    };
    for (const Case& row : cases) {
        INFO(row.name);
        CHECK(rot_or_edit(row.recorded, row.found, row.evidence) == row.kind);
    }
}

}  // namespace fhash::test
