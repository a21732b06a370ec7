#include "dedup/keep_rules.hpp"

#include <optional>

#include "base/path.hpp"
#include "base/text.hpp"

namespace fhash::dedup {

namespace {

/// "*" and "?" match themselves anyway.
std::string escaped_as_name(std::string_view pattern) {
    std::string escaped = pattern.starts_with('!') ? "\\" : "";
    for (const char c : pattern) {
        if (c == '[' || c == '\\') escaped += '\\';
        escaped += c;
    }
    return escaped;
}

}  // namespace

std::vector<std::string> with_exact_names(const std::vector<std::string>& patterns) {
    std::vector<std::string> all;
    for (const std::string& pattern : patterns) {
        all.push_back(pattern);
        // "!*.jpg" is meant as a negation, and need not cost a second match for every name.
        if (pattern.starts_with('!') && pattern.find('*') != pattern.npos) continue;
        if (std::string exact = escaped_as_name(pattern); exact != pattern)
            all.push_back(std::move(exact));
    }
    return all;
}

bool excludes_named_path(const GlobList& excludes, std::string_view path, bool is_folder) {
    const std::string normal = normal_path(path);
    bool excluded = false;
    for (std::string_view rest = normal; !rest.empty() && !excluded; take_until(rest, "/")) {
        if (rest.starts_with('/') || rest == "." || rest == ".." || rest.starts_with("../"))
            continue;
        excluded = excludes.matches_any_level(rest, is_folder);
    }
    return excluded;
}

KeepRules::KeepRules(const std::vector<std::string>& patterns,
                     const std::vector<std::string>& operands)
    : patterns_(patterns), globs_(with_exact_names(patterns)), matched_(globs_.globs().size()) {
    if (empty()) return;
    for (const std::string& operand : operands)
        prefixes_.insert(operand.ends_with('/') ? operand : operand + '/');
}

bool KeepRules::protects(const std::string& path, const std::vector<std::string>& absolute) {
    std::optional<std::size_t> last;
    const auto match = [&](std::string_view spelling, bool only_anchored) {
        if (spelling.starts_with('/')) spelling.remove_prefix(1);
        for_each_level(spelling, [&](std::string_view level, bool is_folder) {
            globs_.for_each_match(level, is_folder, [&](std::size_t number) {
                if (only_anchored && !globs_.globs()[number].anchored) return;
                matched_[number] = true;
                last = std::max(number, last.value_or(0));
            });
        });
    };
    match(normal_path(path), false);
    for (std::size_t end = path.find('/'); end != path.npos; end = path.find('/', end + 1)) {
        if (prefixes_.contains(std::string_view(path).substr(0, end + 1)))
            match(std::string_view(path).substr(end + 1), false);
    }
    // A bare name should not match some folder far above the scan.
    for (const std::string& spelling : absolute) match(spelling, true);
    return last && !globs_.globs()[*last].negated;
}

std::vector<std::string> KeepRules::unmatched() const {
    std::set<std::string_view> used;
    for (std::size_t i = 0; i < matched_.size(); ++i) {
        if (matched_[i]) used.insert(globs_.globs()[i].text);
    }
    std::vector<std::string> unused = patterns_;
    std::erase_if(unused, [&](const std::string& pattern) {
        return used.contains(pattern) || used.contains(escaped_as_name(pattern));
    });
    return unused;
}

}  // namespace fhash::dedup
