#pragma once

#include "missing/missing_operand.hpp"
#include "missing/source_places.hpp"

namespace fhash {

/// What the files of one reference of `fhash missing` are worth as copies.
class ReferenceCheck {
public:
    enum class Worth {
        nothing,
        /// Only the record says that it exists.
        claim,
        copy,
    };

    ReferenceCheck(MissingOperand& reference, SourcePlaces& sources);

    /// For each entry, before anything is read. A `wanted` one becomes a file to read, or nothing,
    /// if something else is at its path, or if the record may be of a source itself, as that was
    /// once mounted or named.
    void prepare(Entry& entry, bool wanted);
    /// For a wanted entry, with its status if it was read.
    Worth worth_of(const Entry& entry, const std::optional<FileStatus>& read);

    // These are for when all entries have been seen.
    /// Why its claims do not count, or "".
    std::string doubt() const;
    void warn(const Notify& notify) const;

private:
    bool is_own(const std::string& place, const Result<FileStatus>& status);
    bool may_be_of_source(const Entry& entry);

    MissingOperand& reference_;
    SourcePlaces& sources_;
    bool is_in_source_ = false;
    bool is_on_their_disk_ = false;

    std::uint64_t own_files_ = 0;
    std::uint64_t unconfirmed_ = 0;  // wanted files that are absent, or not as recorded
    bool may_be_of_source_ = false;
    bool is_here_;
    bool shares_device_ = false;
};

}  // namespace fhash
