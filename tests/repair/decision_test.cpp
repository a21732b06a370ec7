#include "repair/decision.hpp"

#include "compare/judge.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {

TEST_CASE("only proven damage, or what the user asks for, is mended") {
    using repair::Circumstances;
    using enum repair::Action;
    struct Case {
        const char* name;
        Verdict verdict;
        Circumstances circumstances;
        repair::Action action;
        std::string_view advice;
    };
    const auto restoring = [](Status status, Circumstances circumstances = {}) {
        circumstances.restores.add(status);
        return circumstances;
    };
    const Entry good = file("a", "one");
    const auto found = [&](const Entry& entry, Evidence evidence = {}) {
        return judge({.before = good, .after = entry, .evidence = evidence}, {});
    };
    const auto failing = [](Entry entry, int code) {
        entry.checksums = {};
        entry.error = Error::system(code).message;
        return entry;
    };
    const auto flagged = [](Verdict verdict, bool Verdict::*flag) {
        verdict.*flag = true;
        return verdict;
    };
    const Entry rotten = file("a", "two");
    const Entry written = file("a", "two", 1);
    const Verdict rot = found(rotten);
    const Verdict edit = found(written);
    const Verdict held = found(written, {.was_damaged = true});
    const Verdict missing = judge({.before = good}, {});
    const Verdict added = judge({.after = good}, {});
    const Verdict copy_of_rot = flagged(found(file("b", "two")), &Verdict::borrows_record);
    const Verdict retyped = found({.path = "a", .type = FileType::symlink});
    const Circumstances modified = restoring(Status::modified);
    const Circumstances earlier{.is_superseded = true};

    const std::vector<Case> cases{
        {"rot", rot, {}, mend},
        {"known rot, touched", found(written, {.is_known_rot = true}), {}, mend},
        {"a bad sector", found(failing(rotten, EIO)), {}, mend},
        {"a copy of rot", copy_of_rot, {}, mend},
        {"a copy of rot in a copy", copy_of_rot, {.is_off_limits = true}, leave, "--from copy"},
        {"a damaged record", flagged(rot, &Verdict::record_is_damaged), modified, leave},
        {"rot that is the record", found(marked(good)), modified, leave, "--generation"},
        {"a file that is closed to us", found(failing(rotten, EACCES)), modified, leave,
         "cannot be read"},

        {"an edit", edit, {}, skip},
        {"an edit that --only names", edit, {.is_named = true}, skip},
        {"an edit, to be undone", edit, modified, mend},
        {"an edit, back to rot", edit, restoring(Status::modified, {.record_is_rot = true}), leave,
         "known to be corrupt"},
        {"an edit with a bad sector",
         found(failing(written, EIO)),
         {},
         leave,
         "--restore modified"},
        {"the same, to be undone", found(failing(written, EIO)), modified, mend},
        {"a held change", held, {}, leave, "update --accept"},
        {"a held change, to be undone", held, modified, mend},
        {"one of several files, moved", found(file("b", "two"), {.has_rivals = true}), modified,
         leave, "update --accept"},
        {"another type", retyped, {}, skip},
        {"another type, to be undone", retyped, modified, leave, "another type"},
        {"a new mode", found(with(good, &Entry::mode, std::uint16_t{0777})), modified, skip},
        {"a new file", added, modified, skip},
        {"a missing file", missing, modified, skip},
        {"a missing file, to come back", missing, restoring(Status::missing), mend},

        {"recorded since", edit, earlier, leave, "--only"},
        {"accepted since, under its old mtime", rot, earlier, leave, "--only"},
        {"recorded since, and named", edit, {.is_superseded = true, .is_named = true}, mend},
        {"recorded since, and to be undone", edit, restoring(Status::modified, earlier), mend},
        {"recorded since, but known rot", rot, {.is_superseded = true, .is_known_rot = true}, mend},
        {"added since", added, earlier, skip},
        {"added since, and named",
         added,
         {.is_superseded = true, .is_named = true},
         leave,
         "no record"}};
    for (const Case& one : cases) {
        CAPTURE(one.name);
        const repair::Decision decision = repair::decide(one.verdict, one.circumstances);
        CHECK(decision.action == one.action);
        CHECK(decision.reason.empty() == one.advice.empty());
        CHECK(decision.reason.find(one.advice) != std::string_view::npos);
    }
}

}  // namespace fhash::test
