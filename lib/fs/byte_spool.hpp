#pragma once

#include <string>

#include "fs/fd.hpp"

namespace fhash {

/// Holds any number of strings in little memory: beyond `memory`, they go to a temporary file. If
/// none can be written, as in early boot, they stay in memory.
class ByteSpool {
public:
    explicit ByteSpool(std::size_t memory) : memory_(memory) {}

    /// Returns their offset.
    std::uint64_t add(std::string_view bytes);
    /// What one add() was given. Throws a Failure if the temporary file cannot be read.
    std::string get(std::uint64_t offset, std::size_t size) const;

    std::uint64_t bytes_spilled() const { return spilled_; }
    bool can_spill() const { return memory_ != SIZE_MAX; }

private:
    void spill();

    std::size_t memory_;
    Fd file_;
    std::uint64_t spilled_ = 0;
    std::string rest_;  // what follows the bytes in the file
};

}  // namespace fhash
