#include "hash/message.hpp"

#include <algorithm>

#include "hash/parts.hpp"

namespace fhash {

void Message::start(const Algorithm& algorithm, const Stretch& stretch) {
    stretch.state.empty() ? algorithm.start(state_)
                          : algorithm.resume(state_, stretch.state.data());
    piece_ = later_parts_ = {};
    part_size_ = UINT64_MAX;
    length_ = absorbed_ = stretch.offset;
    tail_size_ = 0;
    is_last_ = stretch.is_last;
    padded_ = false;
    if (algorithm.header != nullptr)
        length_ = tail_size_ = algorithm.header(tail_, stretch.content_size);
    if (algorithm.part_size > 0) start_parts(algorithm, stretch);
}

void Message::start_parts(const Algorithm& algorithm, const Stretch& stretch) {
    length_ = 0;
    part_hashes_.clear();
    // A pipe has no size to tell, so whether it is cut is settled at its end.
    const bool is_sized = stretch.part_size || stretch.content_size > 0 || !algorithm.counts_parts;
    const std::uint64_t size =
        is_sized ? stretch.part_size.value_or(part_size_for(algorithm, stretch.content_size))
                 : algorithm.part_size;
    part_size_ = size == uncut ? UINT64_MAX : size;
    uncut_below_ = size == uncut ? UINT64_MAX : is_sized ? 0 : multipart_threshold;
}

bool Message::start_next_part(const Algorithm& algorithm) {
    if (length_ < part_size_) return false;
    const std::size_t size = part_hash_size(algorithm);
    part_hashes_ += text_of(output(algorithm, size).bytes());
    absorbed_ = part_hashes_.size() / size * part_size_;
    algorithm.start(state_);
    length_ = tail_size_ = 0;
    padded_ = false;
    return true;
}

Digest Message::digest_of_parts(const Algorithm& algorithm) {
    const Digest last = output(algorithm, part_hash_size(algorithm));
    if (part_hashes_.empty() && length_ < uncut_below_)
        return algorithm.counts_parts ? with_part_count(last.bytes(), 0) : last;
    // An empty upload has one part, but an empty file at Dropbox has none.
    if (length_ > 0 || (part_hashes_.empty() && algorithm.counts_parts))
        part_hashes_ += text_of(last.bytes());
    return join_parts(algorithm, bytes_of(part_hashes_));
}

Message::Progress Message::advance(const Algorithm& algorithm) {
    if (padded_ && !start_next_part(algorithm)) return Progress::ended;
    const std::size_t block_size = algorithm.block_size;
    while (true) {
        if (piece_.empty() && length_ < part_size_) {
            if (later_parts_.empty() && !has_piece()) return Progress::waits;
            const Bytes next = later_parts_.empty() ? next_piece() : later_parts_;
            piece_ = next.first(std::min<std::uint64_t>(next.size(), part_size_ - length_));
            later_parts_ = next.subspan(piece_.size());
            length_ += piece_.size();
        }
        if (piece_.empty()) {
            padded_ = true;
            blocks_ = tail_.data();
            block_count_ = is_last_ ? algorithm.pad(state_, tail_, length_) : 0;
            return block_count_ > 0 ? Progress::has_blocks : Progress::ended;
        }
        if (tail_size_ == 0 && piece_.size() >= block_size) {
            blocks_ = piece_.data();
            block_count_ = piece_.size() / block_size;
            piece_ = piece_.subspan(block_count_ * block_size);
            return Progress::has_blocks;
        }
        // A block that straddles two pieces is put together in the tail.
        const std::size_t taken = std::min(piece_.size(), block_size - tail_size_);
        std::copy_n(piece_.data(), taken, tail_.data() + tail_size_);
        piece_ = piece_.subspan(taken);
        tail_size_ += taken;
        if (tail_size_ == block_size) {
            tail_size_ = 0;
            blocks_ = tail_.data();
            block_count_ = 1;
            return Progress::has_blocks;
        }
    }
}

Digest Message::output(const Algorithm& algorithm, std::size_t size) const {
    std::array<std::uint8_t, Digest::max_size> bytes;
    algorithm.output(state_, bytes.data());
    return Digest(Bytes(bytes).first(size));
}

}  // namespace fhash
