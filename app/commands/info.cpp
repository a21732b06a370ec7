#include "app/cli/options.hpp"
#include "app/reports/machine_report.hpp"

namespace fhash::app {
namespace {

class Info final : public Command {
public:
    Options options() override { return {json_option(json_)}; }

    Exit run(Operands /*operands*/, Console& console) override {
        console.print(json_ ? machine_as_json() : machine_as_text(console));
        return Exit::clean;
    }

private:
    bool json_ = false;
};

}  // namespace

extern const CommandInfo info_command{"info", "",
                                      "Show this CPU's features, the algorithms and their kernels",
                                      R"(  fhash info
  fhash info --json | jq -r '.algorithms[].name'
)",
                                      make_command<Info>};

}  // namespace fhash::app
