// BLAKE3's tree against the reference in support/oracle.cpp. tests/cli holds it against b3sum.
#include "hash/family.hpp"
#include "hash/tree_hash.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

const Algorithm& blake3() { return algorithm_named("blake3"); }

}  // namespace

TEST_CASE("the BLAKE3 reference gives b3sum's answers") {
    CHECK(reference_blake3({}).hex() ==
          "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262");
    CHECK(reference_blake3(bytes_of(std::string(5000, 'x'))).hex() ==
          "52b712cd5eb5ba93e295fe417a06e3c30e5b13270850a43a28fe4d69570564a9");
}

TEST_CASE("BLAKE3 of files that share the lanes, around every boundary") {
    std::mt19937_64 random(1);
    const auto data = random_bytes(random, 40 * kib);
    std::vector<Bytes> inputs;
    for (std::size_t size = 0; size <= 1100; ++size) inputs.push_back(Bytes(data).last(size));
    for (std::size_t chunks = 2; chunks <= 35; ++chunks) {
        for (const int beyond : {-64, -1, 0, 1})
            inputs.push_back(Bytes(data).last(chunks * kib + beyond));
    }
    std::shuffle(inputs.begin(), inputs.end(), random);
    std::vector<Digest> expected(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) expected[i] = reference_blake3(inputs[i]);

    on_each_kernel(blake3(), [&](Scheduler& scheduler) {
        std::vector<Digest> digests(inputs.size());
        hash_each(scheduler, inputs, digests);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            INFO(inputs[i].size() << " bytes");
            REQUIRE(digests[i].hex() == expected[i].hex());
            REQUIRE(hash_one(scheduler, inputs[i]).hex() == expected[i].hex());
        }
    });
}

TEST_CASE("BLAKE3 of a file does not depend on its stretches and holes") {
    std::mt19937_64 random(2);
    KernelChoice choice(blake3());
    Scheduler scheduler(choice);
    const auto tree = blake3().make_tree();
    for (const std::size_t size : {0 * kib, kib, kib + 1, 4 * kib, 32 * kib, 64 * kib + 1, 96 * kib,
                                   256 * kib - 1, 256 * kib, 257 * kib, 512 * kib, 835 * kib + 7}) {
        auto data = random_bytes(random, size);
        std::fill(data.data() + size / 3, data.data() + size / 2, 0);
        const std::string expected = reference_blake3(data).hex();
        for (int split = 0; split < 20; ++split) {
            CAPTURE(size, split);
            for (std::size_t at = 0; at < size;) {
                // Powers of two, so that stretches often rise, and to different levels.
                const std::size_t length = std::min(TreeHash::alignment << random() % 8, size - at);
                if (at >= size / 3 && at + length <= size / 2) {
                    tree->append_zeros(scheduler, length, at);
                } else {
                    tree->append(scheduler, tree->hash_stretch(
                                                scheduler, Bytes(data).subspan(at, length), at));
                }
                at += length;
            }
            REQUIRE(tree->finish(scheduler, size).hex() == expected);
        }
    }
}

TEST_CASE("BLAKE3 counts chunks beyond 4 TiB") {
    std::mt19937_64 random(3);
    const auto data = random_bytes(random, 16 * kib);
    constexpr std::uint64_t first = (std::uint64_t{1} << 32) - 8;
    on_each_kernel(blake3(), [&](Scheduler& scheduler) {
        const auto nodes = blake3().make_tree()->hash_stretch(scheduler, data, first * kib);
        REQUIRE(nodes.digests.size() == 16 * blake3().digest_size);
        for (std::size_t i = 0; i < 16; ++i) {
            CHECK(Digest(Bytes(nodes.digests).subspan(32 * i, 32)).hex() ==
                  reference_blake3(Bytes(data).subspan(i * kib, kib), first + i).hex());
        }
    });
}

}  // namespace fhash::test
