// Copies round mtimes: NTFS and SMB to 100 ns, exFAT to 10 ms, tar to a second, FAT to two, and
// each either up or down.
#pragma once

#include "base/timestamp.hpp"

namespace fhash {

/// Whether the two are equal, or one is the other rounded.
bool is_same_moment(Timestamp a, Timestamp b);

/// Two that are the same moment have at least one of these in common.
std::int64_t rounded_down(Timestamp time);
std::int64_t rounded_up(Timestamp time);

}  // namespace fhash
