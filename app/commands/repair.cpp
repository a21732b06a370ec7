#include "repair/repair.hpp"
#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/verdict_report.hpp"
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
    return repeatable({"--restore",
                       "STATUS,...",
                       "Also put back what is missing or modified",
                       take,
                       {"missing", "modified"}});
}

class Repair final : public VerdictCommand {
public:
    Repair() { repairs = true; }

    Options options() override {
        return concatenated(
            {{texts("--from", "DIR", "A copy to take content from; may be repeated", request_.from),
              text("--state", "FILE", "Look only at the damage that this scrub knows",
                   request_.state),
              restore_option(request_.restores), only_option(request_.only),
              parsed(
                  "--generation", "N", "Mend towards this earlier generation", request_.generation,
                  [](const std::string& word) { return parse_whole_number(word, 0, UINT64_MAX); }),
              flag("-n,--dry-run", "Say what could be repaired, but change nothing",
                   request_.dry_run),
              text("--damaged-to", "DIR", "Keep the damaged versions here", request_.damaged_to),
              text("--root", "DIR", "Repair the files here instead", request_.root),
              read_.no_cache_option(), json_option(json)},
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

        Tally& tally = start_tally(console);
        ReadingRun run(read_, console);
        run.show_progress({});
        repair_tree(run.executor(), request_, tally, result_);
        run.finish((result_.root.empty() ? manifest : result_.root) + ": " +
                   describe_counts(tally.counts(), tally) +
                   (request_.dry_run ? "; nothing was written" : ""));
        if (result_.skipped > 0)
            console.say(Severity::note,
                        "skipped, as not corrupt: " + counted(result_.skipped, "difference") +
                            "; 'fhash verify' names them, and --restore puts back "
                            "what is missing or modified");
        if (result_.rolled_back > 0 && !request_.dry_run)
            console.say(Severity::note, "run 'fhash update' to record the earlier content of " +
                                            counted(result_.rolled_back, "file"));
        return result_.damage_left > 0 ? Exit::differences : Exit::clean;
    }

    void conclude(Exit result, Console& console) override {
        generation = result_.generation;
        if (!result_.root.empty()) roots = {result_.root};
        VerdictCommand::conclude(result, console);
    }

private:
    RepairRequest request_;
    RepairResult result_;
    TrustFlags trust_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo repair_command{"repair", "MANIFEST",
                                        "Mend corrupt files from copies or from parity",
                                        R"(  fhash repair manifest.json
  fhash repair manifest.json --from /mnt/backup --from /mnt/older --state scrub.json
  fhash repair manifest.json --from /mnt/backup --restore missing --only letters -n
  fhash repair /srv/archive --generation 6 --only scans/0042.tif
)",
                                        make_command<Repair>};

}  // namespace fhash::app
