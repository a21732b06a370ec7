// Where the files are that a checksum list names.
#pragma once

#include <unordered_map>

#include "base/notice.hpp"
#include "fs/resolver.hpp"
#include "hash/algorithm.hpp"
#include "text/input.hpp"

namespace fhash {

/// What the user says of lists that do not say it themselves.
struct ListOptions {
    const Algorithm* algorithm = nullptr;
    std::string root;
};

/// "C:/..." or "//server/...".
bool is_absolute_on_windows(std::string_view path);

/// Finds files whose names were spelt on another system. The exact bytes always come first.
class NameFinder {
public:
    /// `subject` begins the notes. Unless `lenient`, only Unicode normalisation is tried; else
    /// also Windows paths, and names without the blanks at their end.
    NameFinder(std::string folder, bool lenient, std::string subject, Notify notify);

    /// The name that the file has here; `listed` itself if there is no other.
    std::string spelling(const std::string& listed);
    bool exists(const std::string& path);

private:
    /// The names in one folder that are not ASCII, by their composed form; "" where two share it.
    struct Folder {
        std::optional<std::string> path;
        std::unordered_map<std::string, std::string> names;
    };

    std::optional<std::string> find(const std::string& path);
    std::optional<std::string> find_from_windows(std::string path);
    std::string equivalent_name(const std::string& folder, std::string_view name,
                                std::size_t depth);

    std::string folder_;
    bool lenient_;
    bool padded_;  // every name so far has ended in blanks
    std::string subject_;
    Notify notify_;
    Resolver resolver_;
    bool noted_ = false;
    std::optional<std::string> windows_folder_;  // what stands for `folder_` in "C:/..." paths
    std::vector<Folder> folders_;                // the last one seen at each depth
};

/// The folder that a list's paths are relative to: the user's; else the current one; else, if none
/// of the paths exists there, the list's own.
class ListRoot {
public:
    /// May read `input`, which is the file at `path`. Throws if the user's folder is not there.
    ListRoot(Input& input, const std::string& path, const ListOptions& options, Notify notify);

    /// A real path.
    const std::string& folder() const { return real_; }
    /// Whether `listed` is an absolute path that is taken as it stands.
    bool is_elsewhere(std::string_view listed) const;
    /// The path to open.
    std::string place_of(const std::string& listed);
    /// The same, but in the user's folder no link leads out of it.
    Location location_of(const std::string& listed);

private:
    bool chosen_by_user_;
    std::string folder_;  // "." needs no search permission on the folders above
    std::string real_;
    NameFinder finder_;
};

}  // namespace fhash
