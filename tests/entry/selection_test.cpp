#include "entry/selection.hpp"

#include "base/path.hpp"
#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {
namespace {

using Names = std::vector<std::string>;

Entries sample_tree() {
    return sorted({file("a.b"), folder("a"), file("a/x"), folder("a/y"), file("a/y/z"), file("ab"),
                   unreadable(folder("c")), link_to("a", "l")});
}

Names held_by(const Selection& selection) {
    Names names;
    for (const Entry& entry : sample_tree()) {
        if (selection.holds(entry)) names.push_back(entry.path);
    }
    return names;
}

}  // namespace

TEST_CASE("a selection holds what it names, and a walk reaches all of that") {
    const std::vector<std::pair<Selection, Names>> cases{
        {{.paths = Names{"."}}, {"a.b", "a", "a/x", "a/y", "a/y/z", "ab", "c", "l"}},
        {{.paths = Names{}}, {}},
        {{.paths = Names{"a"}}, {"a", "a/x", "a/y", "a/y/z"}},
        {{.paths = Names{"a/y/z", "ab"}}, {"a/y/z", "ab"}},
        {{.paths = Names{"a", "a/y/z"}, .recursive = false}, {"a", "a/y/z"}},
        {{.after = "a/x"}, {"a/y", "a/y/z", "ab", "c", "l"}},
        {{.after = "a/y/"}, {"a/y/z", "ab", "c", "l"}},
        {{.files_only = true}, {"a.b", "a/x", "a/y/z", "ab", "c"}},
        {{.paths = Names{"c/f"}}, {}},
        {{.paths = Names{"c/f"}, .unreadable_folders = true}, {"c"}},
        {{.paths = Names{"ab"}, .unreadable_folders = true}, {"ab"}},
    };
    for (const auto& [selection, expected] : cases) {
        CHECK(held_by(selection) == expected);
        for (const Entry& entry : sample_tree()) {
            if (!selection.holds(entry)) continue;
            INFO(entry.path);
            CHECK(selection.reaches(entry.path, entry.is_folder()));
            for (std::string_view up = entry.path; up != ".";)
                CHECK(selection.reaches(up = parent_path(up), true));
        }
    }
}

TEST_CASE("a selection keeps a walk out of other folders") {
    const Selection selection{.paths = Names{"a/y/p", "a/y/q", "ab"}};
    CHECK_FALSE(selection.reaches("a/x", true));
    CHECK_FALSE(selection.reaches("a", false));
    CHECK(selection.names_within(".") == Names{"a", "ab"});
    CHECK(selection.names_within("a") == Names{"y"});
    CHECK(selection.names_within("a/y") == Names{"p", "q"});
    CHECK_FALSE(selection.names_within("ab/below"));
    CHECK_FALSE(Selection{.after = "b/x"}.reaches("a", true));
}

TEST_CASE("each entry is in exactly one shard") {
    Names all;
    for (const std::uint32_t index : {1, 2, 3}) {
        for (const std::string& name : held_by({.shards = {Shard{index, 3}}})) all.push_back(name);
    }
    const Names expected = held_by({});
    CHECK(std::is_permutation(all.begin(), all.end(), expected.begin(), expected.end()));
    CHECK(held_by({.shards = {Shard{1, 2}, Shard{2, 2}}}).empty());
}

}  // namespace fhash::test
