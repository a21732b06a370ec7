#include "ops/diff.hpp"

#include "app/cli/options.hpp"
#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/verdict_report.hpp"

namespace fhash::app {
namespace {

class Diff final : public Command {
public:
    Options options() override {
        return concatenated(
            {{algorithm_option("The hash, where a list does not say", request_.algorithm),
              only_option(request_.only), ignore_option(ignored_), pubkey_option(request_.trust),
              json_option(json_)},
             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() != 2)
            throw Failure("name two manifests, lists, bags or folders: OLD and NEW");
        if (operands[0] == "-" && operands[1] == "-")
            throw Failure("only one of OLD and NEW can be standard input");
        request_.before = operands[0];
        request_.after = operands[1];
        VerdictReport report(console, json_);
        Tally tally({.ignored = ignored_, .shows_ok = console.verbose()}, report.sink());
        ReadingRun run(read_, console);
        run.show_progress({});
        const std::string subject = diff(run.executor(), request_, tally);
        report.finish(tally);
        run.finish(subject + ": " + describe_counts(tally),
                   run.executor().context().bytes_read() > 0);
        return exit_for(tally);
    }

private:
    DiffRequest request_;
    StatusSet ignored_;
    bool json_ = false;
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
