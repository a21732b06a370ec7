#include "system/logrotate.hpp"

#include <utility>

#include "base/limits.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "lists/system_files.hpp"

namespace fhash {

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
        } else if (line.starts_with("rotate") && take_word(line) == "rotate") {
            (in_block ? blocks_.back().second : usual_) = parse_number<std::size_t>(line);
        } else if (in_block) {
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
        }
    }
}

std::optional<std::size_t> LogRetention::copies_of(std::string_view log) const {
    for (const auto& [patterns, copies] : blocks_) {
        if (patterns.matches(log, false)) return copies;
    }
    return std::nullopt;
}

}  // namespace fhash
