// MD5 (RFC 1321).
#pragma once

#include "kernels/portable/md4.hpp"

namespace fhash::kernels {

Compress md5_portable;

inline constexpr auto md5_iv = md4_iv;

}  // namespace fhash::kernels
