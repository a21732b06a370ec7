#include "integrity/verify.hpp"

#include "app/reading_run.hpp"
#include "app/trust_flags.hpp"
#include "app/verdict_report.hpp"
#include "base/path.hpp"

namespace fhash::app {
namespace {

class Verify final : public Command {
public:
    Options options() override {
        return concatenated(
            {trust_.options(),
             {ignore_option(ignored_), flag("--fail-fast", "Stop at the first finding", fail_fast_),
              shard_option(shard_), json_option(json_)},
             read_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.empty())
            throw Failure("name a manifest or a checksum list; - is standard input");
        VerdictReport report(console, json_);
        Tally tally(ignored_, fail_fast_, report.sink());
        ReadingRun run(read_, console);
        std::string roots;
        for (const std::string& path : operands) {
            Input input = trust_.trust.open(path, console.notify());
            ManifestReader manifest(input);
            trust_.trust.check_generation(input, manifest.header().generation);
            ManifestCheck check{input,
                                manifest,
                                existing_root(manifest.header(), input.location(), trust_.root),
                                {},
                                shard_};
            check.own_files.add(path == "-" ? input.location() : path);
            roots += check.root;
            verify_manifest(run.engine(), check, tally);
        }
        report.finish(tally);
        run.finish(roots + ": " + describe_counts(tally));
        return exit_for(tally);
    }

private:
    TrustFlags trust_;
    StatusSet ignored_;
    bool fail_fast_ = false;
    Shard shard_;
    bool json_ = false;
    ReadFlags read_;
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
