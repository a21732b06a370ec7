#pragma once

#include <cstdint>

#include "base/error.hpp"

namespace fhash {

/// How much parity there is for a file's size.
struct ParityShare {
    /// Of one per cent; 0 for no parity.
    std::uint16_t hundredths = 0;

    /// "2%", "0.5", or "0" for none.
    static Result<ParityShare> parse(std::string_view text);
    std::string text() const;
    std::uint64_t of(std::uint64_t bytes) const { return bytes * hundredths / 10'000; }
    bool is_valid() const { return hundredths >= 50 && hundredths <= 5000; }

    explicit operator bool() const { return hundredths > 0; }
    bool operator==(const ParityShare&) const = default;
};

}  // namespace fhash
