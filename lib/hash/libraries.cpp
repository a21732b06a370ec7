#include "hash/libraries.hpp"

#include <sodium.h>
#include <zlib.h>

#include <new>

// The layout of xxHash's states is no part of its shared library's interface.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.hpp"
#include "kernels/portable/words.hpp"

namespace fhash {
namespace {

using Blake2b = crypto_generichash_blake2b_state;

template <class Foreign>
Foreign* make_in(kernels::State& state) {
    static_assert(sizeof(Foreign) <= sizeof state);
    static_assert(alignof(Foreign) <= alignof(kernels::State));
    return new (state.bytes.data()) Foreign{};
}

template <class Foreign, class State>
Foreign* held_in(State& state) {
    return std::launder(reinterpret_cast<Foreign*>(state.bytes.data()));
}

}  // namespace

void start_blake2b(kernels::State& state, std::size_t digest_size) {
    static const bool chose_its_kernel = sodium_init() >= 0;
    if (!chose_its_kernel ||
        crypto_generichash_blake2b_init(make_in<Blake2b>(state), nullptr, 0, digest_size) != 0)
        throw Failure("libsodium cannot start");
}

void absorb_blake2b(const kernels::Lane* lanes, std::size_t blocks) {
    crypto_generichash_blake2b_update(held_in<Blake2b>(*lanes->state), lanes->data, blocks);
}

void output_blake2b(const kernels::State& state, std::uint8_t* digest, std::size_t digest_size) {
    auto last = state.load<Blake2b>();
    crypto_generichash_blake2b_final(&last, digest, digest_size);
}

void start_xxh64(kernels::State& state) { XXH64_reset(make_in<XXH64_state_t>(state), 0); }

void absorb_xxh64(const kernels::Lane* lanes, std::size_t blocks) {
    XXH64_update(held_in<XXH64_state_t>(*lanes->state), lanes->data, blocks);
}

void output_xxh64(const kernels::State& state, std::uint8_t* digest) {
    kernels::store_word<std::endian::big>(digest,
                                          XXH64_digest(held_in<const XXH64_state_t>(state)));
}

void start_xxh3(kernels::State& state) { XXH3_64bits_reset(make_in<XXH3_state_t>(state)); }

void absorb_xxh3(const kernels::Lane* lanes, std::size_t blocks) {
    XXH3_64bits_update(held_in<XXH3_state_t>(*lanes->state), lanes->data, blocks);
}

void output_xxh3(const kernels::State& state, std::uint8_t* digest) {
    kernels::store_word<std::endian::big>(digest,
                                          XXH3_64bits_digest(held_in<const XXH3_state_t>(state)));
}

void output_xxh128(const kernels::State& state, std::uint8_t* digest) {
    const XXH128_hash_t hash = XXH3_128bits_digest(held_in<const XXH3_state_t>(state));
    kernels::store_words<std::endian::big>(digest, std::array{hash.high64, hash.low64});
}

void start_crc32(kernels::State& state) { state.store(std::uint32_t{0}); }

void absorb_crc32(const kernels::Lane* lanes, std::size_t blocks) {
    const auto before = lanes->state->load<std::uint32_t>();
    lanes->state->store(static_cast<std::uint32_t>(crc32_z(before, lanes->data, blocks)));
}

void output_crc32(const kernels::State& state, std::uint8_t* digest) {
    kernels::store_word<std::endian::big>(digest, state.load<std::uint32_t>());
}

}  // namespace fhash
