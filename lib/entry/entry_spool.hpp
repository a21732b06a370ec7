#pragma once

#include "entry/entry.hpp"

namespace fhash {

/// Holds any number of entries in little memory: beyond `memory`, they go to a temporary file. If
/// none can be written, as in early boot, they stay in memory.
class EntrySpool {
public:
    struct Handle {
        std::uint64_t offset : 40;
        std::uint64_t size : 24;
    };

    explicit EntrySpool(std::size_t memory = 8 * mib) : memory_(memory) {}

    Handle add(const Entry& entry);
    /// Throws a Failure if the temporary file cannot be read.
    Entry get(Handle handle) const;
    std::uint64_t bytes_spilled() const { return spilled_; }

private:
    void spill();

    std::size_t memory_;
    Fd file_;
    std::uint64_t spilled_ = 0;
    std::string rest_;  // what follows the bytes in the file
};

}  // namespace fhash
