#include "record/convert.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output_flags.hpp"
#include "app/cli/reading_run.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

class Convert final : public Command {
public:
    Options options() override {
        return concatenated({{
                                 algorithm_option(request_.algorithm),
                                 text("--root", request_.root),
                                 texts("--only", only_),
                                 text("--strip", request_.strip),
                                 whole_number("--generation", request_.generation),
                             },
                             output_options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.empty())
            throw Failure("name manifests, shards or checksum lists; - is standard input");
        if (only_.size() > 1)
            throw Failure("--only takes one folder; split off each, and then join them");
        if (!only_.empty()) request_.only = only_[0];
        request_.inputs = std::move(operands);
        request_.format = output_.format();
        if (request_.format == Format::bagit)
            throw Failure(
                "a bag is made from the files themselves: 'fhash sum --format bagit BAG'");
        if (request_.format == Format::mhl)
            throw Failure("MHL is made from the files themselves: 'fhash sum --format mhl DIR'");
        request_.nul_terminated = output_.nul_terminated;

        Destination destination(output_.path, output_.sign.load({output_.path}), console.notify());
        const bool to_file = destination.output().is_file();
        ReadingRun run({}, console);
        if (!destination.output().is_terminal()) run.show_progress({});
        const std::uint64_t files = convert(run.executor(), request_, destination);
        Summary summary{.subject = "in " + output_.path};
        summary.count(files, "file", "recorded");
        run.finish(to_file ? std::optional(summary) : std::nullopt);
        return Exit::clean;
    }

private:
    /// Bags and MHL are not offered, but are still taken, so that run() can say what makes them.
    Options output_options() {
        Options options = output_.options();
        for (Option& option : options) {
            std::erase(option.values, "bagit");
            std::erase(option.values, "mhl");
        }
        return options;
    }

    ConvertRequest request_;
    std::vector<std::string> only_;
    OutputFlags output_;
};

}  // namespace

extern const CommandInfo convert_command{
    "convert", "LIST...", "Rewrite a list in another format; split or join manifests",
    R"(  fhash convert manifest.json -o SHA256SUMS
  fhash convert SHA256SUMS -o manifest.json
  fhash convert manifest.json --only photos -o photos/manifest.json
  fhash convert photos/manifest.json films/manifest.json -o all.json
  fhash convert manifest.json -o manifest.json --sign host.key
)",
    make_command<Convert>};

}  // namespace fhash::app
