#include "manifest/rules_file.hpp"

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "text/lines.hpp"

namespace fhash {
namespace {

/// Either would become part of the pattern, which then matches nothing.
std::string_view shell_habit_in(std::string_view rule) {
    if (rule.starts_with('#')) return "";
    if (rule.starts_with('"') || rule.starts_with('\'')) return "a pattern takes no quotes";
    for (const std::string_view comment : {" # ", "\t#", "  #"}) {
        if (rule.find(comment) != std::string_view::npos)
            return "a comment needs a line of its own";
    }
    return "";
}

}  // namespace

Rules read_rules(const std::string& path) {
    Input input(path);
    LineReader reader(input);
    std::vector<std::string> lines;
    std::size_t size = 0;
    while (auto line = reader.next()) {
        if ((size += line->text.size() + 1) > limits::rules_length)
            throw Failure(input.name() + ": a file of rules may have only " +
                          format_size(limits::rules_length));
        if (line->text.ends_with('\r')) line->text.remove_suffix(1);
        if (line->text.find('\r') != std::string_view::npos)
            throw Failure(input.name() + ": lines end in CR alone; save it with LF or CRLF");
        if (const std::string_view mistake = shell_habit_in(trimmed(line->text)); !mistake.empty())
            throw Failure(input.name() + ", line " + std::to_string(reader.number()) + ": " +
                          std::string(mistake) +
                          "; a backslash before the sign makes it part of a name");
        lines.emplace_back(line->text);
    }
    Rules rules(lines, input.name());
    if (rules.empty()) throw Failure(input.name() + ": has no rule; '/** all' watches everything");
    return rules;
}

}  // namespace fhash
