// The check value of a recorded entry. It has a part for the path, one for the content and one for
// the metadata, so that a script which edits one of them leaves the others vouched for. It detects
// accidents only, and decides nothing but whether the file or its record is blamed for a
// difference.
#pragma once

#include "entry/entry.hpp"

namespace fhash {

namespace check_part {

inline constexpr std::uint64_t path = 0xfffff'000000'00000;
inline constexpr std::uint64_t content = 0x00000'ffffff'00000;
inline constexpr std::uint64_t metadata = 0x00000'000000'fffff;

}  // namespace check_part

std::uint64_t check_value(const Entry& entry);
/// Only its part for the path.
std::uint64_t path_check(std::string_view path);

/// What is to be recorded: a record that did not match its check value goes on not matching.
inline std::uint64_t recorded_check(const Entry& entry) {
    return check_value(entry) ^ entry.check_error;
}

/// Such a digest must not be passed on: a list or a signature would vouch for it.
inline bool content_fails_its_check(const Entry& entry) {
    return entry.size && (entry.check_error & check_part::content) != 0;
}

}  // namespace fhash
