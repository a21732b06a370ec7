#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "pipeline/file_job.hpp"

namespace fhash {

/// Lets the hard links of one file share one reading of it. Safe from any thread.
class HardLinks {
public:
    enum class Role {
        reader,    // read it, then call share()
        follower,  // share() will hand the ticket back
        answered,  // the job has its result
    };

    Role join(Ticket& ticket, const FileStatus& status);
    /// Gives a reader's result to the tickets that waited for it, and returns them.
    std::vector<Ticket*> share(const Ticket& reader);

private:
    struct Inode {
        FileStatus version;
        std::uint32_t links_to_come = 0;
        std::vector<Ticket*> followers;
        std::optional<FileResult> result;
    };
    using Key = std::pair<FileId, const Algorithm*>;

    std::mutex mutex_;
    std::map<Key, Inode> inodes_;
};

}  // namespace fhash
