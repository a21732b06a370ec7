#include "hash/message.hpp"

#include <algorithm>

namespace fhash {

void Message::start(const Algorithm& algorithm, const Stretch& stretch) {
    stretch.state.empty() ? algorithm.start(state_)
                          : algorithm.resume(state_, stretch.state.data());
    piece_ = {};
    length_ = absorbed_ = stretch.offset;
    tail_size_ = 0;
    is_last_ = stretch.is_last;
    padded_ = false;
    if (algorithm.header != nullptr)
        length_ = tail_size_ = algorithm.header(tail_, stretch.content_size);
}

Message::Progress Message::advance(const Algorithm& algorithm) {
    if (padded_) return Progress::ended;
    const std::size_t block_size = algorithm.block_size;
    while (true) {
        if (piece_.empty()) {
            if (!has_piece()) return Progress::waits;
            piece_ = next_piece();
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
