// The algorithm table. The default comes first, and a digest that nothing names is taken for the
// first of its length.
#include <deque>
#include <mutex>

#include "hash/algorithm.hpp"
#include "hash/checksums.hpp"
#include "hash/libraries.hpp"
#include "hash/padding.hpp"
#include "hash/parts.hpp"
#include "hash/tree_hash.hpp"
#include "kernels/portable/blake.hpp"
#include "kernels/portable/groestl.hpp"
#include "kernels/portable/jh.hpp"
#include "kernels/portable/keccak.hpp"
#include "kernels/portable/md4.hpp"
#include "kernels/portable/md5.hpp"
#include "kernels/portable/ripemd.hpp"
#include "kernels/portable/sha1.hpp"
#include "kernels/portable/sha2.hpp"
#include "kernels/portable/skein.hpp"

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
    return {.name = name,
            .tag = tag,
            .block_size = block_size,
            .digest_size = Bits / 8,
            .start = start_with<Iv>,
            .portable = compress,
            .pad = pad_with_length<block_size, Order>,
            .output = output_words<Word, Iv.size(), Order>,
            .abc = abc,
            .state_size = sizeof(Iv),
            .resume = input_words<Word, Iv.size(), Order>};
}

template <const auto& Iv, Compress* Kernel>
constexpr Algorithm blake(Text name, Text tag, Text abc) {
    using Word = typename decltype(Iv.chain)::value_type;
    return {name,
            tag,
            16 * sizeof(Word),
            8 * sizeof(Word),
            start_with<Iv>,
            Kernel,
            pad_blake<Word, Kernel>,
            output_words<Word, 8, big>,
            abc};
}

template <std::size_t Bits>
constexpr Algorithm groestl(Text name, Text tag, Text abc) {
    constexpr std::size_t block_size = sizeof(groestl_iv<Bits>);
    constexpr auto compress = Bits == 256 ? groestl256_portable : groestl512_portable;
    constexpr auto output = Bits == 256 ? groestl256_output : groestl512_output;
    return {name,
            tag,
            block_size,
            Bits / 8,
            start_with<groestl_iv<Bits>>,
            compress,
            pad_groestl<block_size>,
            output,
            abc};
}

template <const JhState& Iv, std::size_t Bits>
constexpr Algorithm jh(Text name, Text tag, Text abc) {
    constexpr auto last_words = output_words<std::uint64_t, Bits / 64, big, 16 - Bits / 64>;
    return {name, tag, 64, Bits / 8, start_with<Iv>, jh_portable, pad_jh, last_words, abc};
}

constexpr std::uint8_t as_submitted = 0x01, as_sha3 = 0x06;

template <std::size_t Bits, std::uint8_t Marker>
constexpr Algorithm keccak(Text name, Text tag, Text abc) {
    constexpr std::size_t block_size = keccak_block_size(Bits);
    constexpr auto compress = Bits == 224   ? keccak224_portable
                              : Bits == 256 ? keccak256_portable
                              : Bits == 384 ? keccak384_portable
                                            : keccak512_portable;
    constexpr auto pad = pad_sponge<block_size, Marker>;
    constexpr auto output = output_words<std::uint64_t, (Bits + 63) / 64, little>;
    return {name, tag, block_size, Bits / 8, start_with<keccak_iv>, compress, pad, output, abc};
}

template <const SkeinState& Iv, std::size_t Bits>
constexpr Algorithm skein(Text name, Text tag, Text abc) {
    return {name, tag, 64, Bits / 8, start_with<Iv>, skein512_portable, pad_skein, skein512_output,
            abc};
}

constexpr Algorithm blake3(Text name, Text tag, Text abc) {
    return {.name = name,
            .tag = tag,
            .block_size = 64,
            .digest_size = 32,
            .start = start_with<blake3_first_chunk>,
            .portable = blake3_portable,
            .pad = pad_blake3,
            .output = output_words<std::uint32_t, 8, little>,
            .abc = abc,
            .make_tree = make_blake3_tree};
}

template <std::size_t Bits, auto Start, Compress* Absorb, auto Output>
constexpr Algorithm from_library(Text library, Text name, Text tag, Text abc) {
    Algorithm row{name, tag, 1, Bits / 8, Start, Absorb, pad_nothing, Output, abc};
    row.library = library;
    return row;
}

template <std::size_t Bits>
void start_blake2b_of(State& state) {
    start_blake2b(state, Bits / 8);
}

