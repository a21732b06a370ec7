// The RIPE consortium's RIPEMD, and Dobbertin, Bosselaers and Preneel's RIPEMD-128 and RIPEMD-160.
// The first two start from MD4's initial value, and the third from SHA-1's.
#pragma once

#include "kernels/kernel.hpp"

namespace fhash::kernels {

Compress ripemd_portable;
Compress ripemd128_portable;
Compress ripemd160_portable;

}  // namespace fhash::kernels
