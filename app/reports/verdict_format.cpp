#include "app/reports/verdict_format.hpp"

#include <fmt/core.h>

#include "app/reports/changes.hpp"
#include "app/reports/privileges.hpp"
#include "app/terminal/wrap.hpp"
#include "base/text.hpp"
#include "manifest/entry_json.hpp"

namespace fhash::app {
namespace {

// In the order of Status.
constexpr std::array colours{Colour::green,  Colour::yellow, Colour::red,  Colour::yellow,
                             Colour::red,    Colour::cyan,   Colour::blue, Colour::red,
                             Colour::yellow, Colour::green};
static_assert(colours.size() == status_names.size());

void add_entry(JsonObject& line, std::string_view key, const std::optional<Entry>& entry) {
    if (!entry) {
        line.null(key);
        return;
    }
    JsonObject json;
    write_entry(*entry, json);
    std::vector<std::string> acls;
    for (const auto& [name, value] : entry->xattrs) {
        std::string words = xattr_in_words(name, value);
        if (name == capability_xattr) {
            json.text("capabilities", words);
        } else if (!words.empty()) {
            acls.push_back(std::move(words));
        }
    }
    if (!acls.empty()) json.text("acl", acls.size() == 1 ? acls[0] : acls[0] + ',' + acls[1]);
    line.object(key, json);
}

}  // namespace

std::string verdict_as_json(const Verdict& verdict, const std::string& root) {
    JsonObject line;
    const Entry& subject = verdict.subject();
    line.text("status", status_name(verdict.status)).name("path", subject.path);
    if (verdict.before && verdict.has_moved()) line.name("from", verdict.before->path);
    if (!subject.is_file()) line.text("type", type_name(subject.type));
    if (verdict.status == Status::unreadable) line.text("error", error_of(verdict));
    std::vector<JsonObject> changes;
    for (const Change& change : describe_changes(verdict))
        changes.emplace_back()
            .name("what", change.what)
            .name("old", change.before)
            .name("new", change.after);
    if (!changes.empty()) line.objects("changes", changes);
    if (const auto dangers = dangers_of(verdict); !dangers.empty()) line.names("dangers", dangers);
    if (verdict.damage) {
        std::vector<JsonObject> ranges;
        for (const Range& range : verdict.damage->ranges)
            ranges.emplace_back().number("offset", range.begin).number("length", range.size());
        line.objects("ranges", ranges);
        if (!verdict.damage->is_only_located)
            line.boolean("repairable", verdict.damage->is_repairable);
    }
    if (verdict.parity_of) line.name("parity_of", verdict.parity_of->path);
    if (verdict.is_of_history) line.boolean("history", true);
    if (verdict.refused) line.boolean("refused", true);
    if (verdict.refused && verdict.is_held()) line.boolean("held", true);
    if (!root.empty()) line.name("root", root);
    if (verdict.status != Status::ok && !verdict.parity_of) {
        add_entry(line, "old", verdict.before);
        add_entry(line, "new", verdict.after);
    }
    return line.line();
}

std::string verdict_as_text(const Verdict& verdict, const std::string& root, bool with_details,
                            const Console& console) {
    const std::size_t indent = status_name(Status::unreadable).size() + 1;
    const auto fitted = [&](const std::string& text) {
        return console.prints_to_terminal()
                   ? wrapped(printable(text), terminal_width(STDOUT_FILENO), indent, indent)
                   : printable(text);
    };
    std::string_view name = status_name(verdict.status);
    std::string subject = describe_subject(verdict, root, with_details);
    if (verdict.is_explained)
        return fmt::format("{}   {}\n", console.paint(Colour::green, "accepted"),
                           fitted(verdict_for_log(verdict, root)));
    if (console.prints_to_terminal() && verdict.status == Status::ok && verdict.unread)
        name = "not read";
    if (verdict.awaits_review ||
        (console.prints_to_terminal() && verdict.refused && verdict.status != Status::corrupt))
        subject += verdict.is_held() && !verdict.awaits_review ? " (held)" : " (not accepted)";
    std::string text = fmt::format(
        "{}{:{}}{}\n", console.paint(colours[static_cast<std::size_t>(verdict.status)], name), "",
        indent - name.size(), fitted(subject));
    if (!with_details) return text;
    if (const auto dangers = dangers_of(verdict); !dangers.empty())
        text += fmt::format(
            "{:{}}{}\n", "", indent,
            console.paint(Colour::bold,
                          console.paint(Colour::red, fitted("!! " + comma_separated(dangers)))));
    // A new folder is one line.
    if (verdict.subject().is_folder() && console.prints_to_terminal()) return text;
    for (const std::string& line : describe_details(verdict))
        text += fmt::format("{:{}}{}\n", "", indent, console.paint(Colour::dim, fitted(line)));
    return text;
}

std::string verdict_for_log(const Verdict& verdict, const std::string& root) {
    const auto dangers = dangers_of(verdict);
    return printable(std::string(status_name(verdict.status)) + " " +
                     describe_subject(verdict, root, true) +
                     (dangers.empty() ? "" : " !! " + comma_separated(dangers)));
}

}  // namespace fhash::app
