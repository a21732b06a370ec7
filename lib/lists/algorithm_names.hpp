// What a list's name, a heading or a digest's length says of the algorithm.
#pragma once

#include "hash/checksums.hpp"

namespace fhash {

/// One of our algorithms, one that we know of and lack, or neither.
struct NamedAlgorithm {
    const Algorithm* algorithm = nullptr;
    std::string_view lacking;

    explicit operator bool() const { return algorithm != nullptr || !lacking.empty(); }
    bool may_have_size(std::size_t digest_size) const;
};

/// Takes "SHA256", "B2SUMS" and "MD5Sum" alike. For a family such as BLAKE2 or SHA3, `digest_size`
/// picks the member; it may be 0.
NamedAlgorithm algorithm_of_word(std::string_view word, std::size_t digest_size);
/// The part of a list's name that would be such a word: "SHA256SUMS", or "md5" of "x.md5.txt".
std::string_view algorithm_word_of(std::string_view list_name);
/// The algorithm that a file of this name is expected to hold, as in SHA512SUMS, x.iso.b3 or
/// x.sfv. Null if the name suggests none that we have.
const Algorithm* algorithm_of_list_name(std::string_view list_name);
/// The algorithm of this size that comes last anywhere in the name: libmd4c-md5.list is MD5.
const Algorithm* algorithm_mentioned_in(std::string_view list_name, std::size_t digest_size);

/// The default algorithm for a digest of this many bytes. May be null.
const Algorithm* usual_algorithm(std::size_t digest_size);
/// The others of its size that are published without a tag.
AlgorithmList alternatives_to(const Algorithm& guess);
/// Anyone can make a file with any given digest. MD5 and SHA-1 are broken, but not so far.
bool is_mere_checksum(const Algorithm& algorithm);

const Algorithm& sfv_algorithm();
/// Its digests look like SHA-256's, and no tool writes them bare.
const Algorithm& fsverity_algorithm();

}  // namespace fhash
