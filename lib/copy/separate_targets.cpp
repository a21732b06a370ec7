#include "copy/separate_targets.hpp"

#include <sys/stat.h>

#include "base/path.hpp"
#include "fs/output.hpp"
#include "walk/places.hpp"

namespace fhash::copy {
namespace {

StoredFile locate_folder(const std::string& path, SeparateCopies& copies) {
    return copies.locate(path, status_of(path).or_fail(path));
}

[[noreturn]] void fail_as_nested(const std::string& inner, const std::string& outer) {
    throw Failure(inner + " lies inside " + outer);
}

bool lies_in(std::string path, const StoredFile& folder, SeparateCopies& copies) {
    for (;; path = std::string(parent_path(path))) {
        if (copies.compare(locate_folder(path, copies), folder).answer == Separate::no) return true;
        if (path == "/") return false;
    }
}

}  // namespace

void make_separate_folder(const std::string& folder, const std::vector<std::string>& others,
                          unsigned mode, SeparateCopies& copies) {
    if (folder == "-") throw Failure("--to needs a folder; one that is named - is ./-");
    const auto status = status_of(folder);
    if (status && status->type != FileType::dir) throw Failure(folder + ": is not a folder");
    const std::string parent(parent_path(normal_path(folder)));
    if (!status && !status_of(parent))
        throw Failure(folder + ": " + parent + " is not there; is its disk mounted?");
    const std::string place =
        status
            ? real_path(folder).or_fail(folder)
            : real_folder_path(folder.substr(0, folder.find_last_not_of('/') + 1)).or_fail(folder);
    const std::string nearest = status ? place : std::string(parent_path(place));
    const StoredFile ours = locate_folder(nearest, copies);
    for (const std::string& other : others) {
        const std::string real = real_path(other).or_fail(other);
        const StoredFile theirs = locate_folder(real, copies);
        const Separation separation = copies.compare(theirs, ours);
        if (separation.answer == Separate::unknown || (status && separation.answer == Separate::no))
            throw Failure(describe_separation(other, folder, separation));
        if (lies_in(nearest, theirs, copies)) fail_as_nested(folder, other);
        if (status && lies_in(real, ours, copies)) fail_as_nested(other, folder);
    }
    if (const Place kind = Places().transient(join_path(place, "file")); kind != Place::ordinary)
        throw Failure(folder + ": a copy " + std::string(describe(kind)) + " does not count");
    if (status) {
        // The source's top folder may be all that keeps its files private.
        if (const auto names = Listing::of(place); names && names->size() == 0)
            chmod(place.c_str(), status->mode & (mode | 07000));
        return;
    }
    if (const auto error = attempt([&] { return mkdir(place.c_str(), mode); }))
        throw Failure("cannot make " + folder, *error);
    sync_folder_of(place);
}

}  // namespace fhash::copy
