// Several algorithms for one file, and their digests. Having only one costs no allocation.
#pragma once

#include <array>
#include <vector>

#include "hash/checkpoints.hpp"

namespace fhash {

/// Algorithms of the table, each at most once, in the order in which they were added.
class AlgorithmList {
public:
    AlgorithmList() = default;
    AlgorithmList(const Algorithm& only) noexcept { add(only); }

    static AlgorithmList all();

    void add(const Algorithm& algorithm);
    /// The exception, for ReadRequest::part_sizes.
    void add_again(const Algorithm& algorithm);
    bool contains(const Algorithm& algorithm) const;
    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }
    // Not through the span, beyond whose end lie the rows that are not listed.
    const Algorithm& operator[](std::size_t index) const {
        return *(algorithms().data() + rows_[index]);
    }

    /// These, and then those of `more` that are new.
    AlgorithmList followed_by(const AlgorithmList& more) const;
    /// Those that `other` has too.
    AlgorithmList shared_with(const AlgorithmList& other) const;
    /// The first in the table that is not broken, else the first. The list must not be empty.
    const Algorithm& best() const;
    /// "md5, sha256".
    std::string names() const;

    auto operator<=>(const AlgorithmList&) const = default;  // NOLINT(modernize-use-nullptr)

    static constexpr std::size_t capacity = 63;

private:
    std::uint8_t size_ = 0;
    std::array<std::uint8_t, capacity> rows_{};
};

struct Checksum {
    const Algorithm* algorithm = nullptr;
    Digest digest;
    /// Optional. They may be wrong, and only make a check faster.
    std::shared_ptr<const Checkpoints> checkpoints;

    /// By the checkpoints: what that piece must end in.
    Digest after(std::size_t piece) const;
    bool operator==(const Checksum& other) const;
};

/// One file's digests, each by another algorithm.
class Checksums {
public:
    Checksums() = default;
    Checksums(const Algorithm& algorithm, const Digest& digest) : first_{&algorithm, digest} {}

    void add(const Checksum& checksum);
    bool empty() const { return first_.algorithm == nullptr; }
    std::size_t size() const { return empty() ? 0 : 1 + rest_.size(); }
    const Checksum& operator[](std::size_t index) const {
        return index == 0 ? first_ : rest_[index - 1];
    }

    /// Null if there is none.
    const Checksum* find(const Algorithm& algorithm) const;
    AlgorithmList algorithms() const;
    /// The two share an algorithm, and agree in every one that they share.
    bool match(const Checksums& other) const;
    /// Each has them, for a content of this size.
    bool have_checkpoints_for(std::uint64_t content_size) const;
    /// It can be many times that of all else in an entry.
    std::size_t checkpoint_memory() const;

    bool operator==(const Checksums&) const = default;

private:
    Checksum first_;
    std::vector<Checksum> rest_;
};

}  // namespace fhash
