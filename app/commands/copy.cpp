#include "copy/copy.hpp"

#include <unistd.h>

#include <algorithm>

#include "app/cli/output_flags.hpp"
#include "app/cli/reading_run.hpp"
#include "app/reports/verdict_format.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "baseline/folder.hpp"
#include "lists/bag.hpp"
#include "lists/mhl_history.hpp"
#include "record/make_mhl.hpp"
#include "record/sum.hpp"
#include "record/update.hpp"

namespace fhash::app {
namespace {

std::string describe_outcome(const CopyOutcome& target) {
    Summary outcome;
    outcome.count(target.failed, "failed");
    outcome.count(target.different, "different");
    outcome.count(target.copied, "copied");
    outcome.count(target.already_there, "already there");
    outcome.count(target.left_out, "left out");
    if (target.was_given_up) outcome.counts.emplace_back("stopped by an error");
    return target.folder + ": " + (outcome.counts.empty() ? "nothing copied" : outcome.headline());
}

bool has_own_record(const std::string& folder) {
    return status_of(manifest_meant_by(folder)) || Bag::is_at(folder) || has_mhl_history(folder);
}

Summary summary_of(const CopyResult& result, const std::string& source) {
    Summary summary{.subject = "in " + source};
    const auto incomplete = std::ranges::count(result.targets, false, &CopyOutcome::is_whole);
    if (incomplete > 0)
        summary.count(incomplete, incomplete == 1 ? "incomplete copy" : "incomplete copies");
    summary.count(result.findings, "damaged or changed");
    summary.count(result.unreadable, "unreadable");
    if (summary.counts.empty()) summary.subject = "from " + source;
    summary.count(result.files, "file", summary.counts.empty() ? "copied" : "");
    for (const CopyOutcome& target : result.targets) {
        summary.details.push_back(describe_outcome(target));
        if (target.different > 0) {
            summary.next = {"Nothing was overwritten. To see what differs:",
                            ShellCommand("diff").operand(source).operand(target.folder)};
        } else if (!target.is_whole()) {
            summary.next = {"Fix the cause and run the same command, which will resume."};
        }
    }
    if (result.findings > 0 && has_own_record(source))
        summary.next = {"To see what is wrong with the source:",
                        ShellCommand("verify").operand(source)};
    return summary;
}

bool outputs_are_one_file() {
    const auto results = status_of(STDOUT_FILENO);
    const auto messages = status_of(STDERR_FILENO);
    return results && messages && results->id == messages->id;
}

bool is_in_mhl_folder(std::string_view path) {
    return base_name(path) == mhl_folder_name || base_name(parent_path(path)) == mhl_folder_name;
}

class Copy final : public Command {
public:
    Options options() override {
        return concatenated({{
                                 texts("--to", request_.targets),
                                 algorithms_option(request_.algorithms),
                                 parsed("--parity", request_.parity, ParityShare::parse),
                                 choice<bool>("--format", request_.wants_mhl, {{"mhl", true}}),
                                 sign_.option(),
                                 flag("--assume-separate", request_.assume_separate),
                                 read_.no_cache_option(),
                             },
                             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() != 1 || request_.targets.empty())
            throw Failure("name one folder, and where to copy it: SOURCE --to DIR");
        request_.source = operands[0];
        key_ = sign_.load({});
        if (key_) request_.key = key_->public_key();
        request_.on_finding = [&](const Verdict& verdict) {
            console.print(verdict_as_text(verdict, "", false, console));
        };
        ReadingRun run(read_, console);
        // Each copy is read back.
        run.show_progress({.paths = operands, .passes = 1 + request_.targets.size()});
        const CopyResult result = copy_tree(run.executor(), request_);

        bool differs = result.findings > 0;
        for (const CopyOutcome& target : result.targets) {
            // Only parity needs the files to be read once more.
            run.show_progress({.paths = Operands(target.parity ? 1 : 0, target.folder)});
            try {
                differs |= !record(run.executor(), target, result.findings + result.unreadable == 0,
                                   console);
            } catch (const Failure& failure) {
                console.say(Severity::error, target.folder + ": " + failure.what());
            }
        }
        run.finish(summary_of(result, request_.source));
        const bool is_proven = !differs && !console.has_seen_errors();
        const Exit exit = console.has_seen_errors() ? Exit::trouble
                          : differs                 ? Exit::differences
                                                    : Exit::clean;
        // Where both are seen together, the line on erasing comes last.
        if (outputs_are_one_file()) console.print_summary(exit);
        const bool is_one = result.targets.size() == 1;
        console.print(printable(is_proven
                                    ? request_.source + " may be erased: " +
                                          (is_one ? "its copy was"
                                                  : with_commas(result.targets.size()) +
                                                        " separate copies were") +
                                          " read back whole" +
                                          (result.leaves_manifest_folder
                                               ? ", but manifest.json.fhash was not copied"
                                               : "")
                                    : "do not erase " + request_.source + ": not " +
                                          (is_one ? "all is proven" : "every copy is proven")) +
                      '\n');
        return exit;
    }

private:
    /// Writes the target's receipt and manifest. False if anything there is not as it should be.
    bool record(Executor& executor, const CopyOutcome& target, bool is_source_intact,
                Console& console) const {
        if (target.was_given_up) return true;
        // A manifest of an incomplete or differing copy would later verify as if all were well.
        const bool is_whole = target.is_whole() && is_source_intact;
        bool is_intact = target.different == 0;
        if (request_.wants_mhl && is_whole) {
            // ascmhl ignores patterns that begin with a slash.
            const MhlTotals totals = make_mhl(
                executor, target.folder,
                {.ignored = {"manifest.json", "manifest.json.minisig", "manifest.json.fhash"},
                 .creator = {"transfer", FHASH_VERSION},
                 .key = key_},
                target.proven);
            is_intact = totals.failed + totals.missing == 0;
        }
        if (!is_whole) return is_intact;
        return (target.has_manifest ? update_manifest(executor, target, console)
                                    : make_manifest(executor, target, console)) &&
               is_intact;
    }

    bool make_manifest(Executor& executor, const CopyOutcome& target, Console& console) const {
        std::deque<Destination> manifest;
        manifest.emplace_back(manifest_meant_by(target.folder), key_, console.notify());
        const SumRequest request{.operands = {target.folder + '/'},
                                 .algorithms = target.algorithms,
                                 .format = Format::json,
                                 .parity = target.parity,
                                 .known_content = target.proven};
        return sum(executor, request, manifest).kept == 0;
    }

    bool update_manifest(Executor& executor, const CopyOutcome& target, Console& console) const {
        Tally tally({}, [&](const Verdict& verdict) {
            if (verdict.status != Status::ok &&
                (verdict.status != Status::added || verdict.refused))
                console.print(verdict_as_text(verdict, target.folder, false, console));
        });
        const auto is_copied = [&](std::string_view path) {
            return target.is_copied(path) || (request_.wants_mhl && is_in_mhl_folder(path));
        };
        UpdateResult result;
        update(executor,
               {.manifest = target.folder,
                .accepts_copied = is_copied,
                .parity = request_.parity,
                .known_content = target.proven,
                .key = key_},
               tally, result);
        if (result.refused > 0)
            console.say(Severity::warning, target.folder + ": its manifest does not record " +
                                               counted(result.refused, "other change") +
                                               "; see 'fhash verify'");
        return result.held == 0 && !tally.found(Status::corrupt) &&
               !tally.found(Status::unreadable);
    }

    CopyRequest request_;
    SignFlag sign_;
    std::optional<SecretKey> key_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo copy_command{
    "copy", "SOURCE --to DIR...", "Copy a folder, and prove each copy by reading it back",
    R"(  fhash copy /media/card --to /srv/ingest/card-017 --to /mnt/backup/card-017
  fhash copy /srv/archive --to /mnt/shelf-4 --parity 2%
  fhash copy /media/A001 --to /mnt/raid/A001 --format mhl
)",
    make_command<Copy>};

}  // namespace fhash::app