template <std::size_t Bits>
void output_blake2b_of(const State& state, std::uint8_t* digest) {
    output_blake2b(state, digest, Bits / 8);
}

template <std::size_t Bits>
constexpr Algorithm blake2b(Text name, Text tag, Text abc) {
    return from_library<Bits, start_blake2b_of<Bits>, absorb_blake2b, output_blake2b_of<Bits>>(
        "libsodium", name, tag, abc);
}

constexpr Algorithm broken(Algorithm row) {
    row.broken = true;
    return row;
}

constexpr Algorithm tree_over(Algorithm row, Text name, Text tag,
                              std::unique_ptr<TreeHash> (*make)()) {
    row.name = name;
    row.tag = tag;
    row.make_tree = make;
    row.state_size = 0;
    row.skips_zeros = true;  // its leaves do not depend on their place
    return row;
}

constexpr Algorithm parts_of(Algorithm row, Text name, Text tag, std::uint64_t part_size) {
    row.name = name;
    row.tag = tag;
    row.state_size = 0;
    row.part_size = part_size;
    return row;
}

constexpr Algorithm s3(Algorithm row, Text name, Text tag) {
    row = parts_of(row, name, tag, 8 * mib);
    row.digest_size += part_count_size;
    row.counts_parts = true;
    row.has_any_part_size = name.ends_with(":any");
    return row;
}

constexpr Algorithm md5_row =
    broken(md<md5_iv, little>("md5", "MD5", md5_portable, "900150983cd24fb0"));

constexpr Algorithm sha256_row =
    md<sha256_iv, big>("sha256", "SHA256", sha256_portable, "ba7816bf8f01cfea");

constexpr Algorithm sha1_row =
    broken(md<sha1_iv, big>("sha1", "SHA1", sha1_portable, "a9993e364706816a"));

constexpr Algorithm git_blob_row = [] {
    Algorithm row = sha1_row;
    row.name = "git-sha1";
    row.tag = "GIT-SHA1";
    row.state_size = 0;
    row.header = [](Tail& tail, std::uint64_t size) {
        const std::string text = "blob " + std::to_string(size) + '\0';
        std::ranges::copy(text, tail.begin());
        return text.size();
    };
    return row;
}();

constexpr Algorithm listed[] = {
    sha256_row,
    md<sha224_iv, big, 224>("sha224", "SHA224", sha256_portable, "23097d223405d822"),
    md<sha384_iv, big, 384>("sha384", "SHA384", sha512_portable, "cb00753f45a35e8b"),
    md<sha512_iv, big>("sha512", "SHA512", sha512_portable, "ddaf35a193617aba"),
    md<sha512_256_iv, big, 256>("sha512-256", "SHA512/256", sha512_portable, "53048e2681941ef9"),
    sha1_row,
    md5_row,
    broken(md<md4_iv, little>("md4", "MD4", md4_portable, "a448017aaf21d852")),
    broken(md<md4_iv, little>("ripemd", "RIPEMD", ripemd_portable, "3f14bad4c2f9b0ea")),
    broken(md<md4_iv, little>("ripemd-128", "RIPEMD-128", ripemd128_portable, "c14a12199c66e4ba")),
    md<sha1_iv, little>("ripemd-160", "RMD160", ripemd160_portable, "8eb208f7e05d987a"),
    blake<blake256_iv, blake256_portable>("blake-256", "BLAKE-256", "1833a9fa7cf4086b"),
    blake<blake512_iv, blake512_portable>("blake-512", "BLAKE-512", "14266c7c704a3b58"),
    groestl<256>("groestl-256", "GROESTL-256", "f3c1bb19c0488013"),
    groestl<512>("groestl-512", "GROESTL-512", "70e1c68c60df3b65"),
    jh<jh256_iv, 256>("jh-256", "JH-256", "924bc82f24a76d51"),
    jh<jh512_iv, 512>("jh-512", "JH-512", "a05eab9c641cb901"),
    keccak<256, as_submitted>("keccak-256", "KECCAK-256", "4e03657aea45a94f"),
    keccak<512, as_submitted>("keccak-512", "KECCAK-512", "18587dc2ea106b9a"),
    keccak<256, as_sha3>("sha3-256", "SHA3-256", "3a985da74fe225b2"),
    keccak<512, as_sha3>("sha3-512", "SHA3-512", "b751850b1a57168a"),
    skein<skein512_256_iv, 256>("skein-512-256", "SKEIN-512-256", "0977b339c3c85927"),
    skein<skein512_512_iv, 512>("skein-512-512", "SKEIN-512-512", "8f5dd9ec79815266"),
    tree_over(sha256_row, "fsverity", "FSVERITY", make_fsverity_tree),
    keccak<224, as_sha3>("sha3-224", "SHA3-224", "e642824c3f8cf24a"),
    keccak<384, as_sha3>("sha3-384", "SHA3-384", "ec01498288516fc9"),
    blake3("blake3", "BLAKE3", "6437b3ac38465133"),
    blake2b<512>("blake2b", "BLAKE2b", "ba80a53f981c4d0d"),
    blake2b<256>("blake2b-256", "BLAKE2b-256", "bddd813c63423972"),
    broken(from_library<64, start_xxh64, absorb_xxh64, output_xxh64>("xxHash", "xxh64", "XXH64",
                                                                     "44bc2cf5ad770999")),
    broken(from_library<64, start_xxh3, absorb_xxh3, output_xxh3>("xxHash", "xxh3", "XXH3",
                                                                  "78af5f94892f3950")),
    broken(from_library<128, start_xxh3, absorb_xxh3, output_xxh128>("xxHash", "xxh128", "XXH128",
                                                                     "06b05ab6733a6185")),
    broken(from_library<32, start_crc32, absorb_crc32, output_crc32>("zlib", "crc32", "CRC32",
                                                                     "352441c2")),
    s3(md5_row, "s3etag", "S3ETAG"),
    s3(sha256_row, "s3-sha256", "S3-SHA256"),
    parts_of(sha256_row, "dropbox", "DROPBOX", 4 * mib),
};

