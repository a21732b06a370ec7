// The algorithm table. The default comes first.
#include "hash/algorithm.hpp"
#include "hash/padding.hpp"
#include "kernels/portable/sha2.hpp"

namespace fhash {
namespace {

using namespace kernels;
constexpr auto big = std::endian::big;

constexpr Algorithm sha256_row{"sha256",
                               "SHA256",
                               64,
                               32,
                               start_with<sha256_iv>,
                               sha256_portable,
                               pad_with_length<64, big>,
                               output_words<std::uint32_t, 8, big>,
                               "ba7816bf8f01cfea"};

constexpr Algorithm merkle_tree_over(Algorithm row, std::string_view name, std::string_view tag) {
    row.name = name;
    row.tag = tag;
    row.merkle = true;
    return row;
}

constexpr Algorithm table[] = {
    sha256_row,
    {"sha512", "SHA512", 128, 64, start_with<sha512_iv>, sha512_portable, pad_with_length<128, big>,
     output_words<std::uint64_t, 8, big>, "ddaf35a193617aba"},
    merkle_tree_over(sha256_row, "fsverity", "FSVERITY"),
};

}  // namespace

std::span<const Algorithm> algorithms() { return table; }

}  // namespace fhash
