#pragma once

#include "entry/entry.hpp"
#include "fs/byte_spool.hpp"

namespace fhash {

/// Holds any number of entries in little memory.
class EntrySpool {
public:
    struct Handle {
        std::uint64_t offset : 40;
        std::uint64_t size : 24;
    };

    explicit EntrySpool(std::size_t memory = 8 * mib) : bytes_(memory) {}

    Handle add(const Entry& entry);
    /// Throws a Failure if the temporary file cannot be read.
    Entry get(Handle handle) const;
    std::uint64_t bytes_spilled() const { return bytes_.bytes_spilled(); }

private:
    ByteSpool bytes_;
    std::string packed_;
};

}  // namespace fhash
