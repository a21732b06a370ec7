// Bounds on input, far above real use, so that no input can cost unbounded memory or time.
// fhash(1) lists them.
#pragma once

#include "base/bytes.hpp"

namespace fhash::limits {

inline constexpr std::size_t line_length = 4 * mib;  // also one entry of a manifest
inline constexpr std::size_t path_length = 256 * kib;
inline constexpr std::size_t scope_length = 256 * mib;  // a manifest's list of operands
inline constexpr std::size_t piped_length = gib;  // a manifest from a pipe, which is held in memory
inline constexpr std::size_t json_depth = 64;
inline constexpr std::size_t glob_length = 4 * kib;
inline constexpr std::size_t excludes = 100'000;
inline constexpr std::size_t wildcard_excludes = 10'000;
inline constexpr std::size_t excludes_length = 3 * mib;  // a manifest's header must hold them
inline constexpr std::size_t rules = 1000;
inline constexpr std::size_t rules_length = 512 * kib;
inline constexpr std::size_t jobs = 1024;
inline constexpr std::size_t chunk_size = 64 * mib;

}  // namespace fhash::limits
