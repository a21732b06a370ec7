#include "dedup/keep_rules.hpp"

#include <optional>

#include "base/path.hpp"

namespace fhash::dedup {

KeepRules::KeepRules(const std::vector<std::string>& patterns,
                     const std::vector<std::string>& operands)
    : patterns_(patterns), globs_(patterns), matched_(globs_.globs().size()) {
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
    std::erase_if(unused, [&](const std::string& pattern) { return used.contains(pattern); });
    return unused;
}

}  // namespace fhash::dedup
