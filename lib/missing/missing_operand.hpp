#pragma once

#include "source/operand.hpp"
#include "walk/fingerprint.hpp"

namespace fhash {

/// A source or reference of `fhash missing`.
struct MissingOperand {
    struct Found {
        /// Real if the file is there, and else where it would be.
        std::string path;
        Result<FileStatus> status;
    };

    /// Looks for an entry of a manifest or list. A link is followed only if the manifest did so.
    Found find(const Entry& entry);
    /// A source's include all that would go with it.
    std::unique_ptr<EntrySource> entries(const WalkOptions& walk) const;
    /// Whether a manifest or MHL has left out more than the user asks to leave out now.
    bool is_partial(const WalkOptions& asked) const;
    /// The path to show the user.
    std::string shown(const Entry& entry) const;

    Operand* operator->() const { return operand.get(); }

    std::unique_ptr<Operand> operand;
    bool is_source = false;
    /// It is a record that is believed, wherever its paths lead.
    bool is_offline = false;
    /// Those by which it is compared with the other side.
    AlgorithmList compared_by;
    /// Of a source: its files as they were read.
    Fingerprint fingerprint;
    Resolver resolver;
};

/// Picks an algorithm for each pair of a source and a reference, so that each file is read once.
/// Throws if a pair shares none that is long enough to tell files apart.
void choose_algorithms(std::deque<MissingOperand>& sources, std::deque<MissingOperand>& references,
                       const Algorithm* for_folders, const Notify& notify);

}  // namespace fhash
