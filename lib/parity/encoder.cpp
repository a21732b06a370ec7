#include "parity/encoder.hpp"

namespace fhash::parity {

std::uint64_t Encoder::memory_for(std::uint64_t file_size, ParityShare share) {
    return file_size == 0 ? 0 : segments_of(file_size, share).back().stored_size();
}

void Encoder::release() {
    segment_.reset();
    budget_.give_back(std::exchange(reserved_, 0));
}

void Encoder::begin(std::uint64_t size) {
    release();
    draft_.reset();
    size_ = size;
    seen_ = next_layout_ = 0;
    const std::uint64_t memory = memory_for(size, share_);
    if (memory == 0 || !budget_.take(memory)) return;
    reserved_ = memory;
    layouts_ = segments_of(size, share_);
    draft_ = std::make_unique<Draft>(folder_);
}

void Encoder::take(const Window& window) {
    seen_ = window.range.end;
    if (!draft_ || seen_ > size_) return;
    for (std::uint64_t offset = window.range.begin; offset < window.range.end;) {
        if (!segment_) segment_ = std::make_unique<SegmentEncoder>(layouts_[next_layout_++]);
        const std::uint64_t length = std::min(window.range.end - offset, segment_->left());
        segment_->add(window.data != nullptr ? window.at(offset) : nullptr, length);
        offset += length;
        if (segment_->left() == 0)
            draft_->append(std::move(*std::exchange(segment_, nullptr)).finish());
    }
    if (seen_ == size_) release();
}

}  // namespace fhash::parity
