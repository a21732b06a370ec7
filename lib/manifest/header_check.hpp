// The header's check value covers its line as we write it. A script that edits or reformats the
// header leaves the value stale, so it counts only where one flipped bit explains the mismatch.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fhash {

/// `opening` is the header's line up to its check value, in parts of which the first holds the time
/// of creation. Returns that member, with its comma.
std::string header_check_member(std::span<const std::string_view> opening);

/// The offset of the byte in which a bit has flipped, if one has. `start` begins the manifest.
std::optional<std::size_t> find_flipped_header_bit(std::string_view start);

}  // namespace fhash
