#include "manifest/checkpoint_text.hpp"

#include <algorithm>

namespace fhash {

std::vector<std::string> checkpoint_texts(const Checksums& checksums) {
    std::vector<std::string> texts(Pieces(checksums[0].checkpoints->size).count() - 1);
    for (std::size_t piece = 0; piece < texts.size(); ++piece) {
        for (std::size_t i = 0; i < checksums.size(); ++i)
            checksums[i].after(piece).append_hex(texts[piece]);
    }
    return texts;
}

bool adopt_checkpoints(std::span<const std::string_view> texts, Entry& entry) {
    const std::uint64_t size = entry.size.value_or(0);
    if (texts.empty() || texts.size() + 1 != Pieces(size).count()) return false;
    Checksums adopted;
    std::size_t taken = 0;  // of each text
    for (std::size_t i = 0; i < entry.checksums.size(); ++i) {
        Checksum checksum = entry.checksums[i];
        const std::size_t digits = 2 * checksum.algorithm->state_size;
        Checkpoints checkpoints{size};
        checkpoints.states.reserve(texts.size() * digits / 2);
        for (const std::string_view text : texts) {
            const auto state = Digest::from_hex(text.substr(taken, digits));
            if (digits == 0 || !state || 2 * state->size() != digits) return false;
            checkpoints.states += text_of(state->bytes());
        }
        taken += digits;
        checksum.checkpoints = std::make_shared<const Checkpoints>(std::move(checkpoints));
        adopted.add(checksum);
    }
    if (!std::ranges::all_of(texts, [&](std::string_view text) { return text.size() == taken; }))
        return false;
    entry.checksums = std::move(adopted);
    return true;
}

}  // namespace fhash
