#include "walk/glob.hpp"

#include <fnmatch.h>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace fhash {
namespace {

std::vector<std::string> split_at_slashes(std::string_view path) {
    std::vector<std::string> parts;
    while (!path.empty()) {
        const std::string_view part = take_until(path, "/");
        if (!part.empty()) parts.emplace_back(part);
    }
    return parts;
}

// Backtracks only to the latest "**", so the time is at most quadratic.
bool parts_match(const std::vector<std::string>& glob, const std::vector<std::string>& names) {
    std::size_t part = 0;
    std::size_t name = 0;
    std::size_t part_after_star = 0;
    std::size_t name_after_star = 0;
    while (name < names.size()) {
        if (part < glob.size() && glob[part] == "**") {
            part_after_star = ++part;
            name_after_star = name;
        } else if (part < glob.size() && fnmatch(glob[part].c_str(), names[name].c_str(), 0) == 0) {
            ++part;
            ++name;
        } else if (part_after_star > 0) {
            part = part_after_star;
            name = ++name_after_star;
        } else {
            return false;
        }
    }
    return part == glob.size();
}

}  // namespace

GlobList::GlobList(const std::vector<std::string>& patterns) {
    for (std::string_view pattern : patterns) {
        if (pattern.size() > limits::glob_length) {
            throw Failure("a pattern is longer than " + std::to_string(limits::glob_length) +
                          " bytes");
        }
        Glob glob;
        glob.negated = pattern.starts_with('!');
        if (glob.negated) pattern.remove_prefix(1);
        glob.folders_only = pattern.ends_with('/');
        if (glob.folders_only) pattern.remove_suffix(1);
        glob.parts = split_at_slashes(pattern);
        if (glob.parts.empty()) continue;
        if (glob.parts.front() == ".") glob.parts.erase(glob.parts.begin());
        // A bare name matches at any depth.
        if (pattern.find('/') == std::string_view::npos)
            glob.parts.insert(glob.parts.begin(), "**");
        globs_.push_back(std::move(glob));
    }
}

bool GlobList::matches(std::string_view path, bool is_folder) const {
    if (globs_.empty()) return false;
    const std::vector<std::string> names = split_at_slashes(path);
    for (auto glob = globs_.rbegin(); glob != globs_.rend(); ++glob) {
        if ((is_folder || !glob->folders_only) && parts_match(glob->parts, names)) {
            return !glob->negated;
        }
    }
    return false;
}

}  // namespace fhash
