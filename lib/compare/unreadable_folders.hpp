#pragma once

#include <map>

#include "base/path.hpp"
#include "entry/entry.hpp"

namespace fhash {

/// What lies in a folder that cannot be read is not known to be missing.
class UnreadableFolders {
public:
    /// Give it each entry that is found, in order.
    void notice(const Entry& found) {
        if (!found.error.empty()) errors_.emplace(found.path, found.error);
    }

    /// If such a folder hides `recorded`: an entry to stand for it, with that folder's error.
    std::optional<Entry> stand_in_for(const Entry& recorded) const {
        if (errors_.empty() || recorded.path.starts_with('/')) return std::nullopt;
        for (std::string_view path = recorded.path; path != "."; path = parent_path(path)) {
            const auto folder = errors_.find(path);
            if (folder == errors_.end()) continue;
            return Entry{.path = recorded.path,
                         .type = recorded.type,
                         .error = folder->first + ": " + folder->second};
        }
        return std::nullopt;
    }

private:
    std::map<std::string, std::string, std::less<>> errors_;
};

}  // namespace fhash
