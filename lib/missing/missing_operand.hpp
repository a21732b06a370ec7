#pragma once

#include "missing/source_places.hpp"
#include "source/diff_operand.hpp"

namespace fhash {

/// A source or reference of `fhash missing`.
class MissingOperand : public DiffOperand {
public:
    MissingOperand(Executor& executor, const std::string& path, const Algorithm* algorithm);

    /// The absolute path that a file of it has, or would have; "" if that cannot be told.
    std::string place_of(const Entry& entry);
    /// The parts of a file's path that might have stayed, had the record been copied elsewhere or
    /// had its disk been mounted elsewhere. None if the record says where the file is.
    std::vector<std::string> unanchored_names(const Entry& entry, bool may_be_remounted) const;
    /// Whether it is a manifest that says where its folders are, and one of them holds anything.
    bool has_occupied_folder() const;
    bool follows_links() const;
    /// The path to show the user.
    std::string shown(const Entry& entry) const;

    /// Those by which it is compared with the other side.
    AlgorithmList compared_by;
    /// The user says that it is a record of another disk, wherever its paths lead.
    bool is_offline = false;

private:
    std::deque<FolderOfNames> starts_;  // where a list's paths may start
};

/// Picks an algorithm for each pair of a source and a reference, so that each file is read once.
/// Throws if a pair shares none that is long enough to tell files apart.
void choose_algorithms(std::deque<MissingOperand>& sources, std::deque<MissingOperand>& references,
                       const Algorithm* for_folders, const Notify& notify);

}  // namespace fhash
