#include "entry/share.hpp"

#include "base/text.hpp"

namespace fhash {

Result<ParityShare> ParityShare::parse(std::string_view text) {
    std::string_view rest = trimmed(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    const auto whole = parse_number<std::uint8_t>(take_until(rest, ".,"));
    const auto fraction = parse_number<std::uint8_t>((std::string(rest) + "00").substr(0, 2));
    if (whole && fraction && rest.size() <= 2) {
        const ParityShare share{static_cast<std::uint16_t>(*whole * 100 + *fraction)};
        if (!share || share.is_valid()) return share;
    }
    return Error{0, "'" + std::string(text) + "' is not 0, or a share from 0.5% to 50%"};
}

std::string ParityShare::text() const {
    std::string digits =
        std::to_string(hundredths / 100) + '.' + std::to_string(100 + hundredths % 100).substr(1);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
    return digits + '%';
}

}  // namespace fhash
