// The only steps of a repair that change the tree. Any failure throws, and loses nothing.
#pragma once

#include "repair/candidate.hpp"
#include "repair/damaged_version.hpp"

namespace fhash::repair {

/// Somebody else is at work on the file.
class LeftAlone : public Failure {
public:
    explicit LeftAlone(const std::string& path)
        : Failure(path + ": is in use or has changed meanwhile, so it is left alone") {}
};

/// Takes an owner that we cannot give out of `recorded`, with the bits that would then lend our own
/// rights. True if it had one.
bool drop_foreign_owner(Entry& recorded);

/// Keeps the `damaged` file, and then gives all of its `names` to the finished candidate, which
/// lies beside the first. Throws LeftAlone if the file has changed since it was opened, or is open
/// for writing.
KeptVersion replace(SalvageReader& damaged, const std::vector<Location>& names,
                    Candidate& candidate, const KeepRequest& keep);

/// Why nothing could be put under that name.
std::optional<Error> obstacle_to_writing(const Location& name);

/// For what is missing. Nothing is overwritten.
void make_folder_or_link(const Entry& recorded, const Location& name);
/// Last, as the mode may forbid putting anything in.
void apply_folder_metadata(const Entry& recorded, const Location& name);

}  // namespace fhash::repair
