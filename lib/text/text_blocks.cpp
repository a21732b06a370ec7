#include "text/text_blocks.hpp"

#include <utf8proc.h>

#include <array>

namespace fhash {

TextBlocks::TextBlocks(Input& input, bool decode) : input_(input) {
    const std::string_view start = input.peek();
    if (!decode) return;
    // Without a mark, UTF-16 shows in the zero halves of its first two characters.
    const auto zeros_at = [&](std::size_t at) {
        return start.size() >= 4 && start[at] == 0 && start[at + 2] == 0 && start[1 - at] != 0;
    };
    if (start.starts_with("\xef\xbb\xbf")) mark_size_ = 3;
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) mark_size_ = 2;
    if (start.starts_with("\xff\xfe") || zeros_at(1)) encoding_ = Encoding::utf16_little;
    if (start.starts_with("\xfe\xff") || zeros_at(0)) encoding_ = Encoding::utf16_big;
}

std::string_view TextBlocks::next() & {
    std::string_view block = input_.block(next_, buffer_);
    if (!block.empty()) ++next_;
    block.remove_prefix(std::exchange(mark_size_, 0));
    return encoding_ == Encoding::bytes ? block : from_utf16(block);
}

std::string_view TextBlocks::from_utf16(std::string_view block) {
    const auto refuse = [&] {
        throw Failure(input_.name() + ": the UTF-16 text is damaged or cut short");
    };
    const Bytes bytes = bytes_of(block);
    const std::size_t high_byte = encoding_ == Encoding::utf16_big ? 0 : 1;
    if (bytes.size() % 2 != 0) refuse();

    decoded_.clear();
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        char32_t code = bytes[at + high_byte] << 8 | bytes[at + 1 - high_byte];
        const bool is_low = (code & 0xfc00) == 0xdc00;
        if (is_low != (high_surrogate_ != 0)) refuse();
        if ((code & 0xfc00) == 0xd800) {
            high_surrogate_ = code;
            continue;
        }
        if (is_low)
            code = 0x10000 + ((std::exchange(high_surrogate_, 0) & 0x3ff) << 10 | (code & 0x3ff));
        std::array<std::uint8_t, 4> utf8{};
        const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), utf8.data());
        decoded_ += text_of(Bytes(utf8).first(length));
    }
    if (decoded_.empty() && high_surrogate_ != 0) refuse();
    return decoded_;
}

}  // namespace fhash
