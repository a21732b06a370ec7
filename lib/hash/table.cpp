// The algorithm table. The default comes first.
#include "hash/algorithm.hpp"
#include "hash/padding.hpp"
#include "kernels/portable/md5.hpp"
#include "kernels/portable/sha1.hpp"
#include "kernels/portable/sha2.hpp"

namespace fhash {
namespace {

using namespace kernels;
using Text = std::string_view;
constexpr auto big = std::endian::big;
constexpr auto little = std::endian::little;

/// MD4 and its descendants: a block is 16 words, and the digest is the chaining value's beginning.
template <const auto& Iv, std::endian Order, std::size_t Bits = 8 * sizeof(Iv)>
constexpr Algorithm md(Text name, Text tag, Compress* compress, Text abc) {
    using Word = std::remove_cvref_t<decltype(Iv[0])>;
    constexpr std::size_t block_size = 16 * sizeof(Word);
    return {name,
            tag,
            block_size,
            Bits / 8,
            start_with<Iv>,
            compress,
            pad_with_length<block_size, Order>,
            output_words<Word, Iv.size(), Order>,
            abc};
}

constexpr Algorithm broken(Algorithm row) {
    row.broken = true;
    return row;
}

constexpr Algorithm merkle_tree_over(Algorithm row, Text name, Text tag) {
    row.name = name;
    row.tag = tag;
    row.merkle = true;
    return row;
}

constexpr Algorithm sha256_row =
    md<sha256_iv, big>("sha256", "SHA256", sha256_portable, "ba7816bf8f01cfea");

constexpr Algorithm table[] = {
    sha256_row,
    md<sha224_iv, big, 224>("sha224", "SHA224", sha256_portable, "23097d223405d822"),
    md<sha384_iv, big, 384>("sha384", "SHA384", sha512_portable, "cb00753f45a35e8b"),
    md<sha512_iv, big>("sha512", "SHA512", sha512_portable, "ddaf35a193617aba"),
    md<sha512_256_iv, big, 256>("sha512-256", "SHA512/256", sha512_portable, "53048e2681941ef9"),
    broken(md<sha1_iv, big>("sha1", "SHA1", sha1_portable, "a9993e364706816a")),
    broken(md<md5_iv, little>("md5", "MD5", md5_portable, "900150983cd24fb0")),
    merkle_tree_over(sha256_row, "fsverity", "FSVERITY"),
};

}  // namespace

std::span<const Algorithm> algorithms() { return table; }

}  // namespace fhash
