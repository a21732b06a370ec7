#include "app/reports/verdict_report.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/reports/changes.hpp"
#include "app/terminal/wrap.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

// In the order of Status.
constexpr std::array colours{Colour::green, Colour::yellow, Colour::red,  Colour::yellow,
                             Colour::red,   Colour::cyan,   Colour::blue, Colour::red};
// In the order of Exit.
constexpr std::array result_names{"ok", "differences", "trouble", "untrusted"};

Status status_at(std::size_t index) { return static_cast<Status>(index); }

std::string host_name() {
    utsname system{};
    return uname(&system) == 0 ? system.nodename : "";
}

void append_count(std::string& text, std::uint64_t count, const std::string& words) {
    if (count > 0) text += (text.empty() ? "" : ", ") + words;
}

std::string describe_kinds(const Counts& counts) {
    std::string kinds;
    append_count(kinds, counts.files, counted(counts.files, "file"));
    append_count(kinds, counts.folders, counted(counts.folders, "folder"));
    append_count(kinds, counts.others, counted(counts.others, "other"));
    return kinds;
}

std::string describe_unchanged(const Counts& counts) {
    std::string text;
    append_count(text, counts.unread, counted(counts.unread, "file") + " unchanged, not read");
    append_count(text, counts.files - counts.unread,
                 counted(counts.files - counts.unread, "file") + " read and unchanged");
    append_count(text, counts.folders, counted(counts.folders, "folder") + " unchanged");
    append_count(text, counts.others, counted(counts.others, "other") + " unchanged");
    return text;
}

void print_result(std::string_view text, Console& console) {
    try {
        console.print(text);
    } catch (const OutputClosed&) {
        throw;
    } catch (const Failure& failure) {
        // A Failure ends only the input at hand, but results that are lost must end the run.
        throw std::runtime_error(failure.what());
    }
}

}  // namespace

Tally& VerdictCommand::start_tally(Console& console) {
    if (console.verbose()) {
        tally_options.format_ok = [this, &console](const Verdict& verdict) {
            return format(verdict, console);
        };
        tally_options.print_ok = [&console](std::string_view lines) {
            print_result(lines, console);
        };
    }
    return tally_.emplace(tally_options,
                          [this, &console](const Verdict& verdict) { print(verdict, console); });
}

void VerdictCommand::print(const Verdict& verdict, Console& console) const {
    if (verdict.record_is_damaged) {
        return console.say(Severity::error, "the record of " +
                                                describe_subject(verdict, current_root) +
                                                " is damaged, or was edited: it does not match its "
                                                "check value, so the file cannot be judged");
    }
    const bool ok = verdict.status == Status::ok;
    if (!ok && !verdict.implied)
        console.log(Severity::warning, std::string(status_name(verdict.status)) + " " +
                                           printable(describe_subject(verdict, current_root)));
    if (console.verbose() || (!ok && (json || !verdict.implied)))
        print_result(format(verdict, console), console);
}

std::string VerdictCommand::format(const Verdict& verdict, const Console& console) const {
    return json ? format_json(verdict) : format_line(verdict, console);
}

std::string VerdictCommand::format_json(const Verdict& verdict) const {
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
    if (verdict.refused) line.boolean("refused", true);
    if (!current_root.empty()) line.name("root", current_root);
    return line.line();
}

std::string VerdictCommand::format_line(const Verdict& verdict, const Console& console) const {
    const std::size_t indent = status_name(Status::unreadable).size() + 1;
    std::string_view name = status_name(verdict.status);
    std::string text = printable(describe_subject(verdict, current_root));
    if (console.prints_to_terminal()) {  // lines in a pipe keep the form that scripts know
        if (verdict.status == Status::ok && verdict.unread) name = "not read";
        if (verdict.refused && verdict.status != Status::corrupt) text += " (not accepted)";
        text = wrapped(text, terminal_width(STDOUT_FILENO), indent, indent);
    }
    return fmt::format("{}{:{}}{}\n",
                       console.paint(colours[static_cast<std::size_t>(verdict.status)], name), "",
                       indent - name.size(), text);
}

void VerdictCommand::conclude(Exit result, Console& console) {
    if (!json) return;
    JsonObject counts;
    for (std::size_t i = 0; i < status_names.size(); ++i)
        counts.number(status_names[i], tally_ ? tally_->count(status_at(i)) : 0);
    JsonObject last;
    last.object("summary", counts);
    add_results(last);
    last.text("result", result_names[static_cast<std::size_t>(result)]);
    if (!console.first_error().empty()) last.text("error", console.first_error());

    JsonObject run;
    manifest.empty() ? run.null("manifest") : run.name("manifest", manifest);
    generation ? run.number("generation", *generation) : run.null("generation");
    roots.empty() ? run.null("root") : run.name("root", roots.front());
    if (roots.size() > 1) run.names("roots", roots);
    run.text("host", host_name())
        .text("version", FHASH_VERSION)
        .text("start", start_.to_seconds())
        .text("end", Timestamp::now().to_seconds());
    console.print(last.object("run", run).line());
}

std::string describe_counts(const CountsByStatus& counts, const Tally& tally, bool is_update) {
    std::string text = is_update ? describe_unchanged(counts.front()) : "";
    for (std::size_t i = is_update ? 1 : 0; i < status_names.size(); ++i) {
        if (counts[i].all() == 0 && i > 0) continue;
        text += (text.empty() ? "" : ", ") + with_commas(counts[i].all()) + " " +
                std::string(status_names[i]);
        if (counts[i].all() > counts[i].files) text += " (" + describe_kinds(counts[i]) + ")";
        if (tally.ignores(status_at(i))) text += " (ignored)";
    }
    return text.empty() ? "nothing" : text;
}

Exit exit_for(const Tally& tally) {
    if (tally.found(Status::unreadable)) return Exit::trouble;
    return tally.found_differences() ? Exit::differences : Exit::clean;
}

Option ignore_option(StatusSet& target) {
    const auto take = [&target](std::string_view list) {
        while (!list.empty()) {
            const std::string_view name = take_until(list, ",");
            const auto* found = std::find(status_names.begin() + 1, status_names.end(), name);
            if (found == status_names.end()) {
                throw Failure(
                    "'" + std::string(name) +
                    "' is not modified, corrupt, metadata, missing, added, moved or unreadable");
            }
            target.add(status_at(found - status_names.begin()));
        }
    };
    Option option{"--ignore", "STATUS,...", "Do not report these, such as added,moved", take};
    option.values.assign(status_names.begin() + 1, status_names.end());
    return repeatable(std::move(option));
}

}  // namespace fhash::app
