#include "debian/logrotate.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "lists/system_files.hpp"

namespace fhash {
namespace {

void take_directive(std::string_view line, Rotation& rotation) {
    const std::string_view word = take_until(line, " \t=");
    if (word == "rotate") {
        line.remove_prefix(std::min(line.find_first_not_of(" \t="), line.size()));
        rotation.copies = parse_number<std::size_t>(line);
    } else if (word == "copy" || word == "copytruncate") {
        rotation.method = Rotation::Method::copy;
    } else if (word == "nocopy" || word == "nocopytruncate" || word == "renamecopy") {
        rotation.method = Rotation::Method::unknown;
    } else if (word == "ifempty" || word == "notifempty") {
        rotation.rotates_empty_log = word == "ifempty";
    }
}

}  // namespace

LogRetention LogRetention::of_system(const std::string& root) {
    std::vector<std::string> paths{"etc/logrotate.conf"};
    for (const std::string& name : names_of_files(root, "etc/logrotate.d"))
        paths.push_back("etc/logrotate.d/" + name);
    LogRetention retention;
    for (const std::string& path : paths) {
        if (const auto text = read_system_file(root, path)) retention.add(*text);
    }
    return retention;
}

void LogRetention::add(std::string_view text) {
    std::vector<std::string> patterns;
    bool in_block = false;
    bool in_script = false;
    while (!text.empty()) {
        std::string_view line = trimmed(take_until(text, "\r\n"));
        if (in_script || line.starts_with('#')) {
            in_script &= line != "endscript";
        } else if (line.starts_with("pre") || line.starts_with("post") ||
                   line.ends_with("action")) {
            in_script = true;
        } else if (in_block) {
            take_directive(line, blocks_.back().second);
            in_block = line != "}";
        } else if (line.find_first_of("/\"{") == 0) {
            in_block = line.ends_with('{');
            while (!(line = without_leading_blanks(line)).empty() && line != "{") {
                const bool is_quoted = line.starts_with('"');
                line.remove_prefix(is_quoted ? 1 : 0);
                patterns.emplace_back(
                    take_until(line, is_quoted ? "\"" : " \t{").substr(0, limits::glob_length));
            }
            if (in_block) blocks_.emplace_back(GlobList(std::exchange(patterns, {})), usual_);
        } else {
            take_directive(line, usual_);
        }
    }
}

Rotation LogRetention::of(std::string_view log) const {
    for (const auto& [patterns, rotation] : blocks_) {
        if (patterns.matches(log, false)) return rotation;
    }
    return {};
}

}  // namespace fhash
