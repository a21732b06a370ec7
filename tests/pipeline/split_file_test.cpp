#define OPENSSL_SUPPRESS_DEPRECATED  // only the old interface shows a hash's state
#include <openssl/sha.h>

#include "kernels/portable/words.hpp"
#include "pipeline/fixtures.hpp"
#include "pipeline/read_now.hpp"
#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

constexpr std::uint64_t piece_size = 4 * mib;

Checksums recorded_by(const AlgorithmList& algorithms, const ScratchFile& file) {
    Workers workers({.jobs = 1});
    return read_now(workers.context, {.location = file.location(), .algorithms = algorithms})
        .checksums;
}

Checksums with_states(const Checksum& checksum, std::string states) {
    Checksums changed;
    changed.add({checksum.algorithm, checksum.digest,
                 std::make_shared<const Checkpoints>(
                     Checkpoints{checksum.checkpoints->size, std::move(states)})});
    return changed;
}

/// Each state is left, damaged, taken from the `other` content, or swapped with another.
std::string tampered(std::string states, const std::string& other, std::size_t size,
                     std::mt19937_64& random) {
    for (std::size_t at = 0; at < states.size(); at += size) {
        const std::size_t elsewhere = random() % (states.size() / size) * size;
        switch (random() % 5) {
            case 0: states[at + random() % size] ^= 1; break;
            case 1: states.replace(at, size, other, at, size); break;
            case 2:
                for (std::size_t i = 0; i < size; ++i)
                    std::swap(states[at + i], states[elsewhere + i]);
                break;
            default: break;
        }
    }
    return states;
}

}  // namespace

TEST_CASE("a file's size alone says how it is cut") {
    const auto [size, interval, count] = GENERATE(table<std::uint64_t, std::uint64_t, std::size_t>({
        {0, 0, 1},
        {16 * mib - 1, 0, 1},
        {16 * mib, 4 * mib, 4},
        {16 * mib + 1, 4 * mib, 5},
        {gib, 4 * mib, 256},
        {gib + 1, 8 * mib, 129},
        {UINT64_MAX, std::uint64_t{1} << 56, 256},
    }));
    const Pieces pieces(size);
    CHECK(pieces.interval() == interval);
    CHECK(pieces.count() == count);
    CHECK(pieces.end(pieces.count() - 1) == size);
}

TEST_CASE("checkpoints are the states that OpenSSL goes through, however the file is read",
          "[long]") {
    std::mt19937_64 random(1);
    std::vector<std::uint8_t> content = random_bytes(random, 5 * piece_size + 7);
    const Range hole{piece_size - mib, 3 * piece_size + mib};
    std::fill_n(&content[hole.begin], hole.size(), 0);
    const ScratchFile file(text_of(content).substr(0, hole.begin));
    file.write_at(hole.end, text_of(content).substr(hole.end));

    SHA256_CTX hash;
    SHA256_Init(&hash);
    std::string expected;
    for (std::size_t piece = 0; piece < 5; ++piece) {
        SHA256_Update(&hash, &content[piece * piece_size], piece_size);
        std::array<std::uint8_t, 32> state{};
        kernels::store_words<std::endian::big>(state.data(), std::to_array(hash.h));
        expected += text_of(state);
    }
    AlgorithmList algorithms(algorithm_named("md5"));
    algorithms.add(sha256());
    for (const IoMethod io : {IoMethod::mmap, IoMethod::read}) {
        Workers workers({.jobs = 2, .io = io});
        const Checksums found =
            read_now(workers.context, {.location = file.location(), .algorithms = algorithms})
                .checksums;
        REQUIRE(found.have_checkpoints_for(content.size()));
        CHECK(found[1].checkpoints->states == expected);
        // The very same checkpoints come back only if every piece has passed.
        CHECK(read_expecting(workers.executor, file.location(), found).checksums[1].checkpoints ==
              found[1].checkpoints);
    }
}

TEST_CASE("no checkpoints make wrong bytes pass, or right ones fail, on any kernel", "[long]") {
    const Algorithm& algorithm =
        algorithm_named(GENERATE("sha256", "sha224", "sha512", "sha384", "sha1", "md5"));
    std::mt19937_64 random(algorithm.digest_size);
    const std::vector<std::uint8_t> good = random_bytes(random, 4 * piece_size + random() % 2 * 70);
    std::vector<std::uint8_t> bad = good;
    const std::size_t flipped = random() % bad.size();
    bad[flipped] ^= 1;
    const std::array<ScratchFile, 2> files{ScratchFile(text_of(good)), ScratchFile(text_of(bad))};
    const std::array truths{recorded_by(algorithm, files[0]), recorded_by(algorithm, files[1])};
    REQUIRE(truths[0][0].digest == openssl_digest(algorithm, good));
    REQUIRE(truths[1][0].digest == openssl_digest(algorithm, bad));
    const std::string& right = truths[0][0].checkpoints->states;
    const std::string& stale = truths[1][0].checkpoints->states;

    for (const kernels::Kernel& kernel : kernels_of(algorithm)) {
        if (!kernel.supported()) continue;
        CAPTURE(algorithm.name, kernel.name);
        Workers workers({.jobs = 1 + random() % 3, .kernel = std::string(kernel.name)});
        for (const std::string& states :
             {right, stale, tampered(right, stale, algorithm.state_size, random)}) {
            const Checksums recorded = with_states(truths[0][0], states);
            for (std::size_t i = 0; i < files.size(); ++i) {
                const Checksums found =
                    read_expecting(workers.executor, files[i].location(), recorded).checksums;
                REQUIRE(found == truths[i]);
                if (states == right)
                    CHECK(found[0].checkpoints->failed.to_ulong() == i << flipped / piece_size);
            }
        }
    }
}

}  // namespace fhash::test
