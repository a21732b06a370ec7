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
    /// What one add() was given, valid until the next call. Quickest in the order of adding. This
    /// and overwrite() throw a Failure if the temporary file fails.
    std::string_view get(std::uint64_t offset, std::size_t size) const;
    /// Replaces what one add() was given by as many bytes.
    void overwrite(std::uint64_t offset, std::string_view bytes);

    std::uint64_t bytes_spilled() const { return spilled_; }
    bool can_spill() const { return memory_ != SIZE_MAX; }

private:
    void spill();

    std::size_t memory_;
    Fd file_;
    std::uint64_t spilled_ = 0;
    std::string rest_;  // what follows the bytes in the file
    mutable std::string cached_;
    mutable std::uint64_t cached_offset_ = 0;
};

}  // namespace fhash
