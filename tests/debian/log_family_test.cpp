#include "debian/log_family.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("a service that is slow to reopen its log does not spoil a rotation") {
    constexpr std::int64_t day = 86400;
    const Rotation rotation{.copies = 1, .method = Rotation::Method::rename};
    const LogFamily::Record oldest{.written = {day + 5}, .seen = {day + 900}, .is_of_copy = true};
    LogFamily family{.log = {{.born = {2 * day}, .written = {2 * day + 9}}},
                     .copies = {{.born = {day}, .written = {2 * day - 9}}}};
    CHECK(family.has_rotated_out(oldest, rotation));
    CHECK_FALSE(family.has_rotated_out({oldest.written, oldest.seen, false}, rotation));
    family.copies[0].born = {0};  // the recorded file itself
    CHECK_FALSE(family.has_rotated_out(oldest, rotation));
}

TEST_CASE("copies that are younger than a new log were edited, also where nothing names it") {
    const LogFamily::Record recorded{.written = {1}, .seen = {2}};
    LogFamily family{.log = {{.born = {7}, .written = {7}}},
                     .copies = {{.born = {5}, .written = {6}}, {.born = {3}, .written = {4}}}};
    CHECK(family.has_rotated_out(recorded, {}));
    family.copies = {{.born = {8}, .written = {8}}, {.born = {9}, .written = {9}}};
    CHECK_FALSE(family.has_rotated_out(recorded, {}));
}

TEST_CASE("a block of logrotate's configuration inherits what came before it") {
    LogRetention retention;
    retention.add("rotate 4\n/a {\n}\nnotifempty\n/b {\n  copytruncate\n  rotate=7\n}\n");
    CHECK(retention.of("a").copies == 4U);
    CHECK(retention.of("a").method == Rotation::Method::rename);
    CHECK(retention.of("a").rotates_empty_log);
    CHECK(retention.of("b").copies == 7U);
    CHECK(retention.of("b").method == Rotation::Method::copy);
    CHECK_FALSE(retention.of("b").rotates_empty_log);
    CHECK(retention.of("c").method == Rotation::Method::unknown);
}

}  // namespace fhash::test
