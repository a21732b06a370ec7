#pragma once

#include "lists/name_finder.hpp"
#include "source/diff_operand.hpp"

namespace fhash {

/// A source or reference of `fhash missing`.
class MissingOperand : public DiffOperand {
public:
    MissingOperand(Executor& executor, const std::string& path, const Algorithm* algorithm);

    struct Found {
        /// Real if the file is there, and else where it would be.
        std::string path;
        Result<FileStatus> status;
    };

    /// Looks for an entry of a manifest or list. A link is followed only if the manifest did so.
    Found find(const Entry& entry);
    /// The path to show the user.
    std::string shown(const Entry& entry) const;

    /// Those by which it is compared with the other side.
    AlgorithmList compared_by;
    /// It is a record that is believed, wherever its paths lead.
    bool is_offline = false;

private:
    const Notify& notify_;
    /// Where a list's paths may start.
    std::deque<std::pair<std::string, NameFinder>> starts_;
    Resolver resolver_;
    bool has_hinted_ = false;
};

/// Picks an algorithm for each pair of a source and a reference, so that each file is read once.
/// Throws if a pair shares none that is long enough to tell files apart.
void choose_algorithms(std::deque<MissingOperand>& sources, std::deque<MissingOperand>& references,
                       const Algorithm* for_folders, const Notify& notify);

}  // namespace fhash
