#include "hash/tree_hash.hpp"

#include <algorithm>

namespace fhash {

Bytes zeros(std::uint64_t length) {
    // Not const, to take no room on disk. Never written, so it takes none in memory either.
    static std::array<std::uint8_t, most_zeros> all;
    return Bytes(all).first(std::min<std::uint64_t>(length, all.size()));
}

void TreeHash::append_zeros(Scheduler& scheduler, std::uint64_t length, std::uint64_t offset) {
    for (const std::uint64_t end = offset + length; offset < end; offset += most_zeros)
        append(scheduler, hash_stretch(scheduler, zeros(end - offset), offset));
}

void TreeHash::hash_files(Scheduler& scheduler, std::span<const Bytes> inputs,
                          std::span<Digest> digests) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        append(scheduler, hash_stretch(scheduler, inputs[i], 0));
        digests[i] = finish(scheduler, inputs[i].size());
    }
}

}  // namespace fhash
