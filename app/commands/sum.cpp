#include "ops/sum.hpp"

#include <algorithm>

#include "app/cli/options.hpp"
#include "app/cli/reading_run.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

class Sum final : public Command {
public:
    Options options() override {
        return concatenated(
            {{algorithm_option("The hash to use (default: sha256)", request_.algorithm)},
             output_.options(),
             {flag("--xattrs", "Record extended attributes in a manifest", request_.xattrs),
              shard_option(request_.shard)},
             walk_.options(),
             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        request_.format = output_.format();
        if (request_.xattrs && request_.format != Format::json)
            throw Failure("--xattrs needs a manifest, such as -o NAME.json");
        request_.nul_terminated = output_.nul_terminated;
        request_.operands = walk_.operands(std::move(operands), "-");
        request_.walk = walk_.walk;

        Destination destination(output_.path, output_.sign.load(output_.path), console.notify());
        Output& output = destination.output();
        if (output.is_terminal()) output.observer = [&](Bytes) { console.hide_progress(); };
        const bool reads_standard_input =
            std::find(request_.operands.begin(), request_.operands.end(), "-") !=
            request_.operands.end();

        ReadingRun run(read_, console);
        if (!reads_standard_input)
            run.show_progress({.paths = request_.operands,
                               .walk = request_.walk,
                               .shards = request_.shard.count});
        const SumTotals totals = sum(run.context(), request_, destination);

        std::string summary = counted(totals.files, "file");
        if (totals.failures > 0) summary += ", " + counted(totals.failures, "error");
        if (output.is_file()) summary += ", in " + output.path();
        // One line of output is its own summary.
        const bool obvious =
            totals.files + totals.failures == 1 && !output.is_file() && !console.verbose();
        run.finish(obvious ? "" : summary);
        return Exit::clean;
    }

private:
    SumRequest request_;
    OutputFlags output_;
    WalkFlags walk_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo sum_command{"sum", "[PATH...]",
                                     "Hash files and trees; no PATH, or -, reads standard input",
                                     R"(  fhash sum dir/
  fhash sum dir/ -o manifest.json --exclude '*.tmp'
  fhash sum /etc /usr -x --xattrs -o base.json --sign host.key
)",
                                     make_command<Sum>};

}  // namespace fhash::app
