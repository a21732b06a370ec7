#include "compare/judge.hpp"

#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {

TEST_CASE("judge gives each difference its status and its changes") {
    struct Case {
        const char* name;
        std::optional<Entry> before;
        std::optional<Entry> after;
        Status status;
        Changes changes;
    };
    using enum Status;
    const Entry a = file("a", "one");
    const Entry rotten = file("a", "onf");
    const Entry edited = file("a", "two", 1);
    const auto setuid = [](const Entry& entry) { return with(entry, &Entry::mode, 04755); };
    const Changes content{.content = true};
    const std::vector<Case> cases{
        {"the same", a, a, ok},
        {"touched", a, file("a", "one", 1), ok},
        {"gone", a, {}, missing},
        {"new", {}, a, added},
        {"edited", a, edited, modified, content},
        {"grown under the old mtime", a, file("a", "one more"), modified, content},
        {"only the size differs", a, with(a, &Entry::size, 4), modified, content},
        {"rot", a, rotten, corrupt, content},
        {"rot and chmod", a, setuid(rotten), corrupt, {.content = true, .mode = true}},
        {"edit and chmod", a, setuid(edited), modified, {.content = true, .mode = true}},
        {"marked, then restored", marked(a), a, ok},
        {"marked in the newer record", a, marked(a), corrupt},
        {"new and marked", {}, marked(a), corrupt},
        {"chmod", a, setuid(a), metadata, {.mode = true}},
        {"chown", a, with(a, &Entry::uid, 0), metadata, {.uid = true}},
        {"chgrp", a, with(a, &Entry::gid, 0), metadata, {.gid = true}},
        {"xattr", a, with(a, &Entry::xattrs, Xattrs{{"user.a", ""}}), metadata, {.xattrs = true}},
        {"a folder's mode", folder("d"), setuid(folder("d")), metadata, {.mode = true}},
        {"moved", a, file("b", "one"), moved},
        {"moved and chmod", a, setuid(file("b", "one")), moved, {.mode = true}},
        {"moved and rotten", a, file("b", "onf"), corrupt, content},
        {"retargeted", link_to("x", "a"), link_to("y", "a"), modified, {.target = true}},
        {"now a link", a, link_to("x", "a"), modified, {.type = true}},
        {"now a folder", a, folder("a"), modified, {.type = true}},
        {"unreadable now", a, test::unreadable(a), Status::unreadable},
        {"unreadable then", test::unreadable(a), a, Status::unreadable},
        {"new and unreadable", {}, test::unreadable(a), Status::unreadable},
        {"a list knows no metadata", listed("a", "one"), setuid(a), ok},
        {"a list cannot tell rot", listed("a", "one"), rotten, modified, content},
        {"nor can two lists", listed("a", "one"), listed("a", "onf"), modified, content},
    };
    for (const Case& row : cases) {
        INFO(row.name);
        const Verdict verdict = judge({row.before, row.after}, {});
        CHECK(status_name(verdict.status) == status_name(row.status));
        CHECK(verdict.changes == row.changes);
    }
}

TEST_CASE("a rule hides only the metadata that it names") {
    const Entry a = file("a");
    const Entry chowned = with(with(a, &Entry::uid, 0), &Entry::mode, 0600);
    const Entry labelled = with(a, &Entry::xattrs, Xattrs{{"user.a", "1"}});
    CHECK(judge({a, chowned}, {.mode_and_owner = false}).status == Status::ok);
    CHECK(judge({a, chowned}, {.xattrs = false}).status == Status::metadata);
    CHECK(judge({a, labelled}, {.xattrs = false}).status == Status::ok);
    CHECK(judge({a, labelled}, {.mode_and_owner = false}).status == Status::metadata);
    CHECK(judge({a, file("a", "y")}, {.mode_and_owner = false, .xattrs = false}).status ==
          Status::corrupt);
}

TEST_CASE("content that was not compared is never ok") {
    const Entry a = file("a");
    for (const Checksums& other : {Checksums(), checksums_of("x", algorithm_named("md5"))}) {
        CHECK(judge({a, with(a, &Entry::checksums, other)}, {}).status != Status::ok);
        CHECK(judge({with(a, &Entry::checksums, other), a}, {}).status != Status::ok);
    }
}

}  // namespace fhash::test
