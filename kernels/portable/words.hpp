// Byte order, unrolling and instruction order for the portable kernels.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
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
[[gnu::always_inline, gnu::flatten]] constexpr void unroll(Step step,
                                                           std::index_sequence<Index...>) {
    (step(std::integral_constant<std::size_t, Index>{}), ...);
}

/// Calls step(0) to step(Count - 1) with constant indices, so that arrays become registers.
template <std::size_t Count, class Step>
[[gnu::always_inline]] constexpr void unroll(Step step) {
    unroll(step, std::make_index_sequence<Count>{});
}

template <std::endian Order, std::unsigned_integral Word, std::size_t Count>
[[gnu::always_inline]] inline std::array<Word, Count> load_words(const std::uint8_t* bytes) {
    std::array<Word, Count> words;
    unroll<Count>([&](auto i) { words[i] = load_word<Order, Word>(bytes + i * sizeof(Word)); });
    return words;
}

template <std::endian Order, std::unsigned_integral Word, std::size_t Count>
void store_words(std::uint8_t* bytes, const std::array<Word, Count>& words) {
    for (std::size_t i = 0; i < Count; ++i) store_word<Order>(bytes + i * sizeof(Word), words[i]);
}

/// An optimisation barrier that returns `word`. Without it, compilers reassociate additions, and
/// move a sum that could be computed early onto a round's critical path.
template <std::unsigned_integral Word>
[[gnu::always_inline]] inline Word value_barrier(Word word) {
    asm("" : "+r"(word));
    return word;
}

template <std::size_t Step, class Words, std::size_t... Name>
[[gnu::always_inline]] constexpr auto variables(Words& values, std::index_sequence<Name...>) {
    constexpr std::size_t count = sizeof...(Name);
    return std::tie(values[(Name + count - Step % count) % count]...);
}

/// References to the working variables a, b, c... of a step. The indices rotate with each step,
/// so no value has to be moved.
template <std::size_t Step, class Word, std::size_t Count>
[[gnu::always_inline]] constexpr auto variables(std::array<Word, Count>& values) {
    return variables<Step>(values, std::make_index_sequence<Count>{});
}

}  // namespace fhash::kernels
