#include "compare/tally.hpp"

#include "compare/judge.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

struct Counted {
    explicit Counted(std::initializer_list<Status> ignored = {}, bool fail_fast = false)
        : tally({.ignored = set_of(ignored), .fail_fast = fail_fast},
                [this](const Verdict& verdict) { shown.push_back(verdict.status); }) {}

    static StatusSet set_of(std::initializer_list<Status> statuses) {
        StatusSet set;
        for (const Status status : statuses) set.add(status);
        return set;
    }
    void add(const Pair& pair) { tally.add(judge(Pair(pair), {})); }

    std::vector<Status> shown;
    Tally tally;
};

}  // namespace

TEST_CASE("an ignored status is counted, but neither shown nor a difference") {
    Counted run({Status::added});
    run.add({{}, file("a")});
    CHECK(run.tally.count(Status::added) == 1);
    CHECK_FALSE(run.tally.found_differences());
    run.add({file("b"), {}});
    CHECK(run.tally.found_differences());
    CHECK(run.shown == std::vector{Status::missing});
}

TEST_CASE("ignoring moves and edits does not hide a new mode") {
    for (const Entry& found : {file("b"), file("a", "edited", 1)}) {
        Counted run({Status::moved, Status::modified});
        run.add({file("a"), found});
        run.add({file("a"), with(found, &Entry::mode, 04755)});
        CHECK(run.shown == std::vector{Status::metadata});
    }
}

TEST_CASE("something is verified only if it was compared") {
    const Pair same_file{file("a"), file("a")};
    const Pair same_folder{folder("d"), folder("d")};
    const Pair gone{file("b"), {}};
    const std::vector<std::pair<std::vector<Pair>, bool>> cases{
        {{}, false},
        {{Pair{{}, file("a")}}, false},
        {{Pair{file("a"), unreadable(file("a"))}}, false},
        {{same_folder, gone}, false},
        {{same_folder}, true},
        {{same_file, gone}, true}};
    for (std::size_t i = 0; i < cases.size(); ++i) {
        CAPTURE(i);
        Counted run({Status::missing});
        for (const Pair& pair : cases[i].first) run.add(pair);
        CHECK(run.tally.verified_something() == cases[i].second);
        run.tally.begin_input();
        CHECK_FALSE(run.tally.verified_something());
    }
}

TEST_CASE("verdicts that are ok count the same singly and in bulk") {
    Counted run;
    run.tally.add_ok({.files = 2, .others = 1, .unread = 1});
    CHECK(run.tally.verified_something());
    run.add({file("a"), file("a")});
    CHECK(run.tally.count(Status::ok) == 4);
    CHECK(run.tally.counts().front().files == 3);
    CHECK(run.tally.counts().front().unread == 1);
}

TEST_CASE("fail-fast stops at the first finding that is not ignored") {
    Counted run({Status::added}, true);
    run.add({{}, file("a")});
    CHECK_FALSE(run.tally.should_stop());
    run.add({file("b"), file("b", "y")});
    CHECK(run.tally.should_stop());
    run.add({file("c"), {}});
    CHECK(run.shown == std::vector{Status::corrupt});

    const Verdict gone = judge({file("c"), {}}, {});
    CHECK(Counted({}, true).tally.fails_whatever_becomes_of(gone));
    CHECK_FALSE(Counted({Status::moved}, true).tally.fails_whatever_becomes_of(gone));
}

}  // namespace fhash::test
