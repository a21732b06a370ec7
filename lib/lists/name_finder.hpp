#pragma once

#include <unordered_map>
#include <vector>

#include "base/notice.hpp"
#include "fs/resolver.hpp"

namespace fhash {

/// Finds files whose names were spelt on another system. The exact bytes always come first.
class NameFinder {
public:
    /// `subject` begins the notes. Unless `lenient`, only Unicode normalisation is tried; else
    /// also Windows paths, and names without the blanks around them.
    NameFinder(std::string folder, bool lenient, std::string subject, Notify notify);

    /// The name that the file has here; `listed` itself if there is no other.
    std::string spelling(const std::string& listed);
    bool exists(const std::string& path);

    /// Optional. A name that is listed too does not stand in for a lost one.
    std::function<bool(const std::string&)> is_listed;
    /// If set, this is asked in place of the disk. Unicode normalisation is then its business.
    std::function<bool(const std::string&)> is_recorded;

private:
    /// The names in one folder that are not ASCII, by their composed form; "" where two share it.
    struct Folder {
        std::optional<std::string> path;
        std::unordered_map<std::string, std::string> names;
    };

    std::optional<std::string> find(const std::string& path);
    std::optional<std::string> find_respelt(const std::string& path);
    std::optional<std::string> find_unpadded(std::string_view path);
    std::optional<std::string> find_from_windows(std::string path);
    std::string equivalent_name(const std::string& folder, std::string_view name,
                                std::size_t depth);

    std::string folder_;
    bool lenient_;
    std::string subject_;
    Notify notify_;
    Resolver resolver_;
    bool noted_ = false;
    bool noted_encoding_ = false;
    std::optional<std::string> windows_folder_;  // what stands for `folder_` in "C:/..." paths
    std::vector<Folder> folders_;                // the last one seen at each depth
};

}  // namespace fhash
