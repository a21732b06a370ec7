#pragma once

#include <deque>

#include "hash/checksums.hpp"

namespace fhash {

/// The digests that `fhash missing` looks for, and which of them it has found.
class WantedDigests {
public:
    void add(const Checksum& checksum);
    /// Call between the last add and the first question.
    void seal();

    /// Whether it is wanted, and not yet found.
    bool lacks(const Checksum& checksum) const;
    bool has_found(const Checksum& checksum) const;
    void set_found(const Checksum& checksum);
    /// It will count as found, if the next settle_claims() believes that.
    void set_claimed(const Checksum& checksum) { claimed_[index_of(checksum)] = true; }
    void settle_claims(bool believed);

private:
    /// The algorithm's row, and 256 bits of the digest, which is as many as SHA-256 has.
    using Key = std::array<std::uint8_t, 33>;

    static Key key_of(const Checksum& checksum);
    /// keys_.size() if it is not there.
    std::size_t index_of(const Checksum& checksum) const;

    std::deque<Key> keys_;
    std::vector<bool> found_;
    std::vector<bool> claimed_;
};

}  // namespace fhash
