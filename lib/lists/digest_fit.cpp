#include "lists/digest_fit.hpp"

#include <algorithm>

namespace fhash {

bool may_be_reversed(const Algorithm& algorithm) { return algorithm.name.starts_with("xxh"); }

Digest reversed(const Digest& digest) {
    std::array<std::uint8_t, Digest::max_size> bytes{};
    std::ranges::reverse_copy(digest.bytes(), bytes.begin());
    return Digest(Bytes(bytes).first(digest.size()));
}

DigestFit fit_of(const Digest& listed, const Checksum& found) {
    if (listed == found.digest) return DigestFit::equal;
    if (may_be_reversed(*found.algorithm) && reversed(listed) == found.digest)
        return DigestFit::reversed;
    const std::size_t shared = std::min(listed.size(), found.digest.size());
    if (found.algorithm->name == "blake3" && shared > 0 &&
        std::ranges::equal(listed.bytes().first(shared), found.digest.bytes().first(shared)))
        return DigestFit::other_length;
    return DigestFit::none;
}

}  // namespace fhash
