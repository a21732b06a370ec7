#pragma once

#include <functional>

#include "hash/scheduler.hpp"

namespace fhash {

/// One message at a time on this thread, for what is too little to need a pipeline.
class SerialHasher {
public:
    /// The algorithm is no tree.
    explicit SerialHasher(const Algorithm& algorithm) : choice_(algorithm) {}

    const Algorithm& algorithm() const { return choice_.algorithm(); }
    Digest of(Bytes bytes);
    /// Of the pieces up to the first empty one. `next_piece` may throw.
    Digest of_pieces(const std::function<Bytes()>& next_piece);

private:
    KernelChoice choice_;
};

}  // namespace fhash
