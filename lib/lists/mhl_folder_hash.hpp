#pragma once

#include <deque>

#include "fs/sorter.hpp"
#include "hash/checksums.hpp"
#include "hash/serial_hasher.hpp"

namespace fhash {

/// ASC MHL's two digests of a folder. For a file, both are its own.
struct MhlFolderDigests {
    /// Of what is in it, whatever the names.
    Checksums content;
    /// Also of the names.
    Checksums structure;
};

/// Computes those from the folder's members, of which there may be any number.
class MhlFolderHash {
public:
    MhlFolderHash(std::deque<SerialHasher>& hashers, Scratch& scratch)
        : hashers_(hashers), scratch_(scratch), sorter_(scratch, 4 * mib) {}

    /// In any order. `member` has a digest by each hasher's algorithm.
    void add(std::string_view name, const MhlFolderDigests& member);
    MhlFolderDigests finish();

private:
    std::deque<SerialHasher>& hashers_;
    Scratch& scratch_;
    /// Digests, each after a byte that tells its algorithm and which of the two it is for.
    Sorter<std::string> sorter_;
    std::uint64_t members_ = 0;
};

}  // namespace fhash
