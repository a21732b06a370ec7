// All that parity takes from ISA-L.
#pragma once

#include <vector>

#include "base/bytes.hpp"

namespace fhash::parity {

/// False in a build without ISA-L. Nothing else here may then be used.
bool is_supported();
/// Throws a Failure that says so.
void expect_support();

/// CRC-32, as in gzip. It goes on from `earlier`.
std::uint32_t crc32(Bytes bytes, std::uint32_t earlier = 0);

/// A Cauchy code over GF(256): any `rows` of the `stripes + rows` pieces may be lost.
class ReedSolomon {
public:
    ReedSolomon(std::size_t stripes, std::size_t rows);

    /// Adds what `piece`, of that stripe, gives to each row. The rows lie `row_size` apart.
    void add(std::size_t stripe, Bytes piece, std::uint8_t* first_row, std::size_t row_size);
    /// `rests[i]` is row `rows[i]` with all but the `lost` stripes added again, which takes them
    /// out. Writes the lost ones, of `size` bytes, one after the other.
    void solve(std::span<const std::size_t> lost, std::span<const std::size_t> rows,
               std::vector<std::uint8_t*> rests, std::size_t size, std::uint8_t* out) const;

private:
    std::size_t stripes_;
    std::vector<std::uint8_t> matrix_;
    std::vector<std::uint8_t> tables_;
    std::vector<std::uint8_t*> targets_;  // one for each row
};

}  // namespace fhash::parity
