#include "entry/glob.hpp"

#include <fnmatch.h>

#include <optional>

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

constexpr std::string_view wildcards = "*?[\\";

bool part_matches(const std::string& part, const std::string& name) {
    // Most patterns fail at the first character.
    return (part.front() == name.front() ||
            wildcards.find(part.front()) != std::string_view::npos) &&
           fnmatch(part.c_str(), name.c_str(), 0) == 0;
}

enum class Reach { path, folder_above };

// Backtracks only to the latest "**", so the time is at most quadratic.
bool parts_match(const std::vector<std::string>& glob, const std::vector<std::string>& names,
                 Reach reach = Reach::path) {
    std::size_t part = 0;
    std::size_t name = 0;
    std::size_t part_after_star = 0;
    std::size_t name_after_star = 0;
    while (name < names.size()) {
        if (part == glob.size() && reach == Reach::folder_above) return true;
        if (part < glob.size() && glob[part] == "**") {
            part_after_star = ++part;
            name_after_star = name;
        } else if (part < glob.size() && part_matches(glob[part], names[name])) {
            ++part;
            ++name;
        } else if (part_after_star > 0) {
            part = part_after_star;
            name = ++name_after_star;
        } else {
            return false;
        }
    }
    return part == glob.size() && reach == Reach::path;
}

}  // namespace

GlobList::GlobList(const std::vector<std::string>& patterns) {
    for (std::string_view pattern : patterns) {
        if (pattern.size() > limits::glob_length) {
            throw Failure("a pattern is longer than " + std::to_string(limits::glob_length) +
                          " bytes");
        }
        Glob glob{.text = std::string(pattern)};
        glob.negated = pattern.starts_with('!');
        if (glob.negated) pattern.remove_prefix(1);
        glob.folders_only = pattern.ends_with('/');
        if (glob.folders_only) pattern.remove_suffix(1);
        glob.parts = split_at_slashes(pattern);
        if (!glob.parts.empty() && glob.parts.front() == ".") glob.parts.erase(glob.parts.begin());
        if (glob.parts.empty()) continue;
        glob.anchored = pattern.find('/') != std::string_view::npos;
        if (pattern.find_first_of(wildcards) != std::string_view::npos) {
            with_wildcards_.push_back(globs_.size());
        } else {
            std::string path;
            for (const std::string& part : glob.parts)
                path.append(path.empty() ? "" : "/").append(part);
            (glob.anchored ? plain_paths_ : plain_names_).emplace(std::move(path), globs_.size());
        }
        if (!glob.anchored) glob.parts.insert(glob.parts.begin(), "**");
        globs_.push_back(std::move(glob));
    }
}

void GlobList::for_each_match(std::string_view path, bool is_folder,
                              const std::function<void(std::size_t)>& take) const {
    const auto applies = [&](std::size_t number) {
        return is_folder || !globs_[number].folders_only;
    };
    const auto look_up = [&](const Index& index, std::string_view key) {
        for (auto [found, end] = index.equal_range(key); found != end; ++found) {
            if (applies(found->second)) take(found->second);
        }
    };
    look_up(plain_names_, path.substr(path.rfind('/') + 1));
    look_up(plain_paths_, path);
    if (with_wildcards_.empty()) return;
    const std::vector<std::string> names = split_at_slashes(path);
    for (const std::size_t number : with_wildcards_) {
        if (applies(number) && parts_match(globs_[number].parts, names)) take(number);
    }
}

bool GlobList::matches(std::string_view path, bool is_folder) const {
    if (globs_.empty()) return false;
    std::optional<std::size_t> last;
    for_each_match(path, is_folder,
                   [&](std::size_t number) { last = std::max(number, last.value_or(0)); });
    return last && !globs_[*last].negated;
}

std::optional<std::size_t> GlobList::last_covering(std::string_view path, bool is_folder) const {
    const std::vector<std::string> names = split_at_slashes(path);
    for (std::size_t number = globs_.size(); number-- > 0;) {
        const Glob& glob = globs_[number];
        if (parts_match(glob.parts, names, Reach::folder_above) ||
            ((is_folder || !glob.folders_only) && parts_match(glob.parts, names)))
            return number;
    }
    return std::nullopt;
}

bool GlobList::leads_into(std::size_t number, std::string_view folder) const {
    const std::vector<std::string>& parts = globs_[number].parts;
    const std::vector<std::string> names = split_at_slashes(folder);
    for (std::size_t i = 0; i < names.size() && i < parts.size(); ++i) {
        if (parts[i] == "**") return i > 0;
        if (!part_matches(parts[i], names[i])) return false;
    }
    return parts.size() > names.size();
}

std::string GlobList::literal(std::string_view path) {
    std::string pattern = "/";
    for (const char c : path) {
        if (wildcards.find(c) != std::string_view::npos || c == ' ' || c == '\t') pattern += '\\';
        pattern += c;
    }
    return pattern;
}

}  // namespace fhash
