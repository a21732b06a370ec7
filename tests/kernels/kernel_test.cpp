// Holds every kernel to the contract in kernel.hpp, with the portable one as the reference.
#include <sys/mman.h>
#include <unistd.h>

#include <deque>

#include "tests/kernels/harness.hpp"

namespace fhash::test {
namespace {

/// Read-only noise between two pages that fault when touched.
class GuardedNoise {
public:
    explicit GuardedNoise(std::mt19937_64& random) {
        void* mapping =
            mmap(nullptr, size_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(mapping != MAP_FAILED);
        begin_ = static_cast<std::uint8_t*>(mapping) + page_;
        REQUIRE(mprotect(begin_, size_, PROT_READ | PROT_WRITE) == 0);
        const auto noise = random_bytes(random, size_);
        std::copy(noise.begin(), noise.end(), begin_);
        REQUIRE(mprotect(begin_, size_, PROT_READ) == 0);
    }
    GuardedNoise(const GuardedNoise&) = delete;
    GuardedNoise& operator=(const GuardedNoise&) = delete;
    ~GuardedNoise() { munmap(begin_ - page_, size_ + 2 * page_); }

    Bytes bytes() const { return {begin_, size_}; }

private:
    std::size_t page_ = sysconf(_SC_PAGESIZE);
    std::size_t size_ = 4 * page_;
    std::uint8_t* begin_ = nullptr;
};

/// Different data and a different state for every lane.
class Harness {
public:
    Harness() {
        while (inputs_.size() < kernels::max_lanes) inputs_.emplace_back(random_);
    }

    /// Runs `live` lanes, each from the start that `place(room)` picks among 0 to `room`.
    template <class Place>
    void check(const Algorithm& algorithm, const Kernel& kernel, std::size_t blocks,
               std::size_t live, Place place) {
        INFO(blocks << " blocks in " << live << " lanes");
        State scratch{};
        std::vector<State> states(live);
        std::vector<State> expected;
        std::vector<Lane> lanes;
        for (State& state : states) {
            const Bytes input = inputs_[lanes.size()].bytes();
            const std::uint8_t* data = &input[place(input.size() - blocks * algorithm.block_size)];
            state = random_state(random_);
            expected.push_back(absorbed(algorithm, state, data, blocks));
            lanes.push_back({&state, data});
        }
        lanes.resize(kernel.lanes, {&scratch, lanes.front().data});

        kernel.compress(lanes.data(), blocks);

        for (std::size_t lane = 0; lane < live; ++lane) {
            INFO("lane " << lane);
            REQUIRE(states[lane].bytes == expected[lane].bytes);
        }
    }

    /// Runs every kernel, full, on odd and even numbers of blocks.
    template <class Place>
    void check_all(Place place) {
        for_each_supported_kernel([&](const Algorithm& algorithm, const Kernel& kernel) {
            for (const std::size_t blocks : {1, 2, 3, 4, 5, 6, 7, 8, 64, 65}) {
                check(algorithm, kernel, blocks, kernel.lanes, place);
            }
        });
    }

private:
    std::mt19937_64 random_{1};
    std::deque<GuardedNoise> inputs_;
};

std::size_t at_start(std::size_t /*room*/) { return 0; }
std::size_t at_end(std::size_t room) { return room; }

}  // namespace

TEST_CASE("The list starts with the portable kernel, and names tell the lanes") {
    for_each_kernel([](const Algorithm& algorithm, const Kernel& kernel) {
        CHECK(kernels_of(algorithm).front().compress == algorithm.portable);
        CHECK(kernel.lanes <= kernels::max_lanes);
        if (kernel.compress == algorithm.portable) {
            CHECK(kernel.name == "portable");
        } else {
            CHECK(kernel.name.ends_with("-x" + std::to_string(kernel.lanes)));
        }
    });
}

TEST_CASE("Kernels agree with the portable one at any alignment") {
    std::mt19937_64 random(2);
    Harness().check_all([&](std::size_t room) { return random() % room; });

    std::string lacking;
    for_each_kernel([&](const Algorithm& algorithm, const Kernel& kernel) {
        if (kernel.supported()) return;
        lacking.append(" ").append(algorithm.name).append("/").append(kernel.name);
    });
    if (!lacking.empty()) FHASH_SKIP("this CPU cannot run" << lacking);
}

TEST_CASE("Kernels read nothing before the first block") { Harness().check_all(at_start); }

TEST_CASE("Kernels read nothing after the last block") { Harness().check_all(at_end); }

TEST_CASE("Idle lanes that share a state leave the live ones right") {
    Harness harness;
    for_each_supported_kernel([&](const Algorithm& algorithm, const Kernel& kernel) {
        for (std::size_t live = 1; live < kernel.lanes; ++live) {
            harness.check(algorithm, kernel, 3, live, at_end);
        }
    });
}

}  // namespace fhash::test
