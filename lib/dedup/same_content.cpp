#include "dedup/same_content.hpp"

namespace fhash::dedup {

std::optional<Error> compare_content(ReadContext& context, const OpenFile& a, const OpenFile& b) {
    const auto content_changed = [] {
        return Error{0, "the content has changed since it was read"};
    };
    if (a.status.size != b.status.size) return content_changed();
    FileReader a_reader(context);
    FileReader b_reader(context);
    a_reader.start(a, 0);
    b_reader.start(b, 0);
    for (Range range; range.end < a.status.size;) {
        range = {range.end, std::min(range.end + 128 * kib, a.status.size)};
        const auto ours = a_reader.window(range);
        if (!ours) return ours.error();
        const auto theirs = b_reader.window(range);
        if (!theirs) return theirs.error();
        const bool equal = ours->data != nullptr && theirs->data != nullptr
                               ? text_of(ours->bytes()) == text_of(theirs->bytes())
                               : ours->is_zeros(range) && theirs->is_zeros(range);
        if (!equal) return content_changed();
    }
    return std::nullopt;
}

}  // namespace fhash::dedup
