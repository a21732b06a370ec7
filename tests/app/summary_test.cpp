#include "app/terminal/summary.hpp"

#include "support/catch.hpp"

namespace fhash::app {

TEST_CASE("a headline has only the counts that are not zero") {
    Summary summary{.subject = "in /srv"};
    summary.count(0, "corrupt");
    summary.count(0, "folder", "checked");
    CHECK(summary.headline() == "no files in /srv");
    summary.count(2500, "missing");
    summary.count(1, "file", "checked");
    summary.count(2, "duplicate", "");
    CHECK(summary.headline() == "2,500 missing, 1 file checked, 2 duplicates in /srv");
}

TEST_CASE("any name is one word to a shell, and text to a terminal") {
    const std::pair<std::string, std::string> cases[] = {
        {"a/b-c_1.json", "a/b-c_1.json"},
        {"Bücher", "Bücher"},
        {"", "''"},
        {"a b", "'a b'"},
        {"{a,b}", "'{a,b}'"},
        {"~$(x)*!", "'~$(x)*!'"},
        {"it's", R"('it'\''s')"},
        {"-n", "./-n"},
        {"a\\b", R"($'a\\b')"},
        {"it's\n\x1b\xff", R"($'it\'s\n\x1b\xff')"}};
    for (const auto& [name, word] : cases)
        CHECK(ShellCommand("log").operand(name).text() == "fhash log " + word);
}

TEST_CASE("an option is left out without a value, and keeps one that begins with a dash") {
    CHECK(ShellCommand("repair").option("--root", "").options("--only", {"a b", "-x"}).text() ==
          "fhash repair --only 'a b' --only=-x");
}

}  // namespace fhash::app
