#include "compare/update_plan.hpp"

#include "compare/judge.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

UpdatePlan plan_for(const std::vector<Verdict>& verdicts, bool accepts_damage = false) {
    UpdatePlan::Options options;
    if (accepts_damage) options.choose = UpdatePlan::accept;
    UpdatePlan plan(options);
    for (const Verdict& verdict : verdicts) plan.survey(verdict);
    return plan;
}

bool records(const UpdatePlan::Decision& decision, const std::optional<Entry>& expected) {
    return decision.entry && expected ? same_record(*decision.entry, *expected)
                                      : !decision.entry && !expected;
}

}  // namespace

TEST_CASE("an update records what it finds, but never damage") {
    struct Case {
        const char* name;
        std::optional<Entry> before;
        std::optional<Entry> after;
        Status reported;
        std::optional<Entry> recorded;
        bool accepts_damage = false;
    };
    const Entry a = file("a", "one");
    const Entry rotten = file("a", "onf");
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
        {"known rot, rewritten", marked(a), edited, Status::corrupt, marked(a)},
        {"known rot, restored", marked(a), a, Status::ok, a},
        {"accepted rot", marked(a), rotten, Status::modified, rotten, true},
        {"unreadable", a, unreadable(edited), Status::unreadable, a},
        {"unreadable, though accepted", a, unreadable(edited), Status::unreadable, a, true},
        {"readable at last", unreadable(a), a, Status::added, a},
        {"unknown keys stay", annotated(a), edited, Status::modified, annotated(edited)},
    };
    for (const Case& row : cases) {
        INFO(row.name);
        const Verdict verdict = judge({row.before, row.after}, {});
        const auto decision = plan_for({verdict}, row.accepts_damage).decide(verdict);
        CHECK(status_name(decision.report.status) == status_name(row.reported));
        CHECK(records(decision, row.recorded));
        CHECK(UpdatePlan::changes_record(verdict));
    }
    CHECK_FALSE(UpdatePlan::changes_record(judge({a, a}, {})));
}

TEST_CASE("accepting a folder does not accept the rot in it") {
    const UpdatePlan plan({.choose = [](const Verdict& verdict) {
        return verdict.subject().path == "d" ? std::optional(UpdatePlan::accept(verdict))
                                             : std::nullopt;
    }});
    const Entry good = file("d/a", "one");
    CHECK(records(plan.decide(judge({good, file("d/a", "onf")}, {})), marked(good)));
}

TEST_CASE("add-only records new files and moves, and nothing else") {
    const UpdatePlan plan({.add_only = true});
    const Entry a = file("a", "one");
    CHECK(records(plan.decide(judge({{}, a}, {})), a));
    CHECK(records(plan.decide(judge({a, file("b", "one")}, {})), file("b", "one")));
    for (const auto& after : {std::optional<Entry>(), std::optional(file("a", "longer", 1))}) {
        const auto decision = plan.decide(judge({a, after}, {}));
        CHECK(records(decision, a));
        CHECK(decision.report.refused);
    }
}

TEST_CASE("a change that keeps the size is held back where a copy has lost all mtimes") {
    const Entry a = file("a", "one");
    const Verdict same_size = judge({a, file("a", "onf", 1)}, {});
    const Verdict longer = judge({a, file("a", "longer", 1)}, {});
    std::vector<Verdict> verdicts(9, judge({file("b"), file("b", "x", 1)}, {}));
    verdicts.insert(verdicts.end(), {same_size, longer});
    CHECK(records(plan_for(verdicts).decide(same_size), marked(a)));
    CHECK(records(plan_for(verdicts).decide(longer), longer.after));
    CHECK(records(plan_for({same_size}).decide(same_size), same_size.after));
}

TEST_CASE("nothing is dropped while a new folder cannot be read") {
    const Verdict gone = judge({file("a"), {}}, {});
    const Verdict closed = judge({{}, unreadable(folder("z"))}, {});
    const UpdatePlan plan = plan_for({gone, closed});
    CHECK(records(plan.decide(gone), file("a")));
    CHECK(plan.decide(gone).report.status == Status::unreadable);
    CHECK(records(plan.decide(closed), {}));
    CHECK(records(plan_for({gone, closed}, true).decide(gone), {}));
}

}  // namespace fhash::test
