#include "verify/diff.hpp"

#include "app/cli/options.hpp"
#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/verdict_report.hpp"
#include "base/path.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

class Diff final : public VerdictCommand {
public:
    Options options() override {
        return concatenated({{
                                 algorithm_option(request_.algorithm),
                                 texts("--only", request_.only),
                                 text("--strip", request_.strip),
                                 flag("--content-only", request_.content_only),
                                 ignore_option(tally_options.ignored),
                                 trust_.pubkey_option(),
                                 details_option(),
                                 flag("--json", json),
                             },
                             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() != 2)
            throw Failure("name two manifests, lists, bags or folders: OLD and NEW");
        if (operands[0] == "-" && operands[1] == "-")
            throw Failure("only one of OLD and NEW can be standard input");
        request_.before = operands[0];
        request_.after = operands[1];
        manifest = request_.before;
        request_.trust = trust_.load();
        request_.describes_new_files = json;
        Tally& tally = start_tally(console);
        ReadingRun run(read_, console);
        run.show_progress(goal());
        const DiffResult result = diff(run.executor(), request_, tally);
        generation = result.generation;
        if (!result.root.empty()) roots = {result.root};
        scope_changes_ = result.scope_changes;
        for (const std::string& change : scope_changes_) {
            console.log(Severity::warning, printable(change));
            if (!json)
                console.print(console.paint(Colour::red, "scope") + "      " + printable(change) +
                              '\n');
        }
        Summary summary = count_findings(tally.counts(), tally);
        summary.count(scope_changes_.size(), "change", "of scope");
        summary = with_ok_count(std::move(summary), tally.counts()[0]);
        summary.subject = "from " + result.subject + describe_only(request_.only) +
                          (request_.content_only ? " (content only)" : "");
        run.finish(std::move(summary));
        return std::max(exit_for(tally), scope_changes_.empty() ? Exit::clean : Exit::differences);
    }

private:
    ProgressBar::Goal goal() const {
        ProgressBar::Goal goal;
        for (const std::string& side : {request_.before, request_.after}) {
            if (manifest_meant_by(side) == side) continue;  // only folders are read
            if (request_.only.empty()) goal.paths.push_back(side);
            for (const std::string& path : request_.only)
                goal.paths.push_back(join_path(side, path));
        }
        return goal;
    }
    void add_results(JsonObject& last) const override {
        if (!scope_changes_.empty()) last.names("scope", scope_changes_);
    }

    std::vector<std::string> scope_changes_;
    DiffRequest request_;
    TrustFlags trust_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo diff_command{"diff", "OLD NEW",
                                      "Compare two manifests, lists, bags or folders",
                                      R"(  fhash diff monday.json tuesday.json
  fhash diff photos/ /mnt/backup/photos/ --only 2026
  fhash diff SHA256SUMS manifest.json --ignore added --json
)",
                                      make_command<Diff>};

}  // namespace fhash::app
