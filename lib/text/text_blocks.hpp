#pragma once

#include <string>

#include "text/input.hpp"

namespace fhash {

/// An Input from its beginning, without a byte order mark, and turned from UTF-16 into UTF-8
/// where Windows saved it so. Other bytes pass as they are.
class TextBlocks {
public:
    explicit TextBlocks(Input& input, bool decode = true);

    /// Valid until the next call. Empty at the end. Throws a Failure for broken UTF-16.
    std::string_view next() &;

private:
    enum class Encoding { bytes, utf16_little, utf16_big };

    std::string_view from_utf16(std::string_view block);

    Input& input_;
    std::size_t next_ = 0;
    std::string buffer_;
    Encoding encoding_ = Encoding::bytes;
    std::size_t mark_size_ = 0;
    char32_t high_surrogate_ = 0;
    std::string decoded_;
};

}  // namespace fhash
