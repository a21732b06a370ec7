#include "repair/damaged_folder.hpp"

#include <unistd.h>

#include "base/path.hpp"

namespace fhash::repair {

DamagedFolder::DamagedFolder(const RepairRequest& request)
    : baseline_folder_(request.manifest),
      is_default_(request.damaged_to.empty()),
      path_(is_default_ ? baseline_folder_[BaselineFolder::Part::damaged]
                        : normal_path(request.damaged_to)) {
    for (const std::string& copy : request.from) {
        if (!is_default_ && lies_in(copy))
            throw Failure("--damaged-to " + request.damaged_to + " is inside the copy " + copy +
                          ", which is never written");
    }
}

DamagedFolder::~DamagedFolder() {
    if (is_created_ && rmdir(path_.c_str()) == 0) baseline_folder_.remove_if_empty();
}

bool DamagedFolder::lies_in(const std::string& folder) const {
    std::string path = path_;
    while (!real_path(path) && parent_path(path) != path) path = std::string(parent_path(path));
    const auto real = real_path(path);
    const auto real_folder = real_path(folder);
    return real && real_folder && is_within(*real, *real_folder);
}

Damage DamagedFolder::repair(Executor& executor, FileRepair job, const std::string& name,
                             bool dry_run) {
    job.keep_as = join_path(path_, name);
    if (is_default_ && !is_created_ && !dry_run && job.found != nullptr) {
        job.approve = [this, approve = job.approve](const std::string& rebuilt) {
            if (approve) approve(rebuilt);
            baseline_folder_.create(BaselineFolder::Part::damaged);
            is_created_ = true;
        };
    }
    return repair_file(executor, std::move(job), dry_run);
}

}  // namespace fhash::repair
