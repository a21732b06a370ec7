#pragma once

#include <memory>
#include <string>

#include "fs/spool.hpp"

namespace fhash {

/// A Spool of strings, which go to a temporary file beyond `memory`. Any call throws a Failure if
/// that file fails.
class ByteSpool {
public:
    explicit ByteSpool(std::size_t memory);

    /// Returns their offset.
    std::uint64_t add(std::string_view bytes);
    /// What one add() was given, valid until the next call. Quickest in the order of adding.
    std::string_view get(std::uint64_t offset, std::size_t size) const;
    /// Replaces what one add() was given by as many bytes.
    void overwrite(std::uint64_t offset, std::string_view bytes);

    std::uint64_t bytes_spilled() const { return scratch_->bytes_written(); }

private:
    std::unique_ptr<Scratch> scratch_;
    Spool<char> bytes_;
    mutable std::vector<char> cached_;
    mutable std::uint64_t cached_offset_ = 0;
};

}  // namespace fhash
