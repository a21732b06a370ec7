#pragma once

#include "baseline/folder.hpp"
#include "repair/file_repair.hpp"

namespace fhash::repair {

/// Where the versions that a repair replaces are kept. The baseline's is made only for the first.
class DamagedFolder {
public:
    /// Throws if it lies in a copy.
    explicit DamagedFolder(const RepairRequest& request);
    DamagedFolder(const DamagedFolder&) = delete;
    ~DamagedFolder();

    const std::string& path() const { return path_; }
    /// It need not exist yet.
    bool lies_in(const std::string& folder) const;
    /// As repair_file(), keeping the replaced version under the relative path `name`.
    Damage repair(Executor& executor, FileRepair job, const std::string& name, bool dry_run);

private:
    BaselineFolder baseline_folder_;
    bool is_default_;
    std::string path_;
    bool is_created_ = false;
};

}  // namespace fhash::repair
