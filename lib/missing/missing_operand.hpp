#pragma once

#include "source/operand.hpp"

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
    /// The path to show the user.
    std::string shown(const Entry& entry) const;

    Operand* operator->() const { return operand.get(); }

    std::unique_ptr<Operand> operand;
    /// It is a record that is believed, wherever its paths lead.
    bool is_offline = false;
    /// Those by which it is compared with the other side.
    AlgorithmList compared_by;
    Resolver resolver;
};

/// Picks an algorithm for each pair of a source and a reference, so that each file is read once.
/// Throws if a pair shares none that is long enough to tell files apart.
void choose_algorithms(std::deque<MissingOperand>& sources, std::deque<MissingOperand>& references,
                       const Algorithm* for_folders, const Notify& notify);

}  // namespace fhash
