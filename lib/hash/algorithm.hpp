#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/digest.hpp"
#include "kernels/kernel.hpp"

namespace fhash {

class TreeHash;

inline constexpr std::size_t max_block_size = 144;

/// Room for a message's last, partial block and its padding.
using Tail = std::array<std::uint8_t, 2 * max_block_size>;

/// Everything that the scheduler needs to know about a hash function.
struct Algorithm {
    std::string_view name;
    std::string_view tag;  // in BSD-style lines: TAG (file) = digest
    std::size_t block_size;
    std::size_t digest_size;

    void (*start)(kernels::State& state);
    kernels::Compress* portable;
    /// Pads, in place, the last `length % block_size` bytes of a message of `length` bytes.
    /// Returns how many blocks of `tail` the kernel has still to absorb, which may be none.
    std::size_t (*pad)(kernels::State& state, Tail& tail, std::uint64_t length);
    /// Writes at least `digest_size` bytes, and at most Digest::max_size.
    void (*output)(const kernels::State& state, std::uint8_t* digest);

    /// The digest of "abc", or its beginning: the known answer that is checked before first use.
    std::string_view abc;
    /// Collisions can be made, so it detects accidents but not an attacker.
    bool broken = false;
    /// If set, a file's digest is this tree over the function, not the function itself.
    std::unique_ptr<TreeHash> (*make_tree)() = nullptr;
    /// The tree takes a hole at a cost that does not grow with its length.
    bool skips_zeros = false;
    /// Whose code it is, unless ours.
    std::string_view library;
    /// If not 0, `output` writes so many bytes, which are the whole state, and `resume` reads them.
    std::size_t state_size = 0;
    void (*resume)(kernels::State& state, const std::uint8_t* bytes) = nullptr;
    /// If set, writes what is hashed before a content of that size, and returns its length.
    std::size_t (*header)(Tail& tail, std::uint64_t size) = nullptr;
    /// If not 0, a digest is the hash of the hashes of such parts; see hash/parts.hpp.
    std::uint64_t part_size = 0;
    /// As S3 does, it ends a digest in the number of parts, and hashes a small content whole.
    bool counts_parts = false;
    /// Its digests may have been made with any part size, as those of a bucket's listing.
    bool has_any_part_size = false;

    bool is_tree() const { return make_tree != nullptr; }
};

std::span<const Algorithm> algorithms();
const Algorithm& sha256() noexcept;
/// BLAKE2b with a digest of 1 to 64 bytes, for b2sum. algorithms() lists only two of these.
const Algorithm& blake2b_of_size(std::size_t digest_size);
/// Git's name for a file's content. It needs the size beforehand, so algorithms() lacks it.
const Algorithm& git_blob_id();
/// Of s3etag or s3-sha256, whichever has digests of that size, the row for any part size; or null.
const Algorithm* with_any_part_size(std::size_t digest_size);
/// The row for another part size, made on first use. Null if there is no room for one more.
const Algorithm* with_part_size(const Algorithm& algorithm, std::uint64_t part_size);

/// Ignores case and punctuation, and knows the tags: "SHA-256" and "SHA2-256" are sha256. Takes a
/// part size after a colon: "s3etag:16M".
const Algorithm* find_algorithm(std::string_view name);
/// The usual spelling of an algorithm that other tools have and fhash lacks; else "".
std::string_view lacking_algorithm(std::string_view name);
/// Like find_algorithm, but throws a Failure that lists the known names.
const Algorithm& algorithm_named(std::string_view name);

}  // namespace fhash
