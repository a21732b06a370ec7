// The parity of one segment: making it, and mending with it. Nothing here touches a file.
#pragma once

#include <functional>

#include "parity/layout.hpp"
#include "parity/reed_solomon.hpp"

namespace fhash::parity {

class SegmentEncoder {
public:
    explicit SegmentEncoder(const Layout& layout);

    /// How many bytes are still to come.
    std::uint64_t left() const { return layout_.range.size() - taken_; }
    /// `data` is null for zeros.
    void add(const std::uint8_t* data, std::size_t size);
    /// The bytes to store.
    std::string finish() &&;

private:
    Layout layout_;
    ReedSolomon code_;
    std::string front_;
    std::string stored_;
    std::uint64_t taken_ = 0;
    std::uint32_t check_ = 0;  // of the block so far
};

/// What was stored, in whatever state it is now.
class Segment {
public:
    /// `stored` has the layout's size.
    Segment(const Layout& layout, std::string stored)
        : layout_(layout), stored_(std::move(stored)) {}

    /// In whichever version it was written. `stored` has the size of the newest.
    static Segment read(Range range, ParityShare share, std::string stored);

    const Layout& layout() const { return layout_; }
    bool is_intact() const;

    bool fits(std::size_t block, Bytes content) const { return crc32(content) == check_of(block); }
    /// The content fits once one bit is flipped; its check tells which. False if there is none.
    bool flip_back(std::size_t block, std::span<std::uint8_t> content) const;

    /// Whether these blocks, in order, can be computed from the others.
    bool can_recover(const std::vector<std::size_t>& lost) const;
    using Read = std::function<void(std::uint64_t offset, std::span<std::uint8_t>)>;
    using Write = std::function<void(std::uint64_t offset, Bytes)>;
    void recover(const std::vector<std::size_t>& lost, const Read& read, const Write& write) const;

private:
    std::uint32_t check_of(std::size_t index) const;
    Bytes parity_block(std::size_t row, std::size_t group) const;
    std::vector<std::size_t> sound_rows(std::size_t group) const;
    std::size_t sound_blocks() const;

    Layout layout_;
    std::string stored_;
};

}  // namespace fhash::parity
