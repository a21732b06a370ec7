#include "hash/parts.hpp"

#include <algorithm>

namespace fhash {
namespace {

// The defaults of the AWS CLI, rclone, the SDKs, s3cmd and the console; then what people configure.
constexpr std::uint64_t usual_part_sizes[] = {
    8 * mib,    5 * mib,    16 * mib,    15 * mib,      17'179'870,    50 * mib,
    100 * mib,  64 * mib,   128 * mib,   32 * mib,      10 * mib,      20 * mib,
    25 * mib,   96 * mib,   200 * mib,   256 * mib,     500 * mib,     512 * mib,
    1000 * mib, gib,        2000 * mib,  2 * gib,       4 * gib,       5000 * mib,
    5 * gib,    10'000'000, 100'000'000, 1'000'000'000, 2'000'000'000, 5'000'000'000};

constexpr std::uint64_t smallest_s3_part = 5 * mib;

}  // namespace

std::uint64_t count_parts(std::uint64_t size, std::uint64_t part_size) {
    return part_size == uncut || size == 0 ? 0 : (size - 1) / part_size + 1;
}

std::uint64_t part_size_for(const Algorithm& algorithm, std::uint64_t size) {
    std::uint64_t part_size = algorithm.part_size;
    if (!algorithm.counts_parts) return part_size;
    if (size < multipart_threshold) return uncut;
    while (count_parts(size, part_size) > most_s3_parts) part_size *= 2;
    return part_size;
}

const Algorithm& hash_of_parts(const Algorithm& algorithm) {
    return *std::ranges::find(algorithms(), algorithm.portable, &Algorithm::portable);
}

Digest join_parts(const Algorithm& algorithm, Bytes hashes) {
    kernels::State state;
    algorithm.start(state);
    const auto absorb = [&](const std::uint8_t* data, std::size_t blocks) {
        const kernels::Lane lane{&state, data};
        if (blocks > 0) algorithm.portable(&lane, blocks);
    };
    absorb(hashes.data(), hashes.size() / algorithm.block_size);
    Tail tail;
    std::ranges::copy(hashes.last(hashes.size() % algorithm.block_size), tail.begin());
    absorb(tail.data(), algorithm.pad(state, tail, hashes.size()));
    std::array<std::uint8_t, Digest::max_size> bytes;
    algorithm.output(state, bytes.data());
    const Bytes hash = Bytes(bytes).first(part_hash_size(algorithm));
    return algorithm.counts_parts ? with_part_count(hash, hashes.size() / hash.size())
                                  : Digest(hash);
}

Digest with_part_count(Bytes hash, std::uint64_t count) {
    count = std::min<std::uint64_t>(count, UINT16_MAX);
    std::array<std::uint8_t, Digest::max_size> bytes;
    std::ranges::copy(hash, bytes.begin());
    bytes.at(hash.size()) = static_cast<std::uint8_t>(count >> 8);
    bytes.at(hash.size() + 1) = static_cast<std::uint8_t>(count);
    return Digest(Bytes(bytes).first(hash.size() + part_count_size));
}

std::uint64_t part_count_of(const Digest& digest) {
    const Bytes count = digest.bytes().last(part_count_size);
    return count[0] << 8 | count[1];
}

bool has_usual_parts(const Algorithm& algorithm, const Digest& digest, std::uint64_t size) {
    return !algorithm.counts_parts || algorithm.has_any_part_size ||
           part_count_of(digest) == count_parts(size, part_size_for(algorithm, size));
}

std::vector<std::uint64_t> likely_part_sizes(std::uint64_t size, std::uint64_t count) {
    if (count == 0) return {uncut};
    if (count == 1) return {UINT64_MAX};
    std::vector<std::uint64_t> sizes;
    const auto has_room = [&] { return sizes.size() < most_part_sizes; };
    for (const std::uint64_t usual : usual_part_sizes) {
        if (has_room() && count_parts(size, usual) == count) sizes.push_back(usual);
    }
    for (std::uint64_t whole = std::max(smallest_s3_part, count_parts(size, count * mib) * mib);
         has_room() && count_parts(size, whole) == count; whole += mib) {
        if (std::ranges::count(sizes, whole) == 0) sizes.push_back(whole);
    }
    return sizes;
}

}  // namespace fhash
