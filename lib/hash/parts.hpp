// The digests of object stores: a content is cut into parts of one size, and its digest is the hash
// of theirs. A part is too long to be held in memory, as a TreeHash needs, so each streams through
// a lane as a Message. fhash-buckets(7) has the formats.
#pragma once

#include <vector>

#include "base/units.hpp"
#include "hash/algorithm.hpp"

namespace fhash {

/// S3's digests end in the number of parts, big-endian. It is 0 for a content that is hashed whole.
inline constexpr std::size_t part_count_size = 2;
inline constexpr std::uint64_t most_s3_parts = 10'000;
/// The AWS CLI uploads anything smaller in one piece.
inline constexpr std::uint64_t multipart_threshold = 8 * mib;

/// As a part size: the content is hashed as it is, and not as the only part of an upload.
inline constexpr std::uint64_t uncut = 0;

/// How `algorithm` cuts a content of this size.
std::uint64_t part_size_for(const Algorithm& algorithm, std::uint64_t size);
std::uint64_t count_parts(std::uint64_t size, std::uint64_t part_size);

/// What a part is hashed by.
const Algorithm& hash_of_parts(const Algorithm& algorithm);
/// The size of one part's hash.
inline std::size_t part_hash_size(const Algorithm& algorithm) {
    return algorithm.digest_size - (algorithm.counts_parts ? part_count_size : 0);
}
/// From the hashes of all parts, end to end.
Digest join_parts(const Algorithm& algorithm, Bytes hashes);

/// S3's digest from its two halves, and back.
Digest with_part_count(Bytes hash, std::uint64_t count);
std::uint64_t part_count_of(const Digest& digest);
inline Bytes without_part_count(const Digest& digest) {
    return digest.bytes().first(digest.size() - part_count_size);
}

/// False if `digest` counts other parts than `algorithm` makes of so many bytes.
bool has_usual_parts(const Algorithm& algorithm, const Digest& digest, std::uint64_t size);

inline constexpr std::size_t most_part_sizes = 16;
/// Those that cut `size` bytes into `count` parts and that uploaders choose, the likeliest first.
std::vector<std::uint64_t> likely_part_sizes(std::uint64_t size, std::uint64_t count);

}  // namespace fhash
