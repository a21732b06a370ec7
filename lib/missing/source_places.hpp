#pragma once

#include <deque>
#include <map>
#include <set>

#include "base/path.hpp"
#include "lists/name_finder.hpp"

namespace fhash {

/// A real folder in which a record's names are looked up, however the record spells them.
class FolderOfNames {
public:
    explicit FolderOfNames(const std::string& path)
        : path_(path), finder_(path, true, "", say_nothing) {}

    std::string place_of(const std::string& name) {
        return join_path(path_, finder_.spelling(name));
    }

private:
    std::string path_;
    NameFinder finder_;
};

/// The files and folders of the sources of `fhash missing`, to know them when a reference leads to
/// one by another route. In doubt it is one: that can only make a file count as missing.
class SourcePlaces {
public:
    /// `path` leads to it, and is only used to ask what file system it is on.
    void add(const FileStatus& status, const std::string& path);
    /// An absolute path that is part of a source, whether or not it can be reached now.
    void add_path(std::string path) { paths_.push_back(std::move(path)); }
    /// The real folder that a source's paths start from.
    void add_root(const std::string& root);
    /// Call between the last add and the first question.
    void seal();

    /// For a file that has been found at the absolute `path`.
    bool has_file(const FileStatus& status, const std::string& path);
    /// For one that need not be there: it may have been moved since it was recorded.
    bool has_folder_of(const std::string& path);
    /// By add_path() alone.
    bool has_path(const std::string& path) const;
    /// Whether the relative `name` leads to a source's file from a root, or from a folder above it.
    bool has_name(const std::string& name);
    /// Only their files tell: the folder of a disk that is not mounted is on another.
    bool is_on_their_device(const FileStatus& status) const {
        return devices_of_files_.contains(status.id.device);
    }

private:
    struct Place {
        std::uint64_t inode;
        std::uint64_t device;
        std::uint64_t ctime;
    };

    bool has(const FileStatus& status, const std::string& path);

    std::deque<Place> places_;               // by inode
    std::deque<std::string> paths_;          // sorted
    std::map<std::uint64_t, bool> devices_;  // whether its inode numbers are its own
    std::set<std::uint64_t> devices_of_files_;
    std::map<std::string, FolderOfNames> starts_;  // the roots, and the folders above them
    std::string last_folder_;
    bool has_last_folder_ = false;
};

}  // namespace fhash
