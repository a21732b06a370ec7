// The one list of kernels.
#include "kernels/kernel.hpp"

namespace fhash::kernels {

std::vector<Kernel> kernels_for(Compress* portable) {
    // Dearer than any assembly, so that it is chosen only where nothing else runs.
    constexpr unsigned portable_cycles = 10'000;
    return {{"portable", 1, 0, portable, portable_cycles}};
}

}  // namespace fhash::kernels
