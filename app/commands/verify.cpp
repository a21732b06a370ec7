#include "ops/verify.hpp"

#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/verdict_report.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "ops/bag.hpp"
#include "ops/scrub.hpp"

namespace fhash::app {
namespace {

struct VerifyFlags {
    TrustFlags trust;
    const Algorithm* algorithm = nullptr;
    StatusSet ignored;
    bool fail_fast = false;
    Shard shard;
    std::string state;
    std::optional<Seconds> time_limit;
    bool json = false;
    ReadFlags read;
};

std::string describe(const ScrubCoverage& scrub) {
    const std::string last = scrub.last_full_pass
                                 ? "the last full pass ended " + scrub.last_full_pass->to_seconds()
                                 : "no full pass has ended yet";
    return (scrub.pass_ended ? "this pass covered " : "this pass has so far covered ") +
           with_commas(scrub.files) + " of " + counted(scrub.files_in_all, "file") + ", " +
           format_size(scrub.bytes) + " of " + format_size(scrub.bytes_in_all) + "; " + last;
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

/// A Failure ends only the input at hand, but results that cannot be written must end the run.
VerdictSink ending_the_run_on_failure(VerdictSink sink) {
    return [sink = std::move(sink)](Verdict verdict) {
        try {
            sink(std::move(verdict));
        } catch (const OutputClosed&) {
            throw;
        } catch (const Failure& failure) {
            throw std::runtime_error(failure.what());
        }
    };
}

/// One run over any mix of manifests, lists and bags.
class Verification {
public:
    Verification(const VerifyFlags& flags, Console& console)
        : flags_(flags),
          console_(console),
          report_(console, flags.json),
          tally_(flags.ignored, flags.fail_fast, ending_the_run_on_failure(report_.sink())),
          run_(flags.read, console) {}

    Exit run(const Operands& operands) {
        Exit least = Exit::clean;
        for (const std::string& path : operands) {
            if (tally_.should_stop()) break;
            try {
                check(path);
            } catch (const OutputClosed&) {
                throw;
            } catch (const Untrusted& failure) {
                console_.say(Severity::error, failure.what());
                least = Exit::untrusted;
            } catch (const Failure& failure) {
                console_.say(Severity::error, failure.what());
            }
        }
        finish_lists();
        report_.finish(tally_, [&](JsonObject& last) {
            if (scrubbed_) last.object("scrub", as_json(*scrubbed_));
        });
        run_.finish(summary());
        return std::max(least, exit_for(tally_));
    }

private:
    void check(const std::string& path) {
        const auto status = status_of(path);
        const bool scrubs = !flags_.state.empty();
        if (path != "-" && status && status->type == FileType::dir && !scrubs)
            return check_bag(path);
        Input input = flags_.trust.trust.open(path, console_.notify());
        if (looks_like_manifest(input)) return check_manifest(input, path);
        if (scrubs)
            throw Failure(input.name() + ": --state needs a manifest; 'fhash convert' makes one");
        flags_.trust.trust.check_generation(input, std::nullopt);
        lists().check_list(input, path, {flags_.algorithm, flags_.trust.root}, folders_);
    }

    void check_manifest(Input& input, const std::string& path) {
        ManifestReader manifest(input);
        const Header& header = manifest.header();
        flags_.trust.trust.check_generation(input, header.generation);
        ManifestCheck check{.input = input,
                            .manifest = manifest,
                            .root = existing_root(header, input.location(), flags_.trust.root),
                            .shard = flags_.shard};
        check.own_files.add(path == "-" ? input.location() : path);

        finish_lists();
        if (tally_.should_stop()) return;
        folders_.insert(check.root);
        run_.show_progress(goal_of(header.scope, check.root));
        tally_.begin_input();
        if (flags_.state.empty()) {
            verify_manifest(run_.context(), check, tally_);
        } else {
            until_reported_.emplace();
            scrubbed_ = scrub(run_.context(), check, tally_, flags_.state, flags_.time_limit);
            if (DeferInterrupts::pending()) return;
        }
        demand_something_verified(tally_, input.name(),
                                  !flags_.shard.is_whole() && manifest.count() > 0,
                                  console_.notify());
    }

    void check_bag(const std::string& path) {
        const std::string root = real_root(flags_.trust.root.empty() ? path : flags_.trust.root);
        verify_bag(lists(), path, root, flags_.trust.trust);
        folders_.insert(root);
    }

    ProgressBar::Goal goal_of(const Scope& scope, const std::string& root) const {
        ProgressBar::Goal goal{.walk = scope.walk,
                               .shards = std::max(flags_.shard.count, scope.shard.count),
                               .time_limit = flags_.time_limit};
        if (!console_.wants_progress() || flags_.time_limit) return goal;
        for (const std::string& path : scope.paths) goal.paths.push_back(join_path(root, path));
        return goal;
    }

    ListVerifier& lists() {
        if (lists_) return *lists_;
        run_.show_progress({});
        return lists_.emplace(run_.context(), tally_, flags_.shard);
    }

    /// A manifest has a pipeline of its own, which needs these threads and descriptors.
    void finish_lists() {
        if (lists_) lists_->finish();
        lists_.reset();
    }

    std::string summary() const {
        if (folders_.empty()) return "";
        std::string text;
        for (const std::string& folder : folders_) text += (text.empty() ? "" : ", ") + folder;
        if (!flags_.shard.is_whole()) text += " (shard " + flags_.shard.text() + ")";
        text += ": " + describe_counts(tally_);
        if (scrubbed_) text += "; " + describe(*scrubbed_);
        return console_.has_seen_errors() ? text + ", but with errors" : text;
    }

    std::optional<DeferInterrupts> until_reported_;  // a scrub saves its state first
    const VerifyFlags& flags_;
    Console& console_;
    VerdictReport report_;
    Tally tally_;
    ReadingRun run_;
    std::set<std::string> folders_;
    std::optional<ListVerifier> lists_;
    std::optional<ScrubCoverage> scrubbed_;
};

class Verify final : public Command {
public:
    Options options() override {
        return concatenated(
            {flags_.trust.options(),
             {algorithm_option("The hash, where a list does not say", flags_.algorithm),
              ignore_option(flags_.ignored),
              flag("--fail-fast", "Stop at the first finding", flags_.fail_fast),
              shard_option(flags_.shard),
              text("--state", "FILE", "Scrub: go on from where the last run stopped", flags_.state),
              parsed("--for", "DURATION", "With --state, stop after this long, such as 2h",
                     flags_.time_limit, parse_duration),
              json_option(flags_.json)},
             flags_.read.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.empty())
            throw Failure("name a manifest, a checksum list or a bag; - is standard input");
        if (!flags_.state.empty()) {
            if (operands.size() > 1) throw Failure("--state goes with one manifest");
            if (flags_.state == "-") throw Failure("--state needs a file");
            flags_.read.read.bypass_cache = flags_.read.read.keep_order = true;
        } else if (flags_.time_limit) {
            throw Failure("--for needs --state FILE, or every run would check the same files");
        }
        return Verification(flags_, console).run(operands);
    }

private:
    VerifyFlags flags_;
};

}  // namespace

extern const CommandInfo verify_command{
    "verify", "LIST...", "Check files against a manifest or another tool's checksum list",
    R"(  fhash verify manifest.json
  fhash verify manifest.json --root /mnt/backup
  fhash verify SHA256SUMS --ignore missing
  fhash verify base.json --pubkey host.pub --state scrub.json --for 2h --idle
)",
    make_command<Verify>};

}  // namespace fhash::app
