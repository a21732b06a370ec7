#pragma once

#include "entry/entry_writer.hpp"
#include "pipeline/executor.hpp"
#include "sign/destination.hpp"

namespace fhash {

struct ConvertRequest {
    /// The shards of a manifest, manifests of separate folders, or any number of lists.
    std::vector<std::string> inputs;
    /// For lists that do not say, and the one to keep of several. May be null.
    const Algorithm* algorithm = nullptr;
    /// What to take from the names of lists.
    std::string strip;
    /// If not "", the folder that the paths are relative to.
    std::string root;
    /// If not "", the one folder of a manifest that is wanted, as the new root.
    std::string only;
    Format format = Format::gnu;
    bool nul_terminated = false;
    /// Of one manifest: an earlier one than it is, from its history.
    std::optional<std::uint64_t> generation;
};

/// Rewrites the inputs into `destination` without reading the files, commits it, and returns the
/// number of files written. An entry that the format cannot hold is reported as an error and left
/// out, as are the damaged lines of a manifest. Any other damage throws before anything is
/// committed.
std::uint64_t convert(Executor& executor, const ConvertRequest& request, Destination& destination);

}  // namespace fhash
