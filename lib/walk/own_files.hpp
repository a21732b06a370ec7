#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fs/status.hpp"

namespace fhash {

/// The files that a run writes or works from, with their signatures and temporary
/// files. A walk leaves them out: a manifest cannot hold its own digest. They are regular files, or
/// the links by which the user names them, so that nothing else can hide under their names.
class OwnFiles {
public:
    struct Found {
        /// It is a temporary file that a killed run has left.
        bool is_stale = false;
    };

    /// The file need not exist yet. An empty path adds nothing.
    void add(const std::string& path);

    /// A folder of ours, which need not exist yet.
    void add_folder(const std::string& path);

    /// For a name in the folder that has this path and id.
    std::optional<Found> find(const std::string& folder, const FileId& id, std::string_view name,
                              FileType type) const;
    bool holds(const std::string& path) const;

    /// Also the temporary file of any other run, as a killed repair leaves one, with a warning. Not
    /// where a signature is checked: anyone can give a file such a name.
    bool includes_leftovers = false;
    /// If set, the walk calls this in place of the warning.
    std::function<void(const std::string& path)> on_leftover;

private:
    struct File {
        std::string owner;  // the path that was added
        std::string folder;
        FileId folder_id;
        std::string name;
        std::string temporary_prefix;
        bool may_be_link;
        FileType type = FileType::file;

        bool goes_by(std::string_view other) const {
            return other == name || (type == FileType::file && other.starts_with(temporary_prefix));
        }
    };

    void add_name(const std::string& path);

    std::vector<File> files_;
};

}  // namespace fhash
