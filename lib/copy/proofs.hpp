#pragma once

#include <mutex>

#include "copy/entry_list.hpp"

namespace fhash::copy {

/// The files of the source as they were read, and in which targets each has been proved. It takes
/// a few words of memory for each file. Safe from any thread.
class Proofs {
public:
    explicit Proofs(std::size_t targets) : stamps_(targets) {}

    /// In path order. Returns its number.
    std::size_t add_file(const Entry& file);
    /// Not while one is added.
    const EntryList& files() const { return files_; }
    void add_proof(std::size_t target, std::size_t file, const FileStatus& status);
    /// The digests of a file that is found in a target, if it is as it was when it was proved.
    Checksums content_of(std::size_t target, const Entry& found);

private:
    std::mutex mutex_;
    EntryList files_;
    /// An open hash table: 1 + the number of a file, by its path.
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1024);
    std::deque<std::uint64_t> keys_;                 // of each file's path
    std::vector<std::deque<std::uint64_t>> stamps_;  // of its size and mtime in each target
};

}  // namespace fhash::copy
