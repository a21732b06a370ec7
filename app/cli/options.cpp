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
    return {std::move(name), "", "", std::move(take), std::move(values)};
}

Option flag(std::string name, bool& target) { return flag(std::move(name), "", target); }
Option text(std::string name, std::string& target) { return text(std::move(name), "", "", target); }
Option texts(std::string name, std::vector<std::string>& target) {
    return texts(std::move(name), "", "", target);
}
Option algorithm_option(const Algorithm*& target) { return algorithm_option("", target); }
Option algorithms_option(AlgorithmList& target) { return algorithms_option("", target); }
Option kernel_option(std::string& target) { return kernel_option("", target); }
Option rules_option(std::optional<Rules>& target) { return rules_option("", target); }

Option flag(std::string names, std::string help, bool& target) {
    return {std::move(names), "", std::move(help),
            [&target](const std::string&) { target = true; }};
}

Option text(std::string names, std::string placeholder, std::string help, std::string& target) {
    return {std::move(names), std::move(placeholder), std::move(help),
            [&target](const std::string& word) { target = word; }};
}

Result<std::uint64_t> parse_whole_number(const std::string& word, std::uint64_t least,
                                         std::uint64_t most) {
    const auto number = parse_number<std::uint64_t>(word);
    if (number && *number >= least && *number <= most) return *number;
    const std::string range =
        most == UINT64_MAX ? "" : " from " + std::to_string(least) + " to " + std::to_string(most);
    return Error{0, "'" + word + "' is not a whole number" + range};
}

Options concatenated(std::initializer_list<Options> groups) {
    Options all;
    for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
    return all;
}

Options grouped(std::string_view heading, Options options) {
    for (Option& option : options) option.group = heading;
    return options;
}

Option repeatable(Option option) {
    option.repeatable = true;
    return option;
}

Option texts(std::string names, std::string placeholder, std::string help,
             std::vector<std::string>& target) {
    return repeatable({std::move(names), std::move(placeholder), std::move(help),
                       [&target](const std::string& word) { target.push_back(word); }});
}

Option content_only_option(bool& target) {
    return flag("--content-only", "Mode and owner are no difference", target);
}

Option assume_separate_option(bool& target) {
    return flag("--assume-separate", "Count copies as separate where that cannot be told", target);
}

Option json_option(bool& target) { return flag("--json", "Print JSON", target); }

Option algorithm_option(std::string help, const Algorithm*& target) {
    return {"-a,--algorithm", "NAME", std::move(help),
            [&target](const std::string& name) { target = &algorithm_named(name); },
            algorithm_names()};
}

Option algorithms_option(std::string help, AlgorithmList& target) {
    return {"-a,--algorithm", "NAME,...", std::move(help),
            [&target](std::string_view names) {
                target = {};
                do {
                    target.add(algorithm_named(trimmed(take_until(names, ","))));
                } while (!names.empty());
            },
            algorithm_names()};
}

Option only_option(std::vector<std::string>& target) {
    return texts("--only", "PATH", "Take only this file or folder; may be repeated", target);
}

Option strip_option(std::string& target) {
    return text("--strip", "PREFIX", "Take only a list's names that begin so, without it", target);
}

Option kernel_option(std::string help, std::string& target) {
    std::set<std::string_view> names;
    for (const Algorithm& algorithm : algorithms()) {
        for (const auto& kernel : kernels_of(algorithm)) {
            if (kernel.supported()) names.insert(kernel.name);
        }
    }
    Option option = text("--kernel", "NAME", std::move(help), target);
    option.values.assign(names.begin(), names.end());
    return option;
}

Option shard_option(Shard& target) {
    return parsed("--shard", "K/N", "Take only the Kth of N parts of the files", target,
                  Shard::parse);
}

Option rules_option(std::string help, std::optional<Rules>& target) {
    return {"--rules", "FILE", std::move(help),
            [&target](const std::string& path) { target = read_rules(path); }};
}

Option parity_option(std::optional<ParityShare>& target) {
    return parsed("--parity", "SHARE", "Keep so much parity for repair, such as 2%", target,
                  ParityShare::parse);
}

Option resume_option(bool& target) {
    return flag("--resume", "Keep a journal, and go on from an interrupted run's", target);
}

Option exclude_option(std::vector<std::string>& target) {
    return texts("--exclude", "GLOB", "Leave out what matches, as in .gitignore", target);
}

Option exclude_path_option(std::vector<std::string>& target) {
    return texts("--exclude-path", "PATH", "Leave out this file or folder", target);
}

Options WalkFlags::options() {
    return grouped(
        "Choosing files",
        {
            exclude_option(walk.excludes),
            exclude_path_option(walk.excluded_paths),
            repeatable(
                {"--exclude-from", "FILE", "Read such patterns from a file",
                 [this](const std::string& path) { add_patterns_from(path, walk.excludes); }}),
            texts("--files-from", "FILE", "Read more operands from a file, one a line",
                  name_files_),
            flag("-0,--null", "Names in --files-from end with NUL", nul_separated_),
            flag("-x,--one-file-system", "Do not enter other file systems", walk.one_file_system),
            flag("-L,--follow", "Follow symbolic links inside trees", walk.follow_links),
        });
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
