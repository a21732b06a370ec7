#include "compare/move_tracer.hpp"

#include <random>

#include "compare/join.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

using Lines = std::vector<std::string>;

std::vector<Verdict> by_path(const Entries& before, const Entries& after) {
    MemorySource olds(sorted(before));
    MemorySource news(sorted(after));
    std::vector<Verdict> verdicts;
    for (Join join(olds, news); const auto segment = join.next();) {
        for (Pair& pair : segment->take()) verdicts.push_back(judge(std::move(pair), {}));
    }
    return verdicts;
}

Lines lines_of(MoveTracer& tracer, const Entries& records = {}) {
    MemorySource source(records);
    tracer.trace(source);
    Lines lines;
    for (std::size_t i = 0; i < tracer.verdict_count(); ++i) {
        const Verdict verdict = tracer.verdict(i);
        std::string line = std::string(status_name(verdict.status)) + ' ' + verdict.subject().path;
        if (verdict.before && verdict.has_moved()) line += " from " + verdict.before->path;
        if (verdict.overwritten) line += " over " + verdict.overwritten->path;
        if (verdict.is_held()) line += verdict.change == ChangeKind::held ? ", held" : ", suspect";
        lines.push_back(verdict.implied ? '(' + line + ')' : line);
    }
    return lines;
}

Lines traced(const std::vector<Verdict>& verdicts, std::size_t memory = mib,
             const std::vector<KnownDamage::Row>& known = {}) {
    KnownDamage damage(sha256());
    for (const KnownDamage::Row& row : known) damage.add(row);
    damage.index_paths();
    MoveTracer tracer(sha256(), {}, damage, memory);
    Entries records;
    for (const Verdict& verdict : verdicts) {
        if (verdict.before) records.push_back(*verdict.before);
        if (verdict.status == Status::ok) {
            tracer.remember(verdict);
        } else {
            tracer.hold(verdict);
        }
    }
    return lines_of(tracer, records);
}

}  // namespace

