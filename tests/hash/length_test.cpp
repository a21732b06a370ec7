// Lengths at which a count of bits or bytes outgrows 31, 32 or 64 bits.
#include <openssl/evp.h>

#include <deque>
#include <memory>

#include "hash/family.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

/// OpenSSL's SHA-256 of a repeating pattern, at lengths that never go back by a whole pattern.
class RepeatingOracle {
public:
    explicit RepeatingOracle(Bytes pattern) : pattern_(pattern) {
        REQUIRE(EVP_DigestInit(context_.get(), EVP_sha256()) == 1);
    }

    std::string hex_at(std::uint64_t size) {
        for (; absorbed_ + pattern_.size() <= size; absorbed_ += pattern_.size()) {
            EVP_DigestUpdate(context_.get(), pattern_.data(), pattern_.size());
        }
        const Context fork{EVP_MD_CTX_new(), EVP_MD_CTX_free};
        REQUIRE(EVP_MD_CTX_copy(fork.get(), context_.get()) == 1);
        EVP_DigestUpdate(fork.get(), pattern_.data(), size - absorbed_);
        std::array<std::uint8_t, 32> digest{};
        EVP_DigestFinal(fork.get(), digest.data(), nullptr);
        return Digest(digest).hex();
    }

private:
    using Context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

    Bytes pattern_;
    Context context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
    std::uint64_t absorbed_ = 0;
};

/// Ends a message of `length` bytes in "abc", as though the blocks before had changed nothing.
struct Ending {
    Ending(std::string_view name, std::uint64_t length) {
        const Algorithm& algorithm = algorithm_named(name);
        kernels::State state{};
        algorithm.start(state);
        const kernels::Lane lane{&state, tail.data()};
        const std::size_t blocks = algorithm.pad(state, tail, length);
        if (blocks > 0) algorithm.portable(&lane, blocks);
        padded = Bytes(tail).first(blocks * algorithm.block_size);
        std::array<std::uint8_t, Digest::max_size> bytes{};
        algorithm.output(state, bytes.data());
        digest = Digest(Bytes(bytes).first(algorithm.digest_size));
    }

    Tail tail{'a', 'b', 'c'};
    Bytes padded;
    Digest digest;
};

constexpr std::uint64_t huge = 0x0123'4567'89ab'cd03;
constexpr std::uint64_t beyond_64_bits = 0xe123'4567'89ab'cd03;

std::string last_16_bytes(std::string_view name, std::uint64_t length) {
    return Digest(Ending(name, length).padded.last(16)).hex();
}

}  // namespace

TEST_CASE("SHA-256 around 2^29, 2^31 and 2^32 bytes on every kernel", "[long]") {
    std::mt19937_64 random(3);
    const auto pattern = random_bytes(random, 64 * kib);
    RepeatingOracle oracle(pattern);
    KernelChoice fastest(sha256());
    Scheduler trunk_scheduler(fastest);
    RepeatingMessage trunk(pattern, 8 * gib);
    trunk_scheduler.start(trunk);

    // One message goes all the way. Near each boundary, copies of it end in every kernel.
    for (const std::uint64_t boundary : {gib / 2, 2 * gib, 4 * gib}) {
        while (trunk.delivered < boundary - pattern.size()) trunk_scheduler.step();
        trunk_scheduler.suspend(trunk);
        for (const int offset : {-65, -64, -9, -8, -1, 0, 1, 55, 56, 64}) {
            const std::uint64_t size = boundary + offset;
            INFO(size << " bytes");
            const std::string expected = oracle.hex_at(size);
            on_each_kernel(sha256(), [&](Scheduler& scheduler) {
                std::deque<RepeatingMessage> forks(scheduler.width(), trunk);
                for (RepeatingMessage& fork : forks) {
                    fork.size = size;
                    scheduler.resume(fork);
                }
                scheduler.drain();
                for (const RepeatingMessage& fork : forks) CHECK(fork.result.hex() == expected);
            });
        }
        trunk_scheduler.resume(trunk);
    }
}

TEST_CASE("length fields hold every bit of a huge length") {
    for (const auto* name : {"sha1", "sha224", "sha256"}) {
        CHECK(last_16_bytes(name, huge) == "0000000000000000091a2b3c4d5e6818");
    }
    for (const auto* name : {"md4", "md5", "ripemd", "ripemd-128", "ripemd-160"}) {
        CHECK(last_16_bytes(name, huge) == "000000000000000018685e4d3c2b1a09");
    }
    for (const auto* name : {"sha384", "sha512", "sha512-256", "jh-256", "jh-512"}) {
        CHECK(last_16_bytes(name, beyond_64_bits) == "0000000000000007091a2b3c4d5e6818");
    }
    CHECK(last_16_bytes("groestl-256", huge) == "000000000000000000048d159e26af35");
    CHECK(last_16_bytes("groestl-512", huge) == "00000000000000000002468acf13579b");
}

// The answers come from a separate, plain transcription of the specification.
TEST_CASE("BLAKE's counter reaches its high word") {
    CHECK(Ending("blake-256", huge).digest.hex() ==
          "91675c2151ed8682c83823b2ffdda05e6a3501462affda10be341faea19735de");
    CHECK(Ending("blake-512", beyond_64_bits).digest.hex() ==
          "a543a7759cb5d83052db1a6f91672f681c4b71c4e891f877960b80bb63af8c4f"
          "7624bcd1956deb54efd1d7f29b22c85fd522120392e436cf9d951d62b42c0b7b");
}

TEST_CASE("Skein's tweak takes every high bit of the length") {
    const std::string base = Ending("skein-512-512", 67).digest.hex();
    for (int bit = 7; bit < 64; ++bit) {
        CHECK(Ending("skein-512-512", 67 + (std::uint64_t{1} << bit)).digest.hex() != base);
    }
}

}  // namespace fhash::test
