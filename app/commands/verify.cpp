#include "verify/verify.hpp"
#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/metrics.hpp"
#include "app/reports/verdict_report.hpp"
#include "app/terminal/read_estimates.hpp"
#include "base/text.hpp"
#include "source/operand.hpp"
#include "verify/expected_digest.hpp"

namespace fhash::app {
namespace {

std::string describe(const ScrubCoverage& scrub) {
    return (scrub.files == scrub.files_in_all ? "This pass has covered "
                                              : "This pass has so far covered ") +
           with_commas(scrub.files) + " of " + counted(scrub.files_in_all, "file") + ", " +
           format_size(scrub.bytes) + " of " + format_size(scrub.bytes_in_all) + ".";
}

JsonObject as_json(const ScrubCoverage& scrub) {
    JsonObject json;
    json.number("covered_files", scrub.files)
        .number("files", scrub.files_in_all)
        .number("covered_bytes", scrub.bytes)
        .number("bytes", scrub.bytes_in_all)
        .boolean("pass_ended", scrub.pass_ended);
    if (scrub.last_full_pass) json.text("last_full_pass", scrub.last_full_pass->to_seconds());
    return json;
}

class Verify final : public VerdictCommand {
public:
    Options options() override {
        return concatenated({{
                                 texts("--root", request_.roots),
                                 flag("--assume-separate", request_.assume_separate),
                                 texts("--only", request_.only),
                                 text("--strip", request_.strip),
                                 text("--expect", request_.expected),
                                 algorithm_option(request_.algorithm),
                                 flag("--content-only", request_.content_only),
                                 ignore_option(tally_options.ignored),
                                 flag("--fail-fast", tally_options.fail_fast),
                                 parsed("--shard", request_.shard, Shard::parse),
                                 text("--state", scrub_.state),
                                 parsed("--for", scrub_.time_limit, parse_duration),
                                 text("--metrics", metrics_path_),
                                 read_.no_cache_option(),
                                 details_option(),
                                 flag("--json", json),
                             },
                             trust_.options(),
                             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        complete_request(std::move(operands));
        Tally& tally = start_tally(console);
        ReadingRun run(read_, console);
        request_.on_start = [&](const TreeCheck* check) {
            if (request_.scrub) until_reported_.emplace();
            current_tree = check != nullptr ? std::optional(tree_of(*check)) : std::nullopt;
            if (console.wants_progress()) run.show_progress(goal_for(check));
        };
        request_.on_root = [&](const std::string& root, bool ended) {
            current_root = root;
            if (!ended) return;
            const CountsByStatus counts = tally.take_part();
            by_root_.push_back(root + ": " +
                               with_ok_count(count_findings(counts, tally), counts[0]).headline());
        };
        const VerifyResult result = verify(run.executor(), request_, tally);
        scrubbed_ = result.scrub;
        metrics_.is_trusted = request_.trust.key && !result.untrusted &&
                              result.inputs_trusted >= request_.inputs.size();
        const bool is_full_pass = !request_.scrub && request_.only.empty() &&
                                  request_.shard.is_whole() && !tally.should_stop() &&
                                  !console.has_seen_errors();
        if (is_full_pass) metrics_.last_full_pass = Timestamp::now();
        is_whole_ = is_full_pass && !hides_findings() && request_.inputs.size() == 1;
        if (result.scrub) metrics_.last_full_pass = result.scrub->last_full_pass;
        generation = result.generation;
        roots.assign(result.folders.begin(), result.folders.end());
        run.finish(summary(result, tally));
        return result.untrusted ? Exit::untrusted : exit_for(tally);
    }

    void conclude(Exit result, Console& console) override {
        VerdictCommand::conclude(DeferInterrupts::pending() ? Exit::trouble : result, console);
        console.flush();
        if (metrics_path_.empty()) return;
        metrics_.manifest = manifest;
        metrics_.generation = generation;
        metrics_.findings = findings();
        metrics_.exit = result;
        write_metrics(metrics_path_, metrics_);
    }

private:
    void add_results(JsonObject& last) const override {
        if (is_whole_) last.boolean("whole", true);
        if (scrubbed_) last.object("scrub", as_json(*scrubbed_));
    }

    void complete_request(Operands operands) {
        if (operands.empty())
            throw Failure("name a manifest, a checksum list or a bag; - is standard input");
        manifest = request_.expected.empty() ? manifest_or_bag(operands.front()) : operands.front();
        if (!scrub_.state.empty() || scrub_.time_limit) request_.scrub = scrub_;
        if (!request_.expected.empty() && (operands.size() > 1 || !request_.roots.empty() ||
                                           request_.scrub || !request_.shard.is_whole()))
            throw Failure("--expect goes with one file, and without --root, --shard or --state");
        for (std::size_t i = 0; operands.size() == 2 && i < 2; ++i) {
            if (!status_of(operands[i]) && looks_like_digest(operands[i]))
                throw Failure("to check a file against a digest, run: fhash verify --expect " +
                              operands[i] + " " + operands[1 - i]);
        }
        if (request_.scrub) {
            if (operands.size() > 1 || request_.roots.size() > 1)
                throw Failure("a scrub takes one manifest and one root");
            if (scrub_.state == "-") throw Failure("--state needs a file");
            if (!request_.only.empty())
                throw Failure("a scrub covers a whole manifest, so it does not go with --only");
            read_.read.bypass_cache = read_.read.keep_order = true;
            read_.read.time_limit = scrub_.time_limit;
        }
        request_.inputs = std::move(operands);
        request_.trust = trust_.load();
        request_.describes_new_files = json;
    }

    bool hides_findings() const {
        for (std::size_t i = 0; i < status_names.size(); ++i) {
            if (tally_options.ignored.has(static_cast<Status>(i))) return true;
        }
        return request_.content_only;
    }

    /// The --root that is being checked, or "".
    std::string named_root() const {
        return request_.roots.size() == 1 ? request_.roots[0] : current_root;
    }

    ProgressBar::Goal goal_for(const TreeCheck* check) const {
        if (check != nullptr) return goal_of(*check, scrub_.time_limit);
        if (!request_.expected.empty()) return {.paths = request_.inputs};
        if (!request_.only.empty() || !request_.shard.is_whole()) return {};
        return goal_of_lists(request_.inputs, named_root());
    }

    CheckedTree tree_of(const TreeCheck& check) const {
        CheckedTree tree{.manifest = check.baseline.path(),
                         .other_root = named_root(),
                         .pubkey = trust_.key_path(),
                         .state = scrub_.state,
                         .is_partial = request_.scrub || !request_.only.empty() ||
                                       !request_.shard.is_whole() || tally_options.fail_fast ||
                                       hides_findings()};
        if (request_.inputs.size() == 1) tree.only = request_.only;
        if (request_.scrub && tree.state.empty())
            tree.state = check.baseline.folder()[BaselineFolder::Part::state];
        for (const std::string& root : request_.roots) {
            if (root != tree.other_root) tree.copy = root;
        }
        return tree;
    }

    std::optional<Summary> summary(const VerifyResult& result, const Tally& tally) const {
        if (result.folders.empty()) return std::nullopt;
        Summary summary = with_ok_count(count_findings(tally.counts(), tally), tally.counts()[0]);
        summary.subject = (request_.expected.empty() ? "in " + comma_separated(roots)
                                                     : "against the given digest") +
                          describe_only(request_.only);
        for (const std::string& part : result.parts) summary.subject += " (only " + part + ")";
        if (!request_.shard.is_whole())
            summary.subject += " (only shard " + request_.shard.text() + ")";
        if (request_.content_only) summary.subject += " (content only)";
        if (tally.should_stop()) summary.subject += " (stopped at the first finding)";
        summary.details = by_root_;
        if (const auto& scrub = result.scrub) {
            std::uint64_t files = 0;
            for (const Counts& counts : tally.counts()) files += counts.files;
            if (files < scrub->files_in_all) summary.subject += " (partial scrub)";
            summary.details = {describe(*scrub), scrub->last_full_pass
                                                     ? "The last full pass ended " +
                                                           scrub->last_full_pass->to_seconds() + "."
                                                     : "No full pass has ended yet."};
        }
        if (!result.untrusted) summary.next = next_step();
        if (!result.generation && (tally.found(Status::corrupt) || tally.found(Status::modified)))
            summary.next = {"Restore or download the files that differ, and check again."};
        return summary;
    }

    VerifyRequest request_;
    ScrubRequest scrub_;
    TrustFlags trust_;
    std::string metrics_path_;
    Metrics metrics_;
    bool is_whole_ = false;  // no finding is left out
    std::vector<std::string> by_root_;
    std::optional<ScrubCoverage> scrubbed_;
    std::optional<DeferInterrupts> until_reported_;  // a scrub saves its state first
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo verify_command{
    "verify", "LIST...", "Check files against a manifest or another tool's checksum list",
    R"(  fhash verify manifest.json
  fhash verify manifest.json --root /mnt/backup
  fhash verify SHA256SUMS --ignore missing
  fhash verify --expect sha256:ba7816bf8f01cfea... download.iso
  fhash verify base.json --pubkey host.pub --state scrub.json --for 2h --idle
)",
    make_command<Verify>};

}  // namespace fhash::app