TEST_CASE("missing and added entries are paired into moves") {
    struct Case {
        const char* name;
        Entries before;
        Entries after;
        Lines expected;
    };
    const std::vector<Case> cases{
        {"nothing", {}, {}, {}},
        {"a move", {file("a")}, {file("b")}, {"moved b from a"}},
        {"a move that lost its mtime", {file("a")}, {file("b", "x", 1)}, {"moved b from a"}},
        {"a move in a list", {listed("a")}, {file("b")}, {"moved b from a"}},
        {"a link", {link_to("t", "a")}, {link_to("t", "b")}, {"moved b from a"}},
        {"another link", {link_to("t", "a")}, {link_to("u", "b")}, {"missing a", "added b"}},
        {"another file", {file("b")}, {file("a", "y", 1)}, {"added a", "missing b"}},
        {"a copy", {file("a")}, {file("a"), file("b")}, {"added b"}},
        {"one origin for two", {file("a")}, {file("b"), file("c")}, {"moved b from a", "added c"}},
        {"two origins for one",
         {file("a"), file("b", "x", 1)},
         {file("c", "x", 1)},
         {"missing a", "moved c from b"}},
        {"twins go by mtime",
         {file("a", "x", 1), file("b", "x", 2)},
         {file("c", "x", 2), file("d", "x", 1)},
         {"moved c from b", "moved d from a"}},
        {"twins go by name",
         {file("a/p"), file("b/q")},
         {file("c/q"), file("d/p")},
         {"moved c/q from b/q", "moved d/p from a/p"}},
        {"a renamed folder",
         {folder("d"), file("d/a"), folder("d/s"), file("d/s/b", "y", 1), folder("d/void")},
         {folder("e"), file("e/a"), folder("e/s"), file("e/s/b", "y", 1), folder("e/void")},
         {"moved e from d", "(moved e/a from d/a)", "(moved e/s from d/s)",
          "(moved e/s/b from d/s/b)", "(moved e/void from d/void)"}},
        {"a renamed folder hides neither chmod nor rot",
         {folder("d"), file("d/a"), file("d/b", "y", 1), file("d/c", "z", 2)},
         {folder("e"), with(file("e/a"), &Entry::mode, 04755), file("e/b", "y", 1),
          file("e/c", "!", 2)},
         {"moved e from d", "moved e/a from d/a", "(moved e/b from d/b)", "corrupt e/c from d/c"}},
        {"a file becomes a folder, which sorts later",
         {file("a")},
         {file("a.b", "y", 1), folder("a")},
         {"added a.b", "modified a"}},
        {"a folder becomes a file",
         {folder("a"), file("a/b")},
         {file("a", "y", 1)},
         {"modified a", "missing a/b"}},
        {"rot that moved", {file("a")}, {file("b", "y")}, {"corrupt b from a"}},
        {"a marked file, and another of its size",
         {marked(file("a"))},
         {file("b", "y", 1)},
         {"missing a, suspect", "added b, suspect"}},
        {"a marked file, and another of its name and size",
         {marked(file("a"))},
         {file("d/a", "y", 1)},
         {"modified d/a from a, suspect"}},
        {"rot that moved, or another file",
         {file("a", "x"), file("b", "y")},
         {file("c", "z")},
         {"missing b", "modified c from a, suspect"}},
        {"a file that moved and was cut",
         {file("a", "long")},
         {file("d/a", "lo")},
         {"modified d/a from a, held"}},
        {"swapped files of one size and mtime",
         {file("a", "x"), file("b", "y")},
         {file("a", "y"), file("b", "x")},
         {"modified a", "modified b"}},
        {"rot beside a deleted file of its size and mtime",
         {file("a", "x"), file("b", "y")},
         {file("b", "z")},
         {"missing a", "corrupt b"}},
        {"a copy of rot",
         {file("a")},
         {file("a", "y"), file("b", "y", 1)},
         {"corrupt a", "corrupt b"}},
        {"a copy of a held file",
         {file("a")},
         {file("a", "yy"), file("b", "yy", 1)},
         {"modified a, held", "added b, held"}},
        {"a healthy copy with a deleted file's size and mtime",
         {file("a", "x"), file("b", "y")},
         {file("b", "y"), file("c", "y")},
         {"missing a", "added c"}},
        {"a file that is emptied while its twin is cut",
         {file("a"), file("b", "x", 1)},
         {file("a", ""), file("b", "", 2)},
         {"corrupt a", "modified b"}},
        {"renumbered files that lost their mtimes",
         {file("1", "x"), file("2", "y", 1), file("a"), file("b")},
         {file("2", "x", 2), file("3", "y", 3), file("a", "x", 4), file("b", "x", 5)},
         {"missing 1", "modified 2", "added 3"}},
        {"rot that has been linked to its twin",
         {file("a"), file("b", "x", 1)},
         {file("a", "y"), file("b", "y")},
         {"corrupt a", "corrupt b"}},
        {"a copy of a file that another has rotted into",
         {file("a"), file("b", "y", 1)},
         {file("a", "y"), file("b", "y", 1), file("c", "y", 2)},
         {"corrupt a", "added c"}},
        {"a folder that lost its mtimes",
         {file("d/a", "x"), file("d/b", "y", 1), file("e/a", "x", 2), file("e/b", "y", 3)},
         {file("d/a", "x", 4), file("d/b", "!", 5), file("e/a", "x", 2), file("e/b", "?", 6)},
         {"modified d/b, held", "modified e/b"}},
        {"a folder that lost its name and its mtimes",
         {file("d/a", "x"), file("d/b", "y", 1)},
         {file("e/a", "x", 2), file("e/b", "!", 3)},
         {"moved e/a from d/a", "modified e/b from d/b, held"}},
        {"rot that landed on another file",
         {file("a"), file("b", "other", 1)},
         {file("b", "y")},
         {"corrupt b from a over b"}},
        {"rot that moved, and whose place was taken",
         {file("a")},
         {file("a", "other", 1), file("b", "y")},
         {"modified a", "corrupt b from a"}},
        {"sound files of one size and mtime",
         {file("a", "x"), file("b", "y")},
         {file("c", "y"), file("d", "x")},
         {"moved c from b", "moved d from a"}},
    };
    for (const Case& row : cases) {
        INFO(row.name);
        CHECK(traced(by_path(row.before, row.after)) == row.expected);
    }
}

