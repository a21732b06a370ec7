#include "parity/assemble.hpp"

#include <algorithm>

namespace fhash::parity {
namespace {

constexpr std::size_t chunk_size = 256 * kib;

class SegmentAssembler {
public:
    SegmentAssembler(Segment segment, const Versions& versions, const Assembly* out)
        : segment_(std::move(segment)),
          layout_(segment_.layout()),
          versions_(versions),
          out_(out) {}

    /// False if too much is lost.
    bool run(std::vector<Range>& damaged) {
        for (Range chunk{0, layout_.range.begin}; chunk.end < layout_.range.end;) {
            chunk = {chunk.end, std::min(chunk.end + chunk_size, layout_.range.end)};
            copy_chunk(chunk, damaged);
        }
        if (!segment_.can_recover(lost_)) mend_single_bits();
        if (!segment_.can_recover(lost_)) return false;
        if (out_ != nullptr) segment_.recover(lost_, out_->read, out_->write);
        return true;
    }

private:
    void copy_chunk(Range chunk, std::vector<Range>& damaged) {
        buffer_.assign(chunk.size(), 0);
        const std::vector<Range> unread =
            versions_.empty() ? std::vector{chunk} : versions_.front()->read(chunk.begin, buffer_);
        for (std::uint64_t offset = chunk.begin; offset < chunk.end; offset += layout_.block_size) {
            const std::size_t index = (offset - layout_.range.begin) / layout_.block_size;
            const Range block = layout_.block(index);
            const auto content = std::span(buffer_).subspan(offset - chunk.begin, block.size());
            bool fits = segment_.fits(index, content);  // zeros may be just what was there
            if (!fits || overlaps(unread, block)) append_range(damaged, block);
            for (std::size_t other = 1; !fits && other < versions_.size(); ++other) {
                versions_[other]->read(offset, content);
                fits = segment_.fits(index, content);
            }
            if (!fits) lost_.push_back(index);
        }
        if (out_ != nullptr) out_->write(chunk.begin, buffer_);
    }

    void mend_single_bits() {
        // Among more, a check would sooner or later fit by chance.
        constexpr std::size_t most_tried = 4096;
        if (lost_.size() > most_tried) return;
        std::erase_if(lost_, [&](std::size_t index) {
            const Range block = layout_.block(index);
            buffer_.resize(block.size());
            return std::any_of(versions_.begin(), versions_.end(), [&](SalvageReader* version) {
                const bool is_mended = version->read(block.begin, buffer_).empty() &&
                                       segment_.flip_back(index, buffer_);
                if (is_mended && out_ != nullptr) out_->write(block.begin, buffer_);
                return is_mended;
            });
        });
    }

    Segment segment_;
    const Layout& layout_;
    const Versions& versions_;
    const Assembly* out_;
    std::vector<std::uint8_t> buffer_;
    std::vector<std::size_t> lost_;
};

}  // namespace

Damage assemble(Record& record, const Versions& versions, const Assembly* out) {
    Damage damage{.is_repairable = true};
    for (std::size_t i = 0; i < record.segments(); ++i) {
        if (SegmentAssembler(record.segment(i), versions, out).run(damage.ranges)) continue;
        damage.is_repairable = false;
        out = nullptr;
    }
    return damage;
}

}  // namespace fhash::parity
