#include "ops/diff.hpp"

#include "app/cli/options.hpp"
#include "app/reports/verdict_report.hpp"
#include "ops/list_verifier.hpp"

namespace fhash::app {
namespace {

class Diff final : public Command {
public:
    Options options() override {
        return {algorithm_option("The hash, where a list does not say", algorithm_),
                ignore_option(ignored_), json_option(json_)};
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() != 2) throw Failure("name two manifests or lists: OLD and NEW");
        if (operands[0] == "-" && operands[1] == "-")
            throw Failure("only one of OLD and NEW can be standard input");
        Input before(operands[0]);
        Input after(operands[1]);
        VerdictReport report(console, json_);
        Tally tally(ignored_, false, report.sink());
        diff(before, after, algorithm_, tally, console.notify());
        report.finish(tally);
        console.flush();

        const std::string subject = before.name() + " to " + after.name();
        demand_something_verified(tally, subject, false, console.notify());
        console.say(Severity::note, subject + ": " + describe_counts(tally));
        return exit_for(tally);
    }

private:
    const Algorithm* algorithm_ = nullptr;
    StatusSet ignored_;
    bool json_ = false;
};

}  // namespace

extern const CommandInfo diff_command{"diff", "OLD NEW",
                                      "Compare two manifests or lists without reading the files",
                                      R"(  fhash diff monday.json tuesday.json
  fhash diff SHA256SUMS manifest.json --ignore added --json
)",
                                      make_command<Diff>};

}  // namespace fhash::app
