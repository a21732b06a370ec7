#pragma once

#include "entry/entry.hpp"
#include "fs/interrupts.hpp"
#include "parity/assemble.hpp"

namespace fhash::repair {

/// The file in which a content is being put together. It is removed unless it is swapped in. Any
/// failure throws.
class Candidate {
public:
    /// Whatever a killed run has left at `location` is replaced. With `keeps_holes`, zeros that are
    /// written first take no room.
    Candidate(Location location, std::uint64_t size, bool keeps_holes);

    /// Where a file's candidate lies.
    static Location beside(const Location& file);

    const Location& location() const { return location_; }
    int fd() const { return file_.get(); }
    std::uint64_t size() const { return size_; }

    void write(std::uint64_t offset, Bytes bytes);
    void read(std::uint64_t offset, std::span<std::uint8_t> into) const;
    /// Reads it back, and syncs it. Only this permits a change.
    bool proves_to_be(const Checksums& recorded, ReadContext& context);

    /// Its name now belongs to another file, or to none.
    void release_name() { name_->keep(); }

private:
    void check(const std::optional<Error>& error) const;

    Location location_;
    std::uint64_t size_;
    bool keeps_holes_;
    std::uint64_t written_ = 0;
    Fd file_;
    std::unique_ptr<TemporaryName> name_;
};

using parity::Versions;

/// How much is worked on at once.
inline constexpr std::size_t chunk_size = 256 * kib;

}  // namespace fhash::repair
