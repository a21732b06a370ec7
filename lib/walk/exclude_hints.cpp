#include "walk/exclude_hints.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "fs/status.hpp"

namespace fhash {

ExcludeHints::ExcludeHints(const GlobList& excludes)
    : excludes_(excludes), uses_(excludes.globs().size()) {
    const auto& globs = excludes.globs();
    if (std::none_of(globs.begin(), globs.end(), [](const auto& glob) { return glob.anchored; }))
        return;
    const auto here = real_path(".");
    here_ = here ? *here : "/";
}

std::vector<std::string> ExcludeHints::spellings_of(const std::string& folder,
                                                    const std::string& root) const {
    if (here_.empty()) return {};
    const std::string absolute = normal_path(join_path(here_, folder));
    std::vector<std::string> spellings{absolute, relative_path(absolute, here_)};
    if (!root.empty() && folder.starts_with(root)) spellings.push_back(folder.substr(root.size()));
    for (std::string& spelling : spellings) {
        if (spelling.starts_with('/') || spelling == ".") spelling.erase(0, 1);
        if (!spelling.empty() && !spelling.ends_with('/')) spelling += '/';
    }
    return spellings;
}

void ExcludeHints::notice(std::string_view path, bool is_folder,
                          const std::vector<std::string>& spellings, std::string_view name) const {
    if (here_.empty()) return;
    excludes_.for_each_match(path, is_folder, [&](std::size_t number) {
        if (!uses_[number].matched) uses_[number].matched = true;
    });
    for (const std::string& folder : spellings) {
        const std::string spelling = folder + std::string(name);
        excludes_.for_each_match(spelling, is_folder, [&](std::size_t number) {
            suggest(number, spelling, std::string(path));
        });
    }
}

void ExcludeHints::notice_operand(const std::string& path, bool is_folder) const {
    for (const std::string& folder : spellings_of(std::string(parent_path(path)), "")) {
        const std::string spelling = folder + std::string(base_name(path));
        excludes_.for_each_match(spelling, is_folder,
                                 [&](std::size_t number) { suggest(number, spelling, ""); });
    }
}

/// `path` is what `spelling` is below its operand; "" for an operand itself.
void ExcludeHints::suggest(std::size_t number, const std::string& spelling,
                           const std::string& path) const {
    const GlobList::Glob& glob = excludes_.globs()[number];
    if (uses_[number].matched || !glob.anchored) return;
    std::string advice =
        "patterns apply below each operand, so leave the operand " + spelling + " out instead";
    if (!path.empty()) {
        // The pattern without the parts that name the operand, where those can be told.
        const auto parts_of = [](const std::string& text) {
            return std::count(text.begin(), text.end(), '/') + 1;
        };
        const auto extra = parts_of(spelling) - parts_of(path);
        const bool lines_up = extra > 0 && extra < std::ssize(glob.parts) &&
                              std::count(glob.parts.begin(), glob.parts.begin() + extra, "**") == 0;
        std::string pattern = lines_up ? "" : '/' + path;
        for (auto i = extra; lines_up && i < std::ssize(glob.parts); ++i)
            pattern += '/' + glob.parts[i];
        advice = "patterns are relative to each operand, so write " +
                 std::string(glob.negated ? "!" : "") + pattern + (glob.folders_only ? "/" : "");
    }
    const std::scoped_lock lock(mutex_);
    // The least, so that the message does not depend on the threads.
    if (uses_[number].advice.empty() || advice < uses_[number].advice)
        uses_[number].advice = std::move(advice);
}

std::vector<std::string> ExcludeHints::messages() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> messages;
    for (std::size_t i = 0; i < uses_.size(); ++i) {
        if (!uses_[i].matched && !uses_[i].advice.empty())
            messages.push_back("--exclude " + excludes_.globs()[i].text +
                               " matches nothing: " + uses_[i].advice);
    }
    return messages;
}

}  // namespace fhash
