#include "entry/glob.hpp"

#include <fnmatch.h>

#include <optional>
#include <utility>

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

/// The index of the last character of the bracket expression at `start`, or of a later one.
std::size_t end_of_brackets(std::string_view part, std::size_t start) {
    // The first member may be a closing bracket, also after a negation.
    const bool is_negated = part.substr(start + 1).find_first_of("!^") == 0;
    const std::size_t end = part.find(']', start + (is_negated ? 3 : 2));
    // Classes and escapes are left to fnmatch.
    const bool is_plain =
        end != std::string_view::npos && part.find_first_of("[\\", start + 1) > end;
    return is_plain ? end : part.size();
}

}  // namespace

void GlobList::Signature::add(char previous, char c) {
    for (const char before : {'\0', previous}) {
        const auto pair = static_cast<std::uint32_t>(static_cast<std::uint8_t>(before) << 8 |
                                                     static_cast<std::uint8_t>(c));
        const std::uint32_t bit = pair * 0x9e3779b1U >> 23;  // Fibonacci hashing, to nine bits
        bits_[bit / 64] |= std::uint64_t{1} << bit % 64;
    }
}

GlobList::Signature GlobList::Signature::of_path(std::string_view path) {
    Signature signature;
    char previous = '/';
    for (const char c : path) signature.add(std::exchange(previous, c), c);
    signature.add(previous, '/');
    return signature;
}

GlobList::Signature GlobList::Signature::of_pattern(const std::vector<std::string>& parts) {
    Signature signature;
    for (const std::string& part : parts) {
        char previous = '/';  // NUL after a wildcard
        for (std::size_t i = 0; i < part.size(); ++i) {
            if (wildcards.find(part[i]) == std::string_view::npos) {
                signature.add(std::exchange(previous, part[i]), part[i]);
                continue;
            }
            previous = '\0';
            if (part[i] == '[') {
                i = end_of_brackets(part, i);
            } else if (part[i] == '\\') {
                ++i;
            }
        }
        signature.add(previous, '/');
    }
    return signature;
}

bool GlobList::Signature::covers(const Signature& needed) const {
    std::uint64_t lacking = 0;
    for (std::size_t i = 0; i < bits_.size(); ++i) lacking |= needed.bits_[i] & ~bits_[i];
    return lacking == 0;
}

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
        if (has_wildcards(pattern)) {
            with_wildcards_.push_back(globs_.size());
        } else {
            std::string path;
            for (const std::string& part : glob.parts)
                path.append(path.empty() ? "" : "/").append(part);
            (glob.anchored ? plain_paths_ : plain_names_).emplace(std::move(path), globs_.size());
        }
        if (!glob.anchored) glob.parts.insert(glob.parts.begin(), "**");
        signatures_.push_back(Signature::of_pattern(glob.parts));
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
    const Signature signature = Signature::of_path(path);
    std::vector<std::string> names;
    for (const std::size_t number : with_wildcards_) {
        if (!signature.covers(signatures_[number])) continue;
        if (names.empty()) names = split_at_slashes(path);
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

bool GlobList::matches_any_level(std::string_view path, bool is_folder) const {
    for (std::size_t end = path.find('/'); end != path.npos; end = path.find('/', end + 1)) {
        if (matches(path.substr(0, end), true)) return true;
    }
    return matches(path, is_folder);
}

std::optional<std::size_t> GlobList::last_covering(std::string_view path, bool is_folder) const {
    const Signature signature = Signature::of_path(path);
    std::vector<std::string> names;
    for (std::size_t number = globs_.size(); number-- > 0;) {
        if (!signature.covers(signatures_[number])) continue;
        if (names.empty()) names = split_at_slashes(path);
        const Glob& glob = globs_[number];
        if (parts_match(glob.parts, names, Reach::folder_above) ||
            ((is_folder || !glob.folders_only) && parts_match(glob.parts, names)))
            return number;
    }
    return std::nullopt;
}

bool GlobList::leads_into(std::size_t number, std::string_view folder) const {
    const std::vector<std::string>& parts = globs_[number].parts;
    std::size_t i = 0;
    while (!folder.empty() && i < parts.size()) {
        const std::string name(take_until(folder, "/"));
        if (name.empty()) continue;
        if (parts[i] == "**") return i > 0;
        if (!part_matches(parts[i++], name)) return false;
    }
    return i < parts.size();
}

bool GlobList::has_wildcards(std::string_view pattern) {
    return pattern.find_first_of(wildcards) != std::string_view::npos;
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
