#include "tests/kernels/harness.hpp"

namespace fhash::test {

extern "C" {
unsigned registers_changed_by(const Lane* lanes, std::size_t blocks, kernels::Compress* kernel);
kernels::Compress clobber_two_registers;
}

TEST_CASE("Kernels preserve the callee-saved registers") {
    REQUIRE(registers_changed_by(nullptr, 1, clobber_two_registers) == 2);

    constexpr std::size_t most_blocks = 3;
    const std::vector<std::uint8_t> data(most_blocks * max_block_size);
    State state{};
    for_each_supported_kernel([&](const Algorithm& /*algorithm*/, const Kernel& kernel) {
        const std::vector<Lane> lanes(kernel.lanes, {&state, data.data()});
        for (std::size_t blocks = 1; blocks <= most_blocks; ++blocks) {
            CHECK(registers_changed_by(lanes.data(), blocks, kernel.compress) == 0);
        }
    });
}

}  // namespace fhash::test
