#include "parity/reed_solomon.hpp"

#ifdef FHASH_ISAL
#include <isa-l/crc.h>
#include <isa-l/erasure_code.h>
#endif

#include "base/error.hpp"

namespace fhash::parity {

void expect_support() {
    if (!is_supported())
        throw Failure("this fhash was built without ISA-L, so it cannot make or use parity");
}

#ifdef FHASH_ISAL

namespace {

constexpr std::size_t table_size = 32;  // for each coefficient

int as_int(std::size_t count) { return static_cast<int>(count); }

/// Lives across a call to ISA-L, which leaves the upper halves of the vector registers in use.
/// That slows SSE code down, and the SHA instructions are such code.
struct CleanVectorState {
    ~CleanVectorState() {
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx")) asm volatile("vzeroupper" ::: "memory");
#endif
    }
};

}  // namespace

bool is_supported() { return true; }

std::uint32_t crc32(Bytes bytes, std::uint32_t earlier) {
    const CleanVectorState afterwards;
    return crc32_gzip_refl(earlier, bytes.data(), bytes.size());
}

ReedSolomon::ReedSolomon(std::size_t stripes, std::size_t rows)
    : stripes_(stripes),
      matrix_(rows * stripes),
      tables_(table_size * matrix_.size()),
      targets_(rows) {
    for (std::size_t i = 0; i < matrix_.size(); ++i)
        matrix_[i] = gf_inv(static_cast<std::uint8_t>((stripes + i / stripes) ^ (i % stripes)));
    ec_init_tables(as_int(stripes), as_int(rows), matrix_.data(), tables_.data());
}

void ReedSolomon::add(std::size_t stripe, Bytes piece, std::uint8_t* first_row,
                      std::size_t row_size) {
    for (std::size_t row = 0; row < targets_.size(); ++row)
        targets_[row] = first_row + row * row_size;
    const CleanVectorState afterwards;
    ec_encode_data_update(
        as_int(piece.size()), as_int(stripes_), as_int(targets_.size()), as_int(stripe),
        tables_.data(),
        const_cast<std::uint8_t*>(piece.data()),  // NOLINT(*-const-cast): it only reads
        targets_.data());
}

void ReedSolomon::solve(std::span<const std::size_t> lost, std::span<const std::size_t> rows,
                        std::vector<std::uint8_t*> rests, std::size_t size,
                        std::uint8_t* out) const {
    const std::size_t count = lost.size();
    std::vector<std::uint8_t> square;
    std::vector<std::uint8_t*> outputs;
    for (std::size_t i = 0; i < count; ++i) {
        for (const std::size_t stripe : lost)
            square.push_back(matrix_[rows[i] * stripes_ + stripe]);
        outputs.push_back(out + i * size);
    }
    std::vector<std::uint8_t> inverse(square.size());
    std::vector<std::uint8_t> tables(table_size * square.size());
    gf_invert_matrix(square.data(), inverse.data(),
                     as_int(count));  // every square of a Cauchy matrix has one
    ec_init_tables(as_int(count), as_int(count), inverse.data(), tables.data());
    const CleanVectorState afterwards;
    ec_encode_data(as_int(size), as_int(count), as_int(count), tables.data(), rests.data(),
                   outputs.data());
}

#else

bool is_supported() { return false; }

std::uint32_t crc32(Bytes /*bytes*/, std::uint32_t earlier) {
    expect_support();
    return earlier;
}

ReedSolomon::ReedSolomon(std::size_t stripes, std::size_t /*rows*/) : stripes_(stripes) {
    expect_support();
}

void ReedSolomon::add(std::size_t, Bytes, std::uint8_t*, std::size_t) {}

void ReedSolomon::solve(std::span<const std::size_t>, std::span<const std::size_t>,
                        std::vector<std::uint8_t*>, std::size_t, std::uint8_t*) const {}

#endif

}  // namespace fhash::parity
