// What the kernel tests share: the walk over all kernels, and the portable kernel's verdict.
#pragma once

#include <algorithm>
#include <span>

#include "hash/kernel_choice.hpp"
#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace fhash::test {

using kernels::Kernel;
using kernels::Lane;
using kernels::State;

/// Calls `check` with every kernel of ours in this build, once, though algorithms may share it.
template <class Check>
void for_each_kernel(Check check) {
    std::vector<kernels::Compress*> seen;
    for (const Algorithm& algorithm : algorithms()) {
        if (!algorithm.library.empty()) continue;  // its state cannot be noise
        if (std::find(seen.begin(), seen.end(), algorithm.portable) != seen.end()) continue;
        seen.push_back(algorithm.portable);
        for (const Kernel& kernel : kernels_of(algorithm)) {
            INFO(algorithm.name << " " << kernel.name);
            check(algorithm, kernel);
        }
    }
}

template <class Check>
void for_each_supported_kernel(Check check) {
    for_each_kernel([&](const Algorithm& algorithm, const Kernel& kernel) {
        if (kernel.supported()) check(algorithm, kernel);
    });
}

/// Noise throughout, so that comparing whole states also shows a write past the chaining value.
inline State random_state(std::mt19937_64& random) {
    State state;
    const auto noise = random_bytes(random, state.bytes.size());
    std::copy(noise.begin(), noise.end(), state.bytes.begin());
    return state;
}

inline State absorbed(const Algorithm& algorithm, const State& before, const std::uint8_t* data,
                      std::size_t blocks) {
    State state = before;
    const Lane lane{&state, data};
    algorithm.portable(&lane, blocks);
    return state;
}

}  // namespace fhash::test
