// Byte order and unrolling for the portable kernels.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace fhash::kernels {

template <std::endian Order, std::unsigned_integral Word>
constexpr Word to_order(Word word) {
    if constexpr (Order == std::endian::native) {
        return word;
    } else if constexpr (sizeof(Word) == 4) {
        return __builtin_bswap32(word);
    } else {
        return __builtin_bswap64(word);
    }
}

template <std::endian Order, std::unsigned_integral Word>
Word load_word(const std::uint8_t* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return to_order<Order>(word);
}

template <std::endian Order, std::unsigned_integral Word>
void store_word(std::uint8_t* bytes, Word word) {
    word = to_order<Order>(word);
    std::memcpy(bytes, &word, sizeof word);
}

template <class Step, std::size_t... Index>
[[gnu::always_inline, gnu::flatten]] inline void unroll(Step step, std::index_sequence<Index...>) {
    (step(std::integral_constant<std::size_t, Index>{}), ...);
}

/// Calls step(0) to step(Count - 1) with constant indices, so that arrays become registers.
template <std::size_t Count, class Step>
[[gnu::always_inline]] inline void unroll(Step step) {
    unroll(step, std::make_index_sequence<Count>{});
}

}  // namespace fhash::kernels
