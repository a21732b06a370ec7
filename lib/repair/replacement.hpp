// The only steps of a repair that change the tree. Any failure throws, and loses nothing.
#pragma once

#include "repair/candidate.hpp"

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

/// Gives the candidate the mode, owner, mtime and extended attributes that `model` has.
void dress(const Candidate& candidate, const Entry& model);

/// Keeps the `damaged` file, as `keep_as` or else with a number after that, and then gives all of
/// its `names` to the candidate, which lies beside the first. Returns where it was kept. Throws
/// LeftAlone if the file has changed since it was opened, or is open for writing.
std::string replace(SalvageReader& damaged, const std::vector<Location>& names,
                    Candidate& candidate, const std::string& keep_as);

/// For a dry run: why nothing could be put under that name.
std::optional<Error> obstacle_to_writing(const Location& name);

/// For what is missing. Nothing is overwritten.
void put_in_place(Candidate& candidate, const Location& name);
void make_folder_or_link(const Entry& recorded, const Location& name);
/// Last, as the mode may forbid putting anything in.
void dress_folder(const Entry& recorded, const Location& name);

}  // namespace fhash::repair
