// Sequences of any length in bounded memory.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "fs/fd.hpp"

namespace fhash {

/// The number of runs or partitions for data that does not fit in memory.
inline constexpr std::size_t fan_out = 32;

/// For an unnamed temporary file that cannot be made or written.
[[noreturn]] void fail_in_scratch(const Error& error);

/// Where spools keep their full blocks: in memory up to the limit, then in one unlinked file in
/// TMPDIR. For one thread. Any failure throws: memory is never the fallback.
class Scratch {
public:
    explicit Scratch(std::uint64_t memory);
    Scratch(const Scratch&) = delete;

    std::size_t block_size() const { return block_size_; }
    std::uint64_t bytes_written() const { return bytes_written_; }

    /// Claims memory for one block, if any is left.
    bool reserve_memory();
    void release_memory() { ++spare_blocks_; }

    /// The offset of a free block in the file.
    std::uint64_t allocate();
    void release(std::uint64_t offset) { free_offsets_.push_back(offset); }
    void write(std::uint64_t offset, std::span<const std::byte> bytes);
    void read(std::uint64_t offset, std::span<std::byte> bytes) const;

private:
    std::size_t block_size_;
    std::uint64_t spare_blocks_;
    Fd file_;
    std::uint64_t file_size_ = 0;
    std::uint64_t bytes_written_ = 0;
    std::vector<std::uint64_t> free_offsets_;
};

/// A growing array in blocks. Many spools can share one Scratch, and so its memory and its file.
template <class Item>
class Spool {
    static_assert(std::is_trivially_copyable_v<Item>);

public:
    /// Goes through a spool that does not change meanwhile.
    class Reader {
    public:
        explicit Reader(const Spool& spool) : spool_(&spool) {}

        /// At least one item and at most `limit`, valid until the next call. None at the end.
        std::span<const Item> take(std::size_t limit) {
            if (rest_.empty()) {
                rest_ = spool_->read(index_, buffer_);
                index_ += rest_.size();
            }
            const auto part = rest_.first(std::min(limit, rest_.size()));
            rest_ = rest_.subspan(part.size());
            return part;
        }
        /// Null at the end.
        const Item* next() {
            const auto one = take(1);
            return one.empty() ? nullptr : one.data();
        }

    private:
        const Spool* spool_;
        std::uint64_t index_ = 0;
        std::vector<Item> buffer_;
        std::span<const Item> rest_;
    };

    explicit Spool(Scratch& scratch)
        : scratch_(&scratch), per_block_(scratch.block_size() / sizeof(Item)) {}

    std::uint64_t size() const { return blocks_.size() * per_block_ + last_.size(); }

    void add(const Item& item) {
        if (last_.empty()) last_.reserve(per_block_);
        last_.push_back(item);
        if (last_.size() == per_block_) store_last();
    }

    void append(std::span<const Item> items) {
        while (!items.empty()) {
            const auto part = items.first(std::min(items.size(), per_block_ - last_.size()));
            last_.reserve(per_block_);
            last_.insert(last_.end(), part.begin(), part.end());
            if (last_.size() == per_block_) store_last();
            items = items.subspan(part.size());
        }
    }

    /// The items from `index` on, to the end of their block. Of a block in the file, at most
    /// `limit` are read, into `buffer`. Empty only past the last item.
    std::span<const Item> read(std::uint64_t index, std::vector<Item>& buffer,
                               std::size_t limit = SIZE_MAX) const {
        const std::size_t number = index / per_block_;
        const std::size_t begin = index % per_block_;
        const std::vector<Item>& items = number < blocks_.size() ? blocks_[number].items : last_;
        if (number == blocks_.size() || !items.empty()) return std::span(items).subspan(begin);
        buffer.resize(std::min(limit, per_block_ - begin));
        scratch_->read(blocks_[number].offset + begin * sizeof(Item),
                       std::as_writable_bytes(std::span(buffer)));
        return buffer;
    }

    void overwrite(std::uint64_t index, std::span<const Item> items) {
        while (!items.empty()) {
            const std::size_t number = index / per_block_;
            const std::size_t begin = index % per_block_;
            const auto part = items.first(std::min(items.size(), per_block_ - begin));
            std::vector<Item>& held = number < blocks_.size() ? blocks_[number].items : last_;
            if (held.empty()) {
                scratch_->write(blocks_[number].offset + begin * sizeof(Item), std::as_bytes(part));
            } else {
                std::copy(part.begin(), part.end(), &held[begin]);
            }
            index += part.size();
            items = items.subspan(part.size());
        }
    }

    /// Calls `take` with each block of items in turn, and frees the blocks as it goes.
    template <class Take>
    void drain(Take take) {
        for (Block& block : std::exchange(blocks_, {})) {
            release(block);
            std::vector<Item> items = std::move(block.items);
            if (items.empty()) {
                items.resize(per_block_);
                scratch_->read(block.offset, std::as_writable_bytes(std::span(items)));
            }
            take(std::span<const Item>(items));
        }
        take(std::span<const Item>(last_));
        last_.clear();
    }

    void clear() {
        for (const Block& block : std::exchange(blocks_, {})) release(block);
        last_.clear();
    }

private:
    struct Block {
        std::vector<Item> items;
        std::uint64_t offset = 0;  // in the scratch file, if `items` is empty
    };

    void store_last() {
        if (scratch_->reserve_memory()) return blocks_.push_back({std::exchange(last_, {})});
        const std::uint64_t offset = scratch_->allocate();
        scratch_->write(offset, std::as_bytes(std::span(last_)));
        blocks_.push_back({{}, offset});
        last_.clear();
    }

    void release(const Block& block) {
        if (block.items.empty()) return scratch_->release(block.offset);
        scratch_->release_memory();
    }

    Scratch* scratch_;
    std::size_t per_block_;
    std::vector<Block> blocks_;
    std::vector<Item> last_;
};

/// Strings, each stored as its size and its bytes. They are only read in order.
template <>
class Spool<std::string> {
public:
    class Reader {
    public:
        explicit Reader(const Spool& spool) : bytes_(spool.bytes_) {}
        /// Valid until the next call. Null at the end.
        const std::string* next();

    private:
        bool fill(std::size_t size);

        Spool<char>::Reader bytes_;
        std::string text_;
    };

    explicit Spool(Scratch& scratch) : bytes_(scratch) {}

    bool empty() const { return bytes_.size() == 0; }
    void add(std::string_view text);
    void append(std::span<const std::string> texts) {
        for (const std::string& text : texts) add(text);
    }
    void clear() { bytes_.clear(); }

private:
    Spool<char> bytes_;
};

}  // namespace fhash
