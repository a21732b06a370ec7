#include "repair/repair.hpp"
#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/verdict_report.hpp"
#include "app/terminal/read_estimates.hpp"
#include "base/text.hpp"
#include "baseline/folder.hpp"

namespace fhash::app {
namespace {

Option restore_option(StatusSet& target) {
    const auto take = [&target](std::string_view list) {
        while (!list.empty()) {
            const std::string_view name = trimmed(take_until(list, ","));
            if (name != "missing" && name != "modified")
                throw Failure("'" + std::string(name) + "' is not missing or modified");
            target.add(name == "missing" ? Status::missing : Status::modified);
        }
    };
    return repeatable(handled("--restore", take, {"missing", "modified"}));
}

class Repair final : public VerdictCommand {
public:
    Repair() { repairs = true; }

    Options options() override {
        return concatenated({{
                                 texts("--from", request_.from),
                                 text("--state", request_.state),
                                 restore_option(request_.restores),
                                 texts("--only", request_.only),
                                 whole_number("--generation", request_.generation),
                                 flag("--dry-run", request_.dry_run),
                                 text("--damaged-to", request_.damaged_to),
                                 text("--root", request_.root),
                                 read_.no_cache_option(),
                                 flag("--json", json),
                             },
                             trust_.options(),
                             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() != 1) throw Failure("name one manifest");
        request_.manifest = operands[0];
        manifest = manifest_meant_by(operands[0]);
        request_.trust = trust_.load();
        read_.read.bypass_cache |=
            !request_.state.empty();  // the cache may hide what the scrub saw

        current_tree = {.manifest = manifest,
                        .other_root = request_.root,
                        .pubkey = trust_.key_path(),
                        .only = request_.only,
                        .state = request_.state};
        Tally& tally = start_tally(console);
        ReadingRun run(read_, console);
        run.show_progress({});
        request_.on_start = [&](const TreeCheck& check) { run.show_progress(goal_of(check)); };
        repair_tree(run.executor(), request_, tally, result_);
        run.finish(summary(tally));
        return result_.damage_left > 0 ? Exit::differences : Exit::clean;
    }

    void conclude(Exit result, Console& console) override {
        generation = result_.generation;
        if (!result_.root.empty()) roots = {result_.root};
        VerdictCommand::conclude(result, console);
    }

private:
    Summary summary(const Tally& tally) const {
        Summary summary =
            count_findings(tally.counts(), tally, request_.dry_run ? "repairable" : "repaired");
        summary.count(result_.skipped, "skipped");
        summary = with_ok_count(std::move(summary), tally.counts()[0]);
        summary.subject = "in " + (result_.root.empty() ? manifest : result_.root) +
                          describe_only(request_.only) +
                          (request_.state.empty() ? "" : " (only known damage)") +
                          (request_.dry_run ? " (dry run)" : "");
        if (result_.skipped > 0)
            summary.details.emplace_back(
                "Skipped files are changed, new or missing, not corrupt. 'fhash verify' lists "
                "them, and --restore puts back what is missing or modified.");
        if (request_.dry_run && tally.found(Status::repaired)) {
            summary.next = {"Nothing was written. To repair:", real_run()};
        } else if (result_.damage_left > 0 && !request_.generation) {
            summary.next = next_step(Finding::missing);
        } else if (result_.rolled_back > 0 && current_tree) {
            summary.next = {"The earlier content of " + counted(result_.rolled_back, "file") +
                                " is back. 'fhash update' records it; to see what that would do:",
                            current_tree->command("update").literal("-n")};
        }
        return summary;
    }

    ShellCommand real_run() const {
        return current_tree.value_or(CheckedTree())
            .command("repair")
            .options("--from", request_.from)
            .options("--only", request_.only)
            .option("--state", request_.state)
            .option("--damaged-to", request_.damaged_to)
            .option("--generation", request_.generation ? std::to_string(*request_.generation) : "")
            .literal("--restore missing", request_.restores.has(Status::missing))
            .literal("--restore modified", request_.restores.has(Status::modified));
    }
    RepairRequest request_;
    RepairResult result_;
    TrustFlags trust_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo repair_command{"repair", "MANIFEST",
                                        "Mend corrupt files from copies or from parity",
                                        R"(  fhash repair manifest.json
  fhash repair manifest.json --from /mnt/backup
  fhash repair manifest.json --from /mnt/backup --restore missing --only letters
  fhash repair manifest.json --generation 6 --only scans/0042.tif
)",
                                        make_command<Repair>};

}  // namespace fhash::app
