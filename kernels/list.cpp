// The one list of kernels.
#include "kernels/kernel.hpp"
#include "kernels/portable/blake3.hpp"
#include "kernels/portable/md5.hpp"
#include "kernels/portable/sha1.hpp"
#include "kernels/portable/sha2.hpp"

namespace fhash::kernels {

#if defined(FHASH_ASM) && defined(__x86_64__)

extern "C" {
Compress fhash_sha256_ssse3_x1, fhash_sha256_avx2_x1;
Compress fhash_sha256_sse2_x4, fhash_sha256_avx_x4, fhash_sha256_avx2_x8, fhash_sha256_avx512_x16;
Compress fhash_sha256_shani_x1, fhash_sha256_shani_x2, fhash_sha256_shani_x3, fhash_sha256_shani_x4;
Compress fhash_sha512_ssse3_x1, fhash_sha512_avx2_x1;
Compress fhash_sha512_sse2_x2, fhash_sha512_avx_x2, fhash_sha512_avx2_x4, fhash_sha512_avx512_x8;
Compress fhash_sha1_ssse3_x1, fhash_sha1_shani_x1, fhash_sha1_shani_x2;
Compress fhash_sha1_sse2_x4, fhash_sha1_avx_x4, fhash_sha1_avx2_x8, fhash_sha1_avx512_x16;
Compress fhash_md5_sse2_x4, fhash_md5_avx_x4, fhash_md5_avx2_x8, fhash_md5_avx512_x16;
Compress fhash_md5_sse2_x8, fhash_md5_avx_x8, fhash_md5_avx2_x16, fhash_md5_avx512_x32;
Compress fhash_blake3_sse2_x4, fhash_blake3_avx_x4, fhash_blake3_avx2_x8, fhash_blake3_avx512_x16;
}

#elif defined(FHASH_ASM) && defined(__aarch64__)

extern "C" {
Compress fhash_sha256_neon_x4;
Compress fhash_sha256_sha2_x1, fhash_sha256_sha2_x2, fhash_sha256_sha2_x3, fhash_sha256_sha2_x4;
Compress fhash_sha512_sha512_x1, fhash_sha512_sha512_x2;
Compress fhash_sha1_neon_x4, fhash_sha1_sha1_x1, fhash_sha1_sha1_x2;
Compress fhash_md5_neon_x4, fhash_md5_neon_x8, fhash_md5_neon_x16, fhash_md5_neon_x24;
Compress fhash_blake3_neon_x4, fhash_blake3_neon_x8;
}

#endif

namespace {

using namespace feature;

struct Row {
    Compress* portable;
    Kernel kernel;
};

// A portable kernel needs a row only if its algorithm has other kernels to rank it against.
constexpr Row rows[] = {
    {sha256_portable, {"portable", 1, 0, sha256_portable, 800}},
    {sha512_portable, {"portable", 1, 0, sha512_portable, 1020}},
    {sha1_portable, {"portable", 1, 0, sha1_portable, 340}},
    {md5_portable, {"portable", 1, 0, md5_portable, 300}},
    {blake3_portable, {"portable", 1, 0, blake3_portable, 330}},
#if defined(FHASH_ASM) && defined(__x86_64__)
    {sha256_portable, {"ssse3-x1", 1, ssse3, fhash_sha256_ssse3_x1, 620}},
    {sha256_portable, {"avx2-x1", 1, avx2 | bmi, fhash_sha256_avx2_x1, 480}},
    {sha256_portable, {"sse2-x4", 4, sse2, fhash_sha256_sse2_x4, 1300}},
    {sha256_portable, {"avx-x4", 4, avx, fhash_sha256_avx_x4, 1100}},
    {sha256_portable, {"avx2-x8", 8, avx2, fhash_sha256_avx2_x8, 1130}},
    {sha256_portable, {"avx512-x16", 16, avx512, fhash_sha256_avx512_x16, 1060}},
    {sha256_portable, {"shani-x1", 1, shani | ssse3, fhash_sha256_shani_x1, 132}},
    {sha256_portable, {"shani-x2", 2, shani | ssse3, fhash_sha256_shani_x2, 145}},
    {sha256_portable, {"shani-x3", 3, shani | ssse3, fhash_sha256_shani_x3, 200}},
    {sha256_portable, {"shani-x4", 4, shani | ssse3, fhash_sha256_shani_x4, 260}},

    {sha512_portable, {"ssse3-x1", 1, ssse3, fhash_sha512_ssse3_x1, 880}},
    {sha512_portable, {"avx2-x1", 1, avx2 | bmi, fhash_sha512_avx2_x1, 640}},
    {sha512_portable, {"sse2-x2", 2, sse2, fhash_sha512_sse2_x2, 1650}},
    {sha512_portable, {"avx-x2", 2, avx, fhash_sha512_avx_x2, 1350}},
    {sha512_portable, {"avx2-x4", 4, avx2, fhash_sha512_avx2_x4, 1390}},
    {sha512_portable, {"avx512-x8", 8, avx512, fhash_sha512_avx512_x8, 1160}},

    {sha1_portable, {"ssse3-x1", 1, ssse3, fhash_sha1_ssse3_x1, 270}},
    {sha1_portable, {"sse2-x4", 4, sse2, fhash_sha1_sse2_x4, 560}},
    {sha1_portable, {"avx-x4", 4, avx, fhash_sha1_avx_x4, 470}},
    {sha1_portable, {"avx2-x8", 8, avx2, fhash_sha1_avx2_x8, 500}},
    {sha1_portable, {"avx512-x16", 16, avx512, fhash_sha1_avx512_x16, 430}},
    {sha1_portable, {"shani-x1", 1, shani | ssse3, fhash_sha1_shani_x1, 125}},
    {sha1_portable, {"shani-x2", 2, shani | ssse3, fhash_sha1_shani_x2, 235}},

    {md5_portable, {"sse2-x4", 4, sse2, fhash_md5_sse2_x4, 390}},
    {md5_portable, {"sse2-x8", 8, sse2, fhash_md5_sse2_x8, 520}},
    {md5_portable, {"avx-x4", 4, avx, fhash_md5_avx_x4, 370}},
    {md5_portable, {"avx-x8", 8, avx, fhash_md5_avx_x8, 460}},
    {md5_portable, {"avx2-x8", 8, avx2, fhash_md5_avx2_x8, 380}},
    {md5_portable, {"avx2-x16", 16, avx2, fhash_md5_avx2_x16, 510}},
    {md5_portable, {"avx512-x16", 16, avx512, fhash_md5_avx512_x16, 330}},
    {md5_portable, {"avx512-x32", 32, avx512, fhash_md5_avx512_x32, 490}},

    {blake3_portable, {"sse2-x4", 4, sse2, fhash_blake3_sse2_x4, 560}},
    {blake3_portable, {"avx-x4", 4, avx, fhash_blake3_avx_x4, 400}},
    {blake3_portable, {"avx2-x8", 8, avx2, fhash_blake3_avx2_x8, 410}},
    {blake3_portable, {"avx512-x16", 16, avx512, fhash_blake3_avx512_x16, 540}},
#elif defined(FHASH_ASM) && defined(__aarch64__)
    // The cycles are scripts/model-arm's for Neoverse N1, and for V1 where N1 lacks the feature.
    {sha256_portable, {"neon-x4", 4, neon, fhash_sha256_neon_x4, 1358}},
    {sha256_portable, {"sha2-x1", 1, sha2, fhash_sha256_sha2_x1, 84}},
    {sha256_portable, {"sha2-x2", 2, sha2, fhash_sha256_sha2_x2, 118}},
    {sha256_portable, {"sha2-x3", 3, sha2, fhash_sha256_sha2_x3, 177}},
    {sha256_portable, {"sha2-x4", 4, sha2, fhash_sha256_sha2_x4, 240}},

    {sha512_portable, {"sha512-x1", 1, sha512, fhash_sha512_sha512_x1, 201}},
    {sha512_portable, {"sha512-x2", 2, sha512, fhash_sha512_sha512_x2, 307}},

    {sha1_portable, {"neon-x4", 4, neon, fhash_sha1_neon_x4, 594}},
    {sha1_portable, {"sha1-x1", 1, sha1, fhash_sha1_sha1_x1, 84}},
    {sha1_portable, {"sha1-x2", 2, sha1, fhash_sha1_sha1_x2, 148}},

    {md5_portable, {"neon-x4", 4, neon, fhash_md5_neon_x4, 695}},
    {md5_portable, {"neon-x8", 8, neon, fhash_md5_neon_x8, 739}},
    {md5_portable, {"neon-x16", 16, neon, fhash_md5_neon_x16, 1168}},
    {md5_portable, {"neon-x24", 24, neon, fhash_md5_neon_x24, 1755}},

    {blake3_portable, {"neon-x4", 4, neon, fhash_blake3_neon_x4, 531}},
    {blake3_portable, {"neon-x8", 8, neon, fhash_blake3_neon_x8, 1182}},
#endif
};

}  // namespace

std::vector<Kernel> kernels_for(Compress* portable) {
    std::vector<Kernel> kernels;
    for (const Row& row : rows) {
        if (row.portable == portable) kernels.push_back(row.kernel);
    }
    constexpr unsigned any_cost = 1000;
    if (kernels.empty()) kernels.push_back({"portable", 1, 0, portable, any_cost});
    return kernels;
}

}  // namespace fhash::kernels
