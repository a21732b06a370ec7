#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.hpp"

namespace fhash {

/// The output of any of our algorithms. Empty until something has been hashed.
class Digest {
public:
    static constexpr std::size_t max_size = 64;

    Digest() = default;
    explicit Digest(Bytes bytes);
    /// Takes either case.
    static std::optional<Digest> from_hex(std::string_view hex);

    Bytes bytes() const { return {bytes_.data(), size_}; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    std::string hex() const;
    void append_hex(std::string& out) const;

    // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the generated "< 0" for a pointer
    auto operator<=>(const Digest&) const = default;

private:
    std::array<std::uint8_t, max_size> bytes_{};
    std::uint8_t size_ = 0;
};

}  // namespace fhash
