#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "entry/glob.hpp"

namespace fhash {

/// Finds exclude patterns that match nothing, but would match a path as the user typed or sees it.
/// Safe from any thread.
class ExcludeHints {
public:
    explicit ExcludeHints(const GlobList& excludes);

    /// The other ways to write a folder's path, each empty or with a slash at its end. `root` ends
    /// with a slash too, or is empty.
    std::vector<std::string> spellings_of(const std::string& folder, const std::string& root) const;
    /// For the name in a folder that has these spellings. `path` is what the patterns are matched
    /// to.
    void notice(std::string_view path, bool is_folder, const std::vector<std::string>& spellings,
                std::string_view name) const;
    void notice_operand(const std::string& path, bool is_folder) const;

    std::vector<std::string> messages() const;

private:
    struct Use {
        std::atomic<bool> matched{false};
        std::string advice;
    };

    void suggest(std::size_t number, const std::string& spelling, const std::string& path) const;

    const GlobList& excludes_;
    std::string here_;  // "" if no pattern has a slash
    mutable std::mutex mutex_;
    mutable std::deque<Use> uses_;
};

}  // namespace fhash
