#pragma once

#include <map>

#include "base/path.hpp"
#include "compare/judge.hpp"

namespace fhash {

/// What lies in a folder that cannot be read is not known to be missing, nor to be new.
class UnreadableFolders {
public:
    /// Give it every verdict that is not ok or has one side, in order. One that such a folder hides
    /// becomes unreadable, with that folder's error.
    void correct(Verdict& verdict) {
        if (verdict.before && verdict.before->access != Access::none)
            note(*verdict.before, before_);
        if (verdict.after) note(*verdict.after, after_);
        if (verdict.before && verdict.after) return;
        const Errors& errors = verdict.before ? after_ : before_;
        const Entry& known = verdict.subject();
        for (std::string_view path = known.path; !errors.empty() && path != "." && path != "/";
             path = parent_path(path)) {
            const auto folder = errors.find(path);
            if (folder == errors.end()) continue;
            Entry hidden{.path = known.path,
                         .type = known.type,
                         .error = folder->first + ": " + folder->second,
                         .access = Access::walked};
            (verdict.before ? verdict.after : verdict.before) = std::move(hidden);
            verdict = judge(std::move(verdict), {});
            verdict.implied = true;
            return;
        }
    }

private:
    using Errors = std::map<std::string, std::string, std::less<>>;

    static void note(const Entry& entry, Errors& errors) {
        if (!entry.error.empty()) errors.emplace(entry.path, entry.error);
    }

    Errors before_;
    Errors after_;
};

}  // namespace fhash
