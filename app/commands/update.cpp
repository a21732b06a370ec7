#include "ops/update.hpp"

#include "app/cli/reading_run.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/verdict_report.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

class Update final : public Command {
public:
    Options options() override {
        const auto accept = [this](const std::string& path) { request_.accept.push_back(path); };
        return concatenated(
            {{{"--accept", "PATH", "Take this file or folder as it is now, and no other", accept},
              flag("-n,--dry-run", "Say what would change, but write nothing", request_.dry_run),
              sign_.option(),
              json_option(json_)},
             trust_.options(),
             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() != 1) throw Failure("name one manifest to update");
        request_.manifest = operands[0];
        request_.root = trust_.root;
        request_.trust = trust_.trust;
        request_.key = sign_.load({request_.manifest});

        VerdictReport report(console, json_);
        Tally tally({.shows_ok = console.verbose()}, report.sink());
        ReadingRun run(read_, console);
        run.show_progress({});
        const UpdateResult result = update(run.executor(), request_, tally);

        report.finish(tally,
                      [&](JsonObject& last) { last.number("generation", result.generation); });
        run.finish(result.root + ": " + describe_counts(tally) + "; " + request_.manifest +
                   (request_.dry_run ? " is unchanged"
                                     : " is now generation " + std::to_string(result.generation)));
        if (tally.found(Status::corrupt)) {
            console.say(Severity::warning,
                        "kept the recorded digest of " +
                            counted(tally.count(Status::corrupt), "corrupt file") +
                            "; restore from a copy, or give --accept PATH");
        }
        if (tally.found(Status::unreadable)) return Exit::trouble;
        return tally.found(Status::corrupt) ? Exit::differences : Exit::clean;
    }

private:
    UpdateRequest request_;
    SignFlag sign_;
    bool json_ = false;
    TrustFlags trust_;
    ReadFlags read_;
};

}  // namespace

extern const CommandInfo update_command{"update", "MANIFEST",
                                        "Bring a manifest up to date, reading only what changed",
                                        R"(  fhash update manifest.json
  fhash update base.json --sign host.key --dry-run
  fhash update manifest.json --accept photos/scan.tif
)",
                                        make_command<Update>};

}  // namespace fhash::app
