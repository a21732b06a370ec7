#pragma once

#include <map>

#include "base/path.hpp"
#include "compare/judge.hpp"

namespace fhash {

/// What lies in a folder that cannot be read is not known to be missing.
class UnreadableFolders {
public:
    /// Give it every verdict that is not ok, in order. One that such a folder hides becomes
    /// unreadable, with that folder's error.
    void correct(Verdict& verdict) {
        if (verdict.after && !verdict.after->error.empty())
            errors_.emplace(verdict.after->path, verdict.after->error);
        if (verdict.after || errors_.empty()) return;
        const Entry& recorded = verdict.subject();
        for (std::string_view path = recorded.path; path != "." && path != "/";
             path = parent_path(path)) {
            const auto folder = errors_.find(path);
            if (folder == errors_.end()) continue;
            verdict.after = Entry{.path = recorded.path,
                                  .type = recorded.type,
                                  .error = folder->first + ": " + folder->second};
            verdict = judge(std::move(verdict), {});
            verdict.implied = true;
            return;
        }
    }

private:
    std::map<std::string, std::string, std::less<>> errors_;
};

}  // namespace fhash
