#include "entry/glob.hpp"

#include <fnmatch.h>

#include <random>

#include "base/limits.hpp"
#include "support/catch.hpp"

namespace fhash::test {
namespace {

using Strings = std::vector<std::string>;

/// A trailing slash marks a folder.
bool matches(const Strings& patterns, std::string_view path) {
    const bool is_folder = path.ends_with('/');
    if (is_folder) path.remove_suffix(1);
    return GlobList(patterns).matches(path, is_folder);
}

}  // namespace

TEST_CASE("globs follow gitignore's rules") {
    const struct {
        Strings patterns;
        Strings matched;
        Strings unmatched;
    } cases[] = {
        {{}, {}, {"a", "a/"}},
        {{"", "/", "!"}, {}, {"a", "a/"}},
        {{"a"}, {"a", "a/", "x/y/a"}, {"A", "ab", "ba"}},
        {{"*.o"}, {"a.o", ".o", "x/.a.o", "new\nline.o", "\xff.o"}, {"a.oo", "ao"}},
        {{"/a"}, {"a"}, {"x/a"}},
        {{"./a"}, {"a"}, {"x/a"}},
        {{"a/b"}, {"a/b", "a/b/"}, {"a", "x/a/b"}},
        {{"a//b"}, {"a/b"}, {"a/x/b"}},
        {{"a/"}, {"a/", "x/a/"}, {"a", "x/a"}},
        {{"a/*"}, {"a/b", "a/.b"}, {"a/", "a/b/c"}},
        {{"a?b"}, {"a-b"}, {"ab", "a/b"}},
        {{"[a-c][!0-9]"}, {"bx"}, {"dx", "b1"}},
        {{"**/a/b"}, {"a/b", "x/y/a/b", "a/a/b"}, {"a/x/b"}},
        {{"a/**"}, {"a/b", "a/b/c"}, {"a/", "x/a/b"}},
        {{"a/**/b"}, {"a/b", "a/x/y/b", "a/b/b"}, {"a/xb", "b"}},
        {{"a/**/b/**/c"}, {"a/b/c", "a/b/x/b/y/c"}, {"a/c/b", "a/x/c"}},
        {{"/a**b"}, {"ab", "axb"}, {"a/b", "ax/xb"}},
        {{"\\*", "\\!a"}, {"*", "!a"}, {"a"}},
        {{"*.o", "!keep.o"}, {"a.o"}, {"keep.o", "x/keep.o"}},
        {{"!keep.o", "*.o"}, {"keep.o"}, {"a.c"}},
        {{"*", "!*/"}, {"a", "x/a"}, {"a/"}},
    };
    for (const auto& row : cases) {
        CAPTURE(row.patterns);
        for (const std::string& path : row.matched) {
            CAPTURE(path);
            CHECK(matches(row.patterns, path));
        }
        for (const std::string& path : row.unmatched) {
            CAPTURE(path);
            CHECK(!matches(row.patterns, path));
        }
    }
}

TEST_CASE("many ** in a glob do not take exponential time") {
    std::string pattern;
    std::string path;
    for (int i = 0; i < 100; ++i) {
        pattern += "**/a/";
        path += "a/a/";
    }
    CHECK(matches({pattern + "b"}, path + "b"));
    CHECK(!matches({pattern + "b"}, path + "c"));
}

TEST_CASE("a glob's length is limited") {
    const std::string longest(limits::glob_length, 'a');
    CHECK(matches({longest}, longest));
    CHECK(contains(failure_of([&] { matches({longest + 'a'}, "a"); }), "longer than"));
}

TEST_CASE("no pattern is ruled out that fnmatch would match") {
    const Strings pieces{"a", "b", "c", "*", "?",  "[", "[",
                         "]", "]", "!", "^", "\\", "-", "[:alpha:]"};
    const std::string letters = "abc[]!\\-";
    Strings names;
    for (const char a : letters) {
        names.push_back({a});
        for (const char b : letters) {
            names.push_back({a, b});
            names.push_back({a, b, 'c'});
        }
    }
    std::mt19937 random(1);
    int matched = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string pattern;
        for (auto count = 1 + random() % 6; count > 0; --count)
            pattern += pieces[random() % pieces.size()];
        const GlobList list({"x/" + pattern});
        for (const std::string& name : names) {
            const bool expected = fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
            matched += expected ? 1 : 0;
            if (list.matches("x/" + name, false) != expected ||
                list.last_covering("x/" + name + "/below", false).has_value() != expected)
                FAIL(pattern << " against " << name);
        }
    }
    CHECK(matched > 3000);
}

}  // namespace fhash::test
