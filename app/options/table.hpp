// The option table: all that users read about an option. It is the source of -h, --help, the
// completions and the OPTIONS of the man pages. After a change, run scripts/write-man-options.
#pragma once

#include <span>
#include <string_view>

namespace fhash::app {

/// An option has one row for each meaning.
struct OptionInfo {
    std::string_view names;        // "-o,--output"
    std::string_view placeholder;  // "FILE"; "" for a flag
    /// Such as "sum* convert", where the star puts it into that command's -h. A row with none is
    /// for any command that takes the option, and is described in fhash(1).
    std::string_view commands;
    /// One line.
    std::string_view help;
    /// For the man page. `Backquotes` make bold, and an empty line ends a paragraph.
    std::string_view manual;

    std::string_view long_name() const { return names.substr(names.rfind(',') + 1); }
    /// "" if it has none.
    std::string_view short_name() const {
        return names.starts_with("--") ? "" : names.substr(0, 2);
    }
    bool is_common() const { return commands.empty(); }
    bool is_listed_for(std::string_view command) const;
    bool is_main_in(std::string_view command) const;
};

struct OptionGroup {
    std::string_view heading;
    std::span<const OptionInfo> rows;
};

/// In the order of --help.
std::span<const OptionGroup* const> option_table();

}  // namespace fhash::app
