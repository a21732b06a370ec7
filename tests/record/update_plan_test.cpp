#include "record/update_plan.hpp"

#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

/// What the next manifest has for the verdict.
bool records(const Decision& decision, const std::optional<Entry>& expected) {
    const auto& entry = decision.keeps_record ? decision.report.before : decision.entry;
    return entry && expected ? same_record(*entry, *expected) : !entry && !expected;
}

}  // namespace

TEST_CASE("an update records what it finds, but damage only on the user's word") {
    struct Case {
        const char* name;
        std::optional<Entry> before;
        std::optional<Entry> after;
        Status reported;
        std::optional<Entry> recorded;
        Consent consent = Consent::usual;
        Evidence evidence;
    };
    using enum Consent;
    const Entry a = file("a", "one");
    const Entry rotten = file("a", "onf");
    const Entry cut = file("a", "on");
    const Entry edited = file("a", "longer", 1);
    const auto annotated = [](const Entry& entry) {
        return with(entry, &Entry::unknown, "\"note\":1");
    };
    const std::vector<Case> cases{
        {"new", {}, a, Status::added, a},
        {"gone", a, {}, Status::missing, {}},
        {"edited", a, edited, Status::modified, edited},
        {"touched", a, file("a", "one", 1), Status::ok, file("a", "one", 1)},
        {"moved", a, file("b", "one"), Status::moved, file("b", "one")},
        {"now a folder", marked(a), folder("a"), Status::modified, folder("a")},
        {"rot", a, rotten, Status::corrupt, marked(a)},
        {"rot that moved", a, file("b", "onf"), Status::corrupt, marked(file("b", "one"))},
        {"rot in a named folder", a, rotten, Status::corrupt, marked(a), folder_named},
        {"named rot", marked(a), rotten, Status::modified, rotten, file_named},
        {"rot, restored", marked(a), a, Status::ok, a},
        {"held", a, cut, Status::modified, a},
        {"held, and moved", a, file("b", "on"), Status::modified, file("b", "one")},
        {"held in a named folder", a, cut, Status::modified, cut, folder_named},
        {"suspect in a named folder",
         a,
         edited,
         Status::modified,
         a,
         folder_named,
         {.is_alleged_rot = true}},
        {"refused", a, edited, Status::modified, a, refused},
        {"touched, beside what is refused", a, file("a", "one", 1), Status::ok, file("a", "one", 1),
         refused},
        {"touched, and not asked about", a, file("a", "one", 1), Status::ok, a, unasked},
        {"unreadable", a, unreadable(edited), Status::unreadable, a},
        {"unreadable, though named", a, unreadable(edited), Status::unreadable, a, file_named},
        {"readable at last", unreadable(a), a, Status::added, a},
        {"unknown keys stay", annotated(a), edited, Status::modified, annotated(edited)},
    };
    for (const Case& row : cases) {
        INFO(row.name);
        const Verdict verdict =
            judge({.before = row.before, .after = row.after, .evidence = row.evidence}, {});
        const Decision decision = UpdatePlan({}).decide(verdict, row.consent);
        CHECK(status_name(decision.report.status) == status_name(row.reported));
        CHECK(records(decision, row.recorded));
        CHECK(UpdatePlan::changes_record(verdict));
    }
    CHECK_FALSE(UpdatePlan::changes_record(judge({a, a}, {})));
}

TEST_CASE(
    "a move into a named folder leaves the record of its old name, and brings its rot along") {
    const UpdatePlan plan({.consent = [](const Verdict& verdict) {
        return verdict.subject().path == "d/a" ? Consent::folder_named : Consent::unasked;
    }});
    for (const char* content : {"one", "onf"}) {
        std::vector<Decision> decisions;
        plan.decide(judge({file("a", "one"), file("d/a", content)}, {}),
                    [&](Decision decision) { decisions.push_back(std::move(decision)); });
        REQUIRE(decisions.size() == 2);
        CHECK((records(decisions[0], file("a", "one")) && !decisions[0].is_reported));
        CHECK(records(decisions[1], with(file("d/a", "one"), &Entry::corrupt, content[2] == 'f')));
    }
}

TEST_CASE("add-only records new files and moves, and nothing else") {
    const UpdatePlan plan({.add_only = true});
    const Entry a = file("a", "one");
    CHECK(records(plan.decide(judge({{}, a}, {}), Consent::usual), a));
    CHECK(records(plan.decide(judge({a, file("b", "one")}, {}), Consent::usual), file("b", "one")));
    for (const auto& after : {std::optional<Entry>(), std::optional(file("a", "longer", 1))}) {
        const Decision decision = plan.decide(judge({a, after}, {}), Consent::usual);
        CHECK(records(decision, a));
        CHECK(decision.report.refused);
    }
}

TEST_CASE("nothing is dropped while a new folder cannot be read") {
    const Verdict gone = judge({file("a"), {}}, {});
    const Verdict closed = judge({{}, unreadable(folder("z"))}, {});
    UpdatePlan plan({});
    plan.survey(closed);
    CHECK(records(plan.decide(gone, Consent::usual), file("a")));
    CHECK(plan.decide(gone, Consent::usual).report.status == Status::unreadable);
    CHECK(records(plan.decide(closed, Consent::usual), {}));
}

}  // namespace fhash::test
