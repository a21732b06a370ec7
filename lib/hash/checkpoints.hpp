// A chained hash is serial to compute, but not to check. From the states that were noted on the
// way, each piece can run in a lane of its own and must end in the next state. If the first starts
// from the initial value and the last ends in the digest, the serial hash would have given that
// digest too, so the states need no trust. fhash-manifest(5) has the format.
#pragma once

#include <bit>
#include <bitset>

#include "base/units.hpp"
#include "hash/message.hpp"

namespace fhash {

/// How a file is cut. That depends on its size alone.
class Pieces {
public:
    static constexpr std::size_t most = 256;

    explicit Pieces(std::uint64_t size)
        : size_(size),
          interval_(
              size < 4 * shortest ? 0 : std::max(shortest, std::bit_ceil((size - 1) / most + 1))) {}

    /// 0 for a file that is too small to be cut.
    std::uint64_t interval() const { return interval_; }
    std::size_t count() const { return interval_ == 0 ? 1 : (size_ - 1) / interval_ + 1; }
    std::uint64_t begin(std::size_t piece) const { return piece * interval_; }
    std::uint64_t end(std::size_t piece) const {
        return piece + 1 == count() ? size_ : begin(piece + 1);
    }

private:
    // A checkpoint then adds under a fifty-thousandth of the file to its manifest.
    static constexpr std::uint64_t shortest = 4 * mib;

    std::uint64_t size_;
    std::uint64_t interval_;
};

/// One algorithm's states between the pieces of one content.
struct Checkpoints {
    std::uint64_t size = 0;  // of the content
    std::string states;
    /// Of a file that was checked against other checkpoints: the pieces that did not fit those.
    std::bitset<Pieces::most> failed;

    /// What the piece starts from; empty for the first.
    Bytes before(std::size_t piece, const Algorithm& algorithm) const {
        return piece == 0 ? Bytes()
                          : bytes_of(states).subspan((piece - 1) * algorithm.state_size,
                                                     algorithm.state_size);
    }
    /// The piece as a message.
    Stretch stretch(std::size_t piece, const Algorithm& algorithm) const {
        const Pieces pieces(size);
        return {pieces.begin(piece), before(piece, algorithm), piece + 1 == pieces.count()};
    }
};

}  // namespace fhash
