#include "app/cli/options.hpp"

#include <algorithm>
#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "fs/status.hpp"
#include "hash/kernel_choice.hpp"
#include "manifest/rules_file.hpp"
#include "text/lines.hpp"

namespace fhash::app {
namespace {

/// As in a .gitignore: "#" begins a comment, and trailing spaces count only when escaped.
void add_patterns_from(const std::string& path, std::vector<std::string>& patterns) {
    for (std::string& line : read_lines(path, '\n', limits::excludes_length)) {
        while ((line.ends_with(' ') && !line.ends_with("\\ ")) || line.ends_with('\t'))
            line.pop_back();
        if (line.find('\r') != std::string::npos)
            throw Failure(path + ": lines end in CR alone; save it with LF or CRLF");
        if (!line.empty() && !line.starts_with('#')) patterns.push_back(std::move(line));
    }
    const auto wildcards = std::ranges::count_if(patterns, GlobList::has_wildcards);
    if (patterns.size() > limits::excludes ||
        static_cast<std::size_t>(wildcards) > limits::wildcard_excludes)
        throw Failure(path + ": there may be only " + counted(limits::excludes, "exclude pattern") +
                      ", " + with_commas(limits::wildcard_excludes) + " of them with wildcards");
}

std::vector<std::string> algorithm_names() {
    std::set<std::string_view> names;
    for (const Algorithm& algorithm : algorithms()) names.insert(algorithm.name);
    return {names.begin(), names.end()};
}

}  // namespace

Option handled(std::string name, std::function<void(const std::string&)> take,
               std::vector<std::string> values) {
    return {std::move(name), std::move(take), std::move(values)};
}

Option flag(std::string name, bool& target) {
    return handled(std::move(name), [&target](const std::string&) { target = true; });
}

Option text(std::string name, std::string& target) {
    return handled(std::move(name), [&target](const std::string& word) { target = word; });
}

Option texts(std::string name, std::vector<std::string>& target) {
    return repeatable(
        handled(std::move(name), [&target](const std::string& word) { target.push_back(word); }));
}

Option repeatable(Option option) {
    option.repeatable = true;
    return option;
}

Options concatenated(std::initializer_list<Options> lists) {
    Options all;
    for (const Options& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

Result<std::uint64_t> parse_whole_number(const std::string& word, std::uint64_t least,
                                         std::uint64_t most) {
    const auto number = parse_number<std::uint64_t>(word);
    if (number && *number >= least && *number <= most) return *number;
    const std::string range =
        most == UINT64_MAX ? "" : " from " + std::to_string(least) + " to " + std::to_string(most);
    return Error{0, "'" + word + "' is not a whole number" + range};
}

Option algorithm_option(const Algorithm*& target) {
    const auto take = [&target](const std::string& name) { target = &algorithm_named(name); };
    return handled("--algorithm", take, algorithm_names());
}

Option algorithms_option(AlgorithmList& target) {
    const auto take = [&target](std::string_view names) {
        target = {};
        do {
            target.add(algorithm_named(trimmed(take_until(names, ","))));
        } while (!names.empty());
    };
    return handled("--algorithm", take, algorithm_names());
}

Option kernel_option(std::string& target) {
    std::set<std::string_view> names;
    for (const Algorithm& algorithm : algorithms()) {
        for (const auto& kernel : kernels_of(algorithm)) {
            if (kernel.supported()) names.insert(kernel.name);
        }
    }
    Option option = text("--kernel", target);
    option.values.assign(names.begin(), names.end());
    return option;
}

Option rules_option(std::optional<Rules>& target) {
    return handled("--rules", [&target](const std::string& path) { target = read_rules(path); });
}

Options WalkFlags::options() {
    const auto add_patterns = [this](const std::string& path) {
        add_patterns_from(path, walk.excludes);
    };
    return {
        texts("--exclude", walk.excludes),
        texts("--exclude-path", walk.excluded_paths),
        repeatable(handled("--exclude-from", add_patterns)),
        texts("--files-from", name_files_),
        flag("--null", nul_separated_),
        flag("--one-file-system", walk.one_file_system),
        flag("--follow", walk.follow_links),
    };
}

Operands WalkFlags::operands(Operands given, const std::string& otherwise) const {
    if (given.empty() && name_files_.empty()) return {otherwise};
    for (const std::string& path : name_files_) {
        for (std::string& name : read_lines(path, nul_separated_ ? '\0' : '\n')) {
            // Blanks around a name are a slip of the editor, unless a file has them.
            if (!nul_separated_ && trimmed(name) != name && !status_of(name))
                name = std::string(trimmed(name));
            if (!name.empty()) given.push_back(name == "-" ? "./-" : std::move(name));
        }
    }
    return given;
}

}  // namespace fhash::app
