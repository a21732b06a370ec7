#include "debian/package_versions.hpp"

#include "support/catch.hpp"

namespace fhash::test {
namespace {

std::string in_words(const std::vector<PackageChange>& changes) {
    std::string text;
    for (const PackageChange& change : changes) text += change.text() + ';';
    return text;
}

}  // namespace

TEST_CASE("versions are ordered as dpkg orders them") {
    const std::vector<std::string> rising{
        "1.0~~", "1.0~rc1", "1.0",  "1.0-1~deb12u1",           "1.0-1", "1.0-1+b1", "1.0a",
        "1.0+a", "1.9",     "1.10", "1.100000000000000000000", "1:0.1", "10:0"};
    for (std::size_t i = 0; i < rising.size(); ++i) {
        for (std::size_t j = 0; j < rising.size(); ++j) {
            INFO(rising[i] << " against " << rising[j]);
            CHECK((compare_versions(rising[i], rising[j]) < 0) == (i < j));
        }
    }
    CHECK(compare_versions("0:1.01-0", "1.1") == 0);
}

TEST_CASE("a package's version follows the record of its list, or of the status") {
    const PackageVersions installed{{"a", "2"}, {"b", "2"}, {"new", "1"}};
    PackageVersions recorded{{"a", "1"}, {"b", "1"}, {"old", "1"}};
    PackageTracker tracker;
    tracker.note_rewritten("var/lib/dpkg/info/a.list", false);
    tracker.note_rewritten("var/lib/dpkg/info/b.postinst", false);
    tracker.note_left("var/lib/dpkg/status");
    CHECK(in_words(tracker.apply(recorded, installed)) == "upgraded a 1 to 2;");
    CHECK(in_words(PackageTracker().apply(recorded, installed)) ==
          "upgraded b 1 to 2;installed new 1;removed old 1;");
    CHECK(recorded == installed);
}

TEST_CASE("without recorded versions, packages are still named") {
    PackageVersions recorded;
    PackageTracker tracker;
    tracker.note_rewritten("var/lib/dpkg/info/a.list", false);
    tracker.note_rewritten("var/lib/dpkg/info/b.list", true);
    CHECK(in_words(tracker.apply(recorded, {{"a", "2"}, {"b", "1"}, {"c", "1"}})) ==
          "changed a to 2;installed b 1;");
    CHECK(recorded.size() == 3);
}

}  // namespace fhash::test
