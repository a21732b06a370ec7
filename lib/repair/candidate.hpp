#pragma once

#include <set>

#include "entry/create.hpp"
#include "fs/interrupts.hpp"
#include "parity/assemble.hpp"
#include "pipeline/executor.hpp"

namespace fhash::repair {

/// The file in which a content is being put together. It is removed unless it is swapped in. Any
/// failure throws.
class Candidate {
public:
    /// Whatever a killed run has left at `location` is replaced. With `keeps_holes`, zeros that are
    /// written first take no room. `flags` are those of chattr(1).
    Candidate(Location location, std::uint64_t size, bool keeps_holes, std::uint32_t flags = 0);

    /// The one that an earlier run has finished but not swapped in, if it is just what is wanted.
    static std::optional<Candidate> left_at(const Location& location, const Checksums& recorded,
                                            const Metadata& metadata, Executor& executor);

    /// Where a file's candidate lies.
    static std::string name_for(std::string_view name);
    static Location beside(const Location& file) { return temporary_beside(file, "repair"); }

    const Location& location() const { return location_; }
    int fd() const { return file_.get(); }
    std::uint64_t size() const { return size_; }

    void write(std::uint64_t offset, Bytes bytes);
    void read(std::uint64_t offset, std::span<std::uint8_t> into) const;
    /// Reads it back, and syncs it. Only this permits a change.
    bool proves_to_be(const Checksums& recorded, Executor& executor);

    /// Gives it the metadata, syncs it and closes it.
    void finish(const Metadata& metadata);
    /// After finish(), for a name beside it that must be free.
    void publish_as(const Location& name);
    /// It is to stay, or its name now belongs to another file or to none.
    void release_name() {
        if (name_) name_->keep();
    }

private:
    Candidate(Location location, std::uint64_t size, Fd file)
        : location_(std::move(location)), size_(size), file_(std::move(file)) {}
    void check(const std::optional<Error>& error) const;

    Location location_;
    std::uint64_t size_;
    bool keeps_holes_ = false;
    std::uint64_t written_ = 0;
    Fd file_;
    std::unique_ptr<TemporaryName> name_;
};

/// Of these temporary files, removes each that a killed repair has left beside a file that is
/// there.
void remove_leftovers(const std::set<std::string>& paths, const Notify& notify);

using parity::Versions;

/// How much is worked on at once.
inline constexpr std::size_t chunk_size = 256 * kib;

}  // namespace fhash::repair
