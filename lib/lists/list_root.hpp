// Where the files are that a checksum list names.
#pragma once

#include "lists/listed.hpp"
#include "lists/name_finder.hpp"
#include "text/input.hpp"

namespace fhash {

/// What the user says of lists that do not say it themselves.
struct ListOptions {
    const Algorithm* algorithm = nullptr;
    std::string root;
    /// The user has typed the names, so no other spelling stands in for one.
    bool names_are_literal = false;
};

/// The folder that a list's paths are relative to: the user's; else the current one; else, if none
/// of the paths exists there, the list's own, or for one of dpkg's the root of its system.
class ListRoot {
public:
    /// May read `input`, which is the file at `path`, now and later. Throws if the user's folder is
    /// not there.
    ListRoot(Input& input, const std::string& path, const ListOptions& options, Notify notify);
    ListRoot(const ListRoot&) = delete;

    /// A real path.
    const std::string& folder() const { return real_; }
    /// Whether `listed` is an absolute path that is taken as it stands.
    bool is_elsewhere(std::string_view listed) const;
    /// The list's own folder, if the user may have meant that and another was taken; else "".
    std::string other_folder() const;

    /// Gives `file` the name that is meant, where the listed one is no file's.
    void correct_name(Listed& file);
    /// Whether the line is about the list itself, and so can never match. Gives a note.
    bool is_the_list(const Listed& file);
    /// The path to open.
    std::string place_of(const std::string& listed);
    /// The same, but in the user's folder no link leads out of it.
    Location location_of(const std::string& listed);

private:
    bool has_line_for(std::string_view name);

    Input& input_;
    std::string path_;
    std::string location_;
    ListOptions options_;
    Notify notify_;
    std::string folder_;  // "." needs no search permission on the folders above
    std::string real_;
    bool confines_;  // absolute paths and links stay inside the folder
    NameFinder finder_;
    std::optional<std::vector<std::size_t>> names_;  // sorted hashes, once they are needed
};

}  // namespace fhash
