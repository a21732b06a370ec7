#include "app/cli/options.hpp"
#include "app/cli/trust_flags.hpp"
#include "app/reports/machine_report.hpp"
#include "app/reports/manifest_report.hpp"

namespace fhash::app {
namespace {

class Info final : public Command {
public:
    Options options() override {
        return concatenated({{text("--state", state_), flag("--json", json_)}, trust_.options()});
    }

    Exit run(Operands operands, Console& console) override {
        if (operands.size() > 1) throw Failure("name one manifest, or none");
        const Trust trust = trust_.load();
        if (operands.empty()) {
            if (!state_.empty() || trust.key || trust.min_generation)
                throw Failure("name a manifest");
            console.print(json_ ? machine_as_json() : machine_as_text(console));
            return Exit::clean;
        }
        ReadContext context({}, console.notify());
        Executor executor(context);
        const ManifestFacts facts = inspect(executor, operands[0], state_, trust);
        console.print(json_ ? manifest_as_json(facts) : manifest_as_text(facts, console));
        return Exit::clean;
    }

private:
    std::string state_;
    TrustFlags trust_;
    bool json_ = false;
};

}  // namespace

extern const CommandInfo info_command{"info", "[MANIFEST]",
                                      "Describe a manifest, or else this CPU and the algorithms",
                                      R"(  fhash info manifest.json --state scrub.json
  fhash info
  fhash info --json | jq -r '.algorithms[].name'
)",
                                      make_command<Info>};

}  // namespace fhash::app
