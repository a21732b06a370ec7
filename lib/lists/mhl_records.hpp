#pragma once

#include <map>

#include "lists/mhl_history.hpp"
#include "lists/sorted_list.hpp"

namespace fhash {

/// Collects the records of one manifest after another, oldest first, and makes one of all those
/// that are about the same file. Only renames are held in memory.
class MhlRecords {
public:
    void begin_manifest(std::string name) { manifests_.push_back(std::move(name)); }
    /// The manifests so far.
    std::size_t age() const { return manifests_.size(); }
    void add(const MhlRecord& record);
    /// The name that later manifests have given to what had this one at that age.
    std::string current_name(std::string path, std::size_t age) const;

    /// Sets the files and algorithms of `history`, less those that it ignores. A file without a
    /// usable digest is reported as an error.
    void finish(MhlHistory& history, MhlView view, const Notify& notify);

private:
    std::vector<std::string> manifests_;
    /// By the old name and the age of the manifest that has the new one.
    std::map<std::pair<std::string, std::size_t>, std::string> renames_;
    Scratch scratch_{8 * mib};
    Spool<std::string> records_{scratch_};
};

}  // namespace fhash
