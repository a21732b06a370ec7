#include "app/reports/verdict_report.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/reports/changes.hpp"
#include "app/reports/privileges.hpp"
#include "app/reports/verdict_format.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

Status status_at(std::size_t index) { return static_cast<Status>(index); }

std::string host_name() {
    utsname system{};
    return uname(&system) == 0 ? system.nodename : "";
}

std::string describe_kinds(const Counts& counts) {
    Summary kinds;
    kinds.count(counts.files, "file", "");
    kinds.count(counts.folders, "folder", "");
    kinds.count(counts.others, "other", "");
    return comma_separated(kinds.counts);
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
    console.set_log_subject(manifest);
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

void VerdictCommand::print(const Verdict& verdict, Console& console) {
    const bool is_acceptable = !verdict.refused && !verdict.record_is_damaged &&
                               verdict.status != Status::unreadable &&
                               verdict.status != Status::corrupt;
    if (const Finding finding = finding_of(verdict);
        finding > most_urgent_.finding && !(is_update && is_acceptable))
        most_urgent_ = {finding, verdict.subject().path, current_tree};
    if (verdict.record_is_damaged) {
        return console.say(Severity::error,
                           "the record of " + describe_subject(verdict, current_root) +
                               " is damaged, or was edited: it does not match its check value, so "
                               "the file cannot be verified");
    }
    const bool ok = verdict.status == Status::ok;
    if (!ok && !verdict.implied) {
        const bool is_accepted = accepts_changes && is_acceptable;
        console.log(is_accepted ? Severity::note : Severity::warning,
                    (is_accepted             ? "accepted "
                     : verdict.awaits_review ? "not accepted: "
                                             : "") +
                        verdict_for_log(verdict, current_root));
    }
    const bool is_worth_printing =
        !ok && (!verdict.is_explained || (names_privileges && !dangers_of(verdict).empty())) &&
        (json || (!verdict.implied && !is_in_new_folder(verdict, console)));
    if (is_worth_printing || console.verbose()) print_result(format(verdict, console), console);
}

/// On a terminal, a new folder is one line. Only privileged files in it get lines of their own.
bool VerdictCommand::is_in_new_folder(const Verdict& verdict, const Console& console) {
    if (verdict.status != Status::added || !console.prints_to_terminal()) return false;
    const std::string path = join_path(current_root, verdict.subject().path);
    if (!new_folder_.empty() && is_within(path, new_folder_)) return dangers_of(verdict).empty();
    new_folder_ = verdict.subject().is_folder() ? path : "";
    return false;
}

std::string VerdictCommand::format(const Verdict& verdict, const Console& console) const {
    if (json) return verdict_as_json(verdict, current_root);
    return verdict_as_text(verdict, current_root, details_ || console.prints_to_terminal(),
                           console);
}

Option VerdictCommand::details_option() { return flag("--details", details_); }

std::array<std::uint64_t, status_names.size()> VerdictCommand::findings() const {
    std::array<std::uint64_t, status_names.size()> counts{};
    for (std::size_t i = 1; tally_ && i < counts.size(); ++i)
        counts[i] = tally_->ignores(status_at(i)) ? 0 : tally_->count(status_at(i));
    return counts;
}

NextStep VerdictCommand::next_step(Finding least) const {
    if (most_urgent_.finding < least || !most_urgent_.tree) return {};
    auto tree = with_manifest_facts(*most_urgent_.tree);
    if (!tree) return {};
    tree->has_parity &= !repairs;  // it has been tried
    return app::next_step(most_urgent_.finding, most_urgent_.path, *tree);
}

void VerdictCommand::conclude(Exit result, Console& console) {
    if (!json) return;
    JsonObject counts;
    for (std::size_t i = 0; i < (repairs ? status_names.size() : judged_statuses); ++i)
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

Summary count_findings(const CountsByStatus& counts, const Tally& tally,
                       std::string_view repaired) {
    Summary summary;
    for (const Status status :
         {Status::corrupt, Status::unreadable, Status::undecided, Status::missing, Status::modified,
          Status::metadata, Status::added, Status::moved, Status::repaired}) {
        const Counts& count = counts[static_cast<std::size_t>(status)];
        std::string words(status == Status::repaired ? repaired : status_name(status));
        if (count.all() > count.files) words += " (" + describe_kinds(count) + ")";
        summary.count(count.all(), tally.ignores(status) ? words + " (ignored)" : words);
    }
    return summary;
}

Summary with_ok_count(Summary findings, const Counts& ok) {
    if (findings.counts.empty()) {
        findings.counts = {(ok.all() > 0 ? describe_kinds(ok) : "no files") + " checked"};
    } else {
        findings.count(ok.all(), "ok");
    }
    return findings;
}

std::string describe_only(const std::vector<std::string>& only) {
    if (only.empty()) return "";
    return " (only " + (only.size() > 3 ? counted(only.size(), "path") : comma_separated(only)) +
           ")";
}

Exit exit_for(const Tally& tally) {
    if (tally.found_trouble()) return Exit::trouble;
    return tally.found_differences() ? Exit::differences : Exit::clean;
}

Option ignore_option(StatusSet& target) {
    const auto take = [&target](std::string_view list) {
        while (!list.empty()) {
            const std::string_view name = take_until(list, ",");
            const auto* found =
                std::find(status_names.begin() + 1, status_names.begin() + judged_statuses, name);
            if (found == status_names.begin() + judged_statuses) {
                throw Failure("'" + std::string(name) +
                              "' is not modified, corrupt, metadata, missing, added, moved, "
                              "unreadable or undecided");
            }
            target.add(status_at(found - status_names.begin()));
        }
    };
    Option option = handled("--ignore", take);
    option.values.assign(status_names.begin() + 1, status_names.begin() + judged_statuses);
    return repeatable(std::move(option));
}

}  // namespace fhash::app
