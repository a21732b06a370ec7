#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "pipeline/read_request.hpp"

namespace fhash {

/// Lets the hard links of one file share one reading of it. Safe from any thread.
class HardLinks {
public:
    enum class Role {
        reader,    // read it, then call share()
        follower,  // share() will hand the ticket back
        answered,  // the ticket has its result
    };

    Role join(Ticket& ticket, const OpenFile& file);
    /// Gives a reader's result to the tickets that waited for it, and returns them.
    std::vector<Ticket*> share(const Ticket& reader);

private:
    struct Inode {
        FileStatus version;
        std::uint32_t links_to_come = 0;
        std::vector<Ticket*> followers;
        std::optional<ReadResult> result;
    };
    using Key = std::tuple<FileId, AlgorithmList, bool>;

    std::mutex mutex_;
    std::map<Key, Inode> inodes_;
    std::size_t checkpoint_memory_ = 0;  // of their results
};

}  // namespace fhash
