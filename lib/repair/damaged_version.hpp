// Keeping the version of a file that a repair is about to replace.
#pragma once

#include "fs/guarded_file.hpp"
#include "pipeline/salvage_reader.hpp"

namespace fhash::repair {

struct KeepRequest {
    /// The folder of damaged versions, and the path below it. A part of that path whose name is
    /// taken gets a number.
    std::string folder;
    std::string path;
    /// It has been written since it was recorded, so a program may be at work on it.
    bool is_edited = false;
};

struct KeptVersion {
    std::string path;
    /// Else a killed run has kept it.
    bool is_new = false;
};

/// By a hard link or, failing that, a copy. Both files are the one that has these `names`. Throws.
KeptVersion keep_damaged_version(SalvageReader& damaged, const GuardedFile& file,
                                 const std::vector<Location>& names, const KeepRequest& request);

}  // namespace fhash::repair