constexpr Algorithm unlisted[] = {git_blob_row, s3(md5_row, "s3etag:any", "S3ETAG:ANY"),
                                  s3(sha256_row, "s3-sha256:any", "S3-SHA256:ANY")};

constexpr std::size_t first_blake2b_row = std::size(listed) + std::size(unlisted);
constexpr std::size_t first_spare_row = first_blake2b_row + Digest::max_size;
constexpr std::size_t spare_rows = 16;

static_assert(first_blake2b_row + spare_rows <= AlgorithmList::capacity);

// After those rows comes BLAKE2b in every size. It is one function, so the two known answers above
// stand for all. The spare rows are for the part sizes that users name.
constinit auto table = [] {
    std::array<Algorithm, first_spare_row + spare_rows> rows{};
    std::ranges::copy(unlisted, std::ranges::copy(listed, rows.begin()).out);
    unroll<Digest::max_size>([&](auto i) {
        rows[first_blake2b_row + i] = blake2b<8 * (i + 1)>("blake2b", "BLAKE2b", "");
    });
    return rows;
}();

}  // namespace

std::span<const Algorithm> algorithms() { return std::span(table).first(std::size(listed)); }

const Algorithm& git_blob_id() { return table[std::size(listed)]; }

const Algorithm* with_any_part_size(std::size_t digest_size) {
    for (const Algorithm& row : std::span(table).subspan(std::size(listed), std::size(unlisted))) {
        if (row.has_any_part_size && row.digest_size == digest_size) return &row;
    }
    return nullptr;
}

const Algorithm* with_part_size(const Algorithm& algorithm, std::uint64_t part_size) {
    if (part_size == algorithm.part_size) return &algorithm;
    static std::mutex mutex;
    static std::deque<std::string> names;
    const std::string size =
        part_size % mib == 0 ? std::to_string(part_size / mib) + 'M' : std::to_string(part_size);
    const std::scoped_lock lock(mutex);
    for (Algorithm& row : std::span(table).last(spare_rows)) {
        if (row.part_size == 0) {
            const Text name = names.emplace_back(std::string(algorithm.name) + ':' + size);
            const Text tag = names.emplace_back(std::string(algorithm.tag) + ':' + size);
            row = parts_of(algorithm, name, tag, part_size);
        }
        if (row.part_size == part_size && row.portable == algorithm.portable) return &row;
    }
    return nullptr;
}

const Algorithm& blake2b_of_size(std::size_t digest_size) {
    return *std::find_if(table.begin(), table.end(), [&](const Algorithm& row) {
        return row.portable == absorb_blake2b && row.digest_size == digest_size;
    });
}

}  // namespace fhash
