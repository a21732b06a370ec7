// Sequences of any length in bounded memory.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "fs/fd.hpp"

namespace fhash::dedup {

/// Where spools keep their full blocks: in memory up to the limit, then in one unlinked file in
/// TMPDIR. Not thread-safe. Any failure throws.
class Scratch {
public:
    /// `purpose` is for the message of a failure.
    explicit Scratch(std::uint64_t memory, const char* purpose = "the chunk index");

    std::size_t block_size() const { return block_size_; }
    std::uint64_t bytes_written() const { return bytes_written_; }

    /// Claims memory for one block, if any is left.
    bool reserve_memory();
    void release_memory() { ++spare_blocks_; }

    /// Returns the block's offset in the file.
    std::uint64_t write(Bytes block);
    void read(std::uint64_t offset, std::span<std::uint8_t> block);
    void release(std::uint64_t offset) { free_offsets_.push_back(offset); }

private:
    void create();
    [[noreturn]] void fail(const Error& error) const;

    const char* purpose_;
    std::size_t block_size_;
    std::uint64_t spare_blocks_;
    Fd file_;
    std::uint64_t file_size_ = 0;
    std::uint64_t bytes_written_ = 0;
    std::vector<std::uint64_t> free_offsets_;
};

/// Items that are written once and then read in the same order.
template <class Item>
class Spool {
    static_assert(std::is_trivially_copyable_v<Item>);

public:
    explicit Spool(Scratch& scratch)
        : scratch_(&scratch), per_block_(scratch.block_size() / sizeof(Item)) {}

    std::uint64_t size() const { return blocks_.size() * per_block_ + last_.size(); }

    void add(const Item& item) {
        if (last_.empty()) last_.reserve(per_block_);
        last_.push_back(item);
        if (last_.size() < per_block_) return;
        if (scratch_->reserve_memory()) {
            blocks_.push_back({std::exchange(last_, {})});
        } else {
            blocks_.push_back({{}, scratch_->write(bytes_in(last_))});
            last_.clear();
        }
    }

    /// Calls `take` with each block of items in turn, and frees the blocks as it goes.
    template <class Take>
    void drain(Take take) {
        for (Block& block : std::exchange(blocks_, {})) {
            std::vector<Item> items = std::move(block.items);
            if (items.empty()) {
                items.resize(per_block_);
                scratch_->read(block.offset, bytes_in(items));
                scratch_->release(block.offset);
            } else {
                scratch_->release_memory();
            }
            take(std::span<const Item>(items));
        }
        take(std::span<const Item>(last_));
        last_.clear();
    }

    /// Empty only past the last item. The result may lie in `buffer`.
    std::span<const Item> block(std::size_t index, std::vector<Item>& buffer) const {
        if (index > blocks_.size()) return {};
        if (index == blocks_.size()) return last_;
        if (!blocks_[index].items.empty()) return blocks_[index].items;
        buffer.resize(per_block_);
        scratch_->read(blocks_[index].offset, bytes_in(buffer));
        return buffer;
    }

    void clear() {
        for (const Block& block : std::exchange(blocks_, {})) {
            if (block.items.empty()) {
                scratch_->release(block.offset);
            } else {
                scratch_->release_memory();
            }
        }
        last_.clear();
    }

private:
    struct Block {
        std::vector<Item> items;
        std::uint64_t offset = 0;  // in the scratch file, if `items` is empty
    };

    static std::span<std::uint8_t> bytes_in(std::vector<Item>& items) {
        return {reinterpret_cast<std::uint8_t*>(items.data()), items.size() * sizeof(Item)};
    }

    Scratch* scratch_;
    std::size_t per_block_;
    std::vector<Block> blocks_;
    std::vector<Item> last_;
};

/// The number of partitions for data that does not fit in memory.
inline constexpr std::size_t fan_out = 32;

}  // namespace fhash::dedup
