#pragma once

#include <algorithm>
#include <deque>

#include "fs/separate_copies.hpp"
#include "hash/checksums.hpp"

namespace fhash {

/// The files that `fhash missing` looks for, by digest: where each is stored, and whether a copy
/// has been found.
class SourceIndex {
public:
    /// Of all the files that have one digest.
    struct Outcome {
        bool is_held = false;
        /// A separate copy is among fhash's own files, which holds only for a file that is too.
        bool is_in_fhash_data = false;
        /// If not 0, the caller's number for why it is not known whether a copy is separate.
        std::uint32_t doubt = 0;
    };

    void add(const Checksums& checksums, const StoredFile& file);
    /// Call between the last add and the first question.
    void seal();

    /// Whether a file has one of these digests, and no copy yet.
    bool wants(const Checksums& checksums) const;
    /// Yes only if `copy` is separate from every file of that content, since they may all go.
    Separation compare(const Checksums& checksums, const StoredFile& copy,
                       const SeparateCopies& copies) const;

    /// A file that is held stays so.
    void set_outcome(const Checksums& checksums, Outcome outcome);
    Outcome outcome(const Checksums& checksums) const;

private:
    /// The algorithm's row, and 256 bits of the digest, which is as many as SHA-256 has.
    using Key = std::array<std::uint8_t, 33>;

    struct Row {
        Key key;
        // The outcome, in the first row of each key.
        bool is_held = false;
        bool is_in_fhash_data = false;
        std::uint32_t doubt = 0;
        StoredFile file;
    };

    static Key key_of(const Checksum& checksum);
    template <class Rows>
    static auto rows_of(Rows& rows, const Checksum& checksum) {
        return std::equal_range(rows.begin(), rows.end(), Row{.key = key_of(checksum)},
                                [](const Row& a, const Row& b) { return a.key < b.key; });
    }

    std::deque<Row> rows_;  // by key, and then by inode number
};

}  // namespace fhash
