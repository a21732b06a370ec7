#pragma once

#include "copy/draft.hpp"
#include "copy/target.hpp"

namespace fhash::copy {

/// One file in one target.
struct Replica {
    enum class State : std::uint8_t {
        absent,
        /// Under its temporary name.
        draft,
        /// Something had the name before.
        existing,
        /// It is to be a hard link.
        link,
    };

    State state = State::absent;
    std::optional<FileStatus> status;  // once it has been read back
    std::optional<Error> error;
    bool is_equal = false;
};

/// One file of the source, on its way into every target.
struct Job {
    Entry file;
    std::string linked_to;
    std::optional<FileStatus> status;
    std::shared_ptr<DraftWriter> writer;
    std::vector<Replica> replicas;
    /// Keys of its `user.` attributes, which are data. Sorted.
    std::vector<std::uint64_t> user_xattrs;
    std::size_t number = 0;  // among the files that were read
};

using Jobs = std::vector<Job>;
/// A job has a replica for each, in their order.
using Targets = std::vector<std::unique_ptr<Target>>;

}  // namespace fhash::copy
