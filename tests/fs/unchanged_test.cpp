#include "fs/unchanged.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("a file is unchanged only if nothing could have been written since it was read") {
    const Timestamp mtime{1000, 5};
    const Timestamp read_at{2000, 500};
    CHECK(is_unchanged({3, mtime, {2000, 499}}, 3, mtime, read_at));
    CHECK_FALSE(is_unchanged({4, mtime, mtime}, 3, mtime, read_at));
    CHECK_FALSE(is_unchanged({3, {1000, 6}, mtime}, 3, mtime, read_at));
    CHECK_FALSE(is_unchanged({3, mtime, {2000, 501}}, 3, mtime, read_at));
    // Within a tick of the reading, a second write would leave no trace.
    CHECK_FALSE(is_unchanged({3, {2000, 5}, mtime}, 3, {2000, 5}, read_at));
    CHECK_FALSE(is_unchanged({3, mtime, {1999, 0}}, 3, mtime, read_at));
    CHECK_FALSE(is_unchanged({3, {1, 0}, mtime}, 3, {1, 0}, read_at));
}

}  // namespace fhash::test