TEST_CASE("known rot is followed through a renumbering, whatever its mtime") {
    const Entries before{file("1", "first"), marked(file("2", "second", 1))};
    const Entries after{file("2", "first"), file("3", "s?cond", 2)};
    CHECK(traced(by_path(before, after), mib,
                 {{KnownDamage::State::corrupt, before[1], file("2", "s?cond", 1)}}) ==
          Lines{"missing 1", "modified 2", "corrupt 3 from 2"});
}

TEST_CASE("a held file that lands on another takes its own record along") {
    const Entries before{file("1", "first"), file("2", "second", 1)};
    const Entries after{file("1", "second", 1), file("2", "rewritten", 2)};
    CHECK(traced(by_path(before, after), mib,
                 {{KnownDamage::State::held, before[0], file("1", "rewritten", 2)}}) ==
          Lines{"modified 1", "modified 2 from 1 over 2, held"});
}

TEST_CASE("neither spilling nor the order of arrival changes a verdict") {
    Entries before;
    Entries after;
    for (int i = 0; i < 300; ++i) {
        const std::string name = std::to_string(1000 + i);
        if (i % 5 != 0) before.push_back(file(name + "-old", name, i));
        if (i % 5 != 1) after.push_back(file("new-" + name, i % 5 == 2 ? "rot!" : name, i));
    }
    std::vector<Verdict> verdicts = by_path(before, after);
    const Lines expected = traced(verdicts);
    REQUIRE(expected.size() == 300);
    for (const char* line : {"added new-1000", "missing 1001-old", "corrupt new-1002 from 1002-old",
                             "moved new-1003 from 1003-old"})
        CHECK(std::count(expected.begin(), expected.end(), line) == 1);
    CHECK(traced(verdicts, 1) == expected);
    CHECK(traced(verdicts, 4 * kib) == expected);
    std::rotate(verdicts.begin(), verdicts.begin() + 100, verdicts.end());
    CHECK(traced(verdicts) == expected);
    std::shuffle(verdicts.begin(), verdicts.end(), std::mt19937(1));
    CHECK(traced(verdicts, 4 * kib) == expected);
}

TEST_CASE("a new file is read only if a missing one could have its size") {
    const auto unread = [](const Entry& entry) {
        return with(with(entry, &Entry::checksums, Checksums()), &Entry::access, Access::walked);
    };
    for (const auto& [origin, expected] :
         {std::pair(file("a"), Lines{"b"}), std::pair(listed("a"), Lines{"b", "c"})}) {
        KnownDamage damage(sha256());
        MoveTracer tracer(sha256(), {}, damage);
        const std::map<std::string, Entry> disk{{"b", file("b")}, {"c", file("c", "longer")}};
        for (const Verdict& verdict :
             by_path({origin}, {unread(disk.at("b")), unread(disk.at("c"))}))
            tracer.hold(verdict);
        Lines read;
        tracer.for_each_unread({}, [&](std::uint32_t number, const Entry& entry) {
            read.push_back(entry.path);
            tracer.set_found(number, disk.at(entry.path));
        });
        CHECK(read == expected);
        CHECK(lines_of(tracer) == Lines{"moved b from a", "added c"});
    }
}

TEST_CASE("a move is trusted only by name, size and mtime, and without a rival") {
    const auto unread = [](const Entry& entry) {
        return with(with(entry, &Entry::checksums, Checksums()), &Entry::access, Access::walked);
    };
    KnownDamage damage(sha256());
    MoveTracer tracer(sha256(), {}, damage);
    const Entries old{file("a/clear"), file("a/renamed"), file("a/touched"), file("a/twin"),
                      file("b/twin", "y")};
    const Entries now{unread(file("c/clear")), unread(file("c/other")),
                      unread(file("c/touched", "x", 1)), unread(file("c/twin"))};
    for (const Verdict& verdict : by_path(old, now)) tracer.hold(verdict);
    tracer.trust_moves([](const Entry&) { return true; });
    Lines read;
    tracer.for_each_unread([](const Entry&) { return true; },
                           [&](std::uint32_t, const Entry& entry) { read.push_back(entry.path); });
    CHECK(read == Lines{"c/other", "c/touched", "c/twin"});
}

}  // namespace fhash::test
