#include "parity/segment.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "base/little_endian.hpp"
#include "hash/tree_hash.hpp"

namespace fhash::parity {
namespace {

/// The stripes that each group has lost.
std::map<std::size_t, std::vector<std::size_t>> by_group(const std::vector<std::size_t>& blocks,
                                                         const Layout& layout) {
    std::map<std::size_t, std::vector<std::size_t>> groups;
    for (const std::size_t block : blocks)
        groups[block % layout.groups].push_back(block / layout.groups);
    return groups;
}

}  // namespace

SegmentEncoder::SegmentEncoder(const Layout& layout)
    : layout_(layout),
      code_(layout.stripes(), layout.rows),
      front_(layout.header()),
      stored_(layout.stored_size(), '\0') {}

void SegmentEncoder::add(const std::uint8_t* data, std::size_t size) {
    std::uint8_t* const rows = &writable_bytes_of(stored_)[layout_.front_size()];
    for (std::size_t done = 0; done < size;) {
        const std::size_t length =
            std::min<std::size_t>(size - done, layout_.block_size - taken_ % layout_.block_size);
        const Bytes piece = data != nullptr ? Bytes(data + done, length) : zeros(length);
        check_ = crc32(piece, check_);
        if (data != nullptr)
            code_.add(taken_ / layout_.stripe_size(), piece, rows + taken_ % layout_.stripe_size(),
                      layout_.stripe_size());
        done += length;
        taken_ += length;
        if (taken_ % layout_.block_size == 0 || left() == 0)
            append_little_endian(front_, std::exchange(check_, 0), Layout::check_size);
    }
}

std::string SegmentEncoder::finish() && {
    const Bytes rows = bytes_of(stored_).subspan(layout_.front_size());
    for (std::size_t i = 0; i < layout_.parity_blocks(); ++i)
        append_little_endian(front_,
                             crc32(rows.subspan(i * layout_.block_size, layout_.block_size)),
                             Layout::check_size);
    append_little_endian(front_, crc32(bytes_of(front_)), Layout::check_size);
    std::copy(front_.begin(), front_.end(), stored_.begin());
    return std::move(stored_);
}

Segment Segment::read(Range range, ParityShare share, std::string stored) {
    const Layout newest = layout_of(range, share);
    if (stored.starts_with(newest.header())) return {newest, std::move(stored)};
    const Layout first = layout_of(range, share, 1);
    if (stored.starts_with(first.header()) || first.rows == newest.rows)
        return {first, std::move(stored.erase(first.stored_size()))};
    // The header is damaged. The rows begin at another byte in each, so their checks tell.
    Segment as_first(first, stored.substr(0, first.stored_size()));
    Segment as_newest(newest, std::move(stored));
    return std::move(as_first.sound_blocks() > as_newest.sound_blocks() ? as_first : as_newest);
}

std::uint32_t Segment::check_of(std::size_t index) const {
    const std::size_t at = Layout::header_size + index * Layout::check_size;
    return static_cast<std::uint32_t>(
        from_little_endian(std::string_view(stored_).substr(at, Layout::check_size)));
}

Bytes Segment::parity_block(std::size_t row, std::size_t group) const {
    return bytes_of(stored_).subspan(
        layout_.front_size() + row * layout_.stripe_size() + group * layout_.block_size,
        layout_.block_size);
}

std::vector<std::size_t> Segment::sound_rows(std::size_t group) const {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < layout_.rows; ++row) {
        if (fits(layout_.data_blocks() + row * layout_.groups + group, parity_block(row, group)))
            rows.push_back(row);
    }
    return rows;
}

std::size_t Segment::sound_blocks() const {
    std::size_t count = 0;
    for (std::size_t group = 0; group < layout_.groups; ++group) count += sound_rows(group).size();
    return count;
}

bool Segment::is_intact() const {
    return sound_blocks() == layout_.parity_blocks() && stored_.starts_with(layout_.header()) &&
           fits(layout_.data_blocks() + layout_.parity_blocks(),
                bytes_of(stored_).first(layout_.front_size() - Layout::check_size));
}

// A CRC is linear: what a flipped bit does to it depends only on its distance from the end.
bool Segment::flip_back(std::size_t block, std::span<std::uint8_t> content) const {
    constexpr std::uint32_t polynomial = 0xedb88320;
    const std::uint32_t error = crc32(content) ^ check_of(block);
    std::uint32_t error_of_bit = 1;
    for (std::size_t bit = 8 * content.size(); bit-- > 0;) {
        error_of_bit = (error_of_bit >> 1) ^ ((error_of_bit & 1) != 0 ? polynomial : 0);
        if (error_of_bit != error) continue;
        content[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
        return true;
    }
    return false;
}

bool Segment::can_recover(const std::vector<std::size_t>& lost) const {
    const auto groups = by_group(lost, layout_);
    return std::all_of(groups.begin(), groups.end(), [&](const auto& group) {
        return group.second.size() <= sound_rows(group.first).size();
    });
}

void Segment::recover(const std::vector<std::size_t>& lost, const Read& read,
                      const Write& write) const {
    const std::size_t size = layout_.block_size;
    ReedSolomon code(layout_.stripes(), layout_.rows);
    std::vector<std::uint8_t> rests(layout_.rows * size);
    std::vector<std::uint8_t> blocks(layout_.rows * size);
    for (const auto& [group, stripes] : by_group(lost, layout_)) {
        for (std::size_t row = 0; row < layout_.rows; ++row)
            std::copy_n(parity_block(row, group).data(), size, &rests[row * size]);
        for (std::size_t block = group; block < layout_.data_blocks(); block += layout_.groups) {
            if (std::binary_search(lost.begin(), lost.end(), block)) continue;
            const auto content = std::span(blocks).first(layout_.block(block).size());
            read(layout_.block(block).begin, content);
            code.add(block / layout_.groups, content, rests.data(), size);
        }
        const std::vector<std::size_t> rows = sound_rows(group);
        std::vector<std::uint8_t*> sound_rests;
        sound_rests.reserve(rows.size());
        for (const std::size_t row : rows) sound_rests.push_back(&rests[row * size]);
        code.solve(stripes, rows, std::move(sound_rests), size, blocks.data());
        for (std::size_t i = 0; i < stripes.size(); ++i) {
            const Range range = layout_.block(stripes[i] * layout_.groups + group);
            write(range.begin, Bytes(blocks).subspan(i * size, range.size()));
        }
    }
}

}  // namespace fhash::parity
