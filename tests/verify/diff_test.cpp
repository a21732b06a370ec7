#include "verify/diff.hpp"

#include "source/fixture.hpp"
#include "verify/verify.hpp"

namespace fhash::test {
namespace {

struct DiffFixture : OperandFixture {
    using Findings = std::map<std::string, Status>;

    static Tally tally_into(Findings& findings) {
        return {{}, [&findings](const Verdict& verdict) {
                    if (verdict.status != Status::ok)
                        findings[verdict.subject().path] = verdict.status;
                }};
    }
    Findings diffed(const std::string& before, const std::string& after) {
        Findings findings;
        Tally tally = tally_into(findings);
        diff(executor, {.before = at(before), .after = at(after)}, tally);
        return findings;
    }
    Findings verified(const std::string& input, const std::string& root) {
        Findings findings;
        Tally tally = tally_into(findings);
        verify(executor, {.inputs = {at(input)}, .roots = {at(root)}}, tally);
        return findings;
    }
    void rot(const std::string& name) const {
        const auto mtime = std::filesystem::last_write_time(scratch / name);
        scratch.write(name, "abd");
        std::filesystem::last_write_time(scratch / name, mtime);
    }
};

}  // namespace

TEST_CASE_METHOD(DiffFixture, "known rot is corrupt on the new side of a diff") {
    scratch.write("tree/a", "abc");
    scratch.write("tree/b", "abc");
    scratch.write("list", md5_lines({"a", "b"}));
    record("tree", "old.json");
    record("tree", "new.json");
    rot("tree/a");
    const Findings rotten{{"a", Status::corrupt}};
    CHECK(diffed("old.json", "new.json").empty());
    CHECK(diffed("new.json", "tree") == rotten);
    CHECK(diffed("old.json", "new.json") == rotten);
    CHECK(diffed("list", "new.json") == rotten);
}

TEST_CASE_METHOD(DiffFixture, "diff agrees with verify on a folder that has become a bag") {
    scratch.write("tree/a", "abc");
    record("tree", "m.json");
    make_bag("tree", "a");
    rot("tree/a");
    const Findings findings = diffed("m.json", "tree");
    CHECK(findings.at("a") == Status::corrupt);
    CHECK(findings.at("bagit.txt") == Status::added);
    CHECK(findings == verified("m.json", "tree"));
}

TEST_CASE_METHOD(DiffFixture, "a list may name a bag's files with or without data/") {
    make_bag("bag", "a");
    for (const char* name : {"a", "data/a"}) {
        scratch.write("list", md5_of_abc + "  " + name);
        CHECK(diffed("list", "bag").empty());
        CHECK(diffed("bag", "list").empty());
    }
    CHECK(messages.empty());
}

TEST_CASE_METHOD(DiffFixture, "verify detects an algorithm that a list does not name") {
    const std::string sha3_of_abc =
        "3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532";
    scratch.write("tree/a", "abd");
    scratch.write("tree/b", "abc");
    scratch.write("list", sha3_of_abc + "  a\n" + sha3_of_abc + "  b\n");
    CHECK(verified("list", "tree") == Findings{{"a", Status::modified}});
    CHECK(messages.empty());
}

}  // namespace fhash::test
