#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fs/status.hpp"

namespace fhash {

/// The files that a run writes or works from, with their signatures and temporary files.
/// A walk leaves them out: a manifest cannot hold its own digest.
class OwnFiles {
public:
    /// The file need not exist yet. An empty path adds nothing.
    void add(const std::string& path);

    bool holds(const FileId& folder, std::string_view name) const;
    bool holds(const std::string& path) const;

private:
    struct File {
        FileId folder;
        std::string name;

        bool goes_by(std::string_view other) const;
    };

    void add_name(const std::string& path);

    std::vector<File> files_;
};

}  // namespace fhash
