#include <fmt/core.h>

#include "app/cli/options.hpp"
#include "app/reports/changes.hpp"
#include "app/terminal/console.hpp"
#include "base/text.hpp"
#include "baseline/log.hpp"
#include "compare/judge.hpp"

namespace fhash::app {
namespace {

class Log final : public Command {
public:
    Options options() override { return {json_option(json_)}; }

    Exit run(Operands operands, Console& console) override {
        if (operands.empty() || operands.size() > 2)
            throw Failure("name a manifest, and perhaps a path in it");
        std::uint64_t count = 0;
        ReadContext context({}, console.notify());
        Executor executor(context);
        log_history(Baseline(executor, operands[0]), operands.size() > 1 ? operands[1] : "",
                    [&](const HistoryRecord& record) {
                        ++count;
                        console.print(json_ ? as_json(record) : as_text(record, console));
                    });
        console.flush();
        console.say(Severity::note, operands[0] + ": " + counted(count, "change") +
                                        " in its history" +
                                        (operands.size() > 1 ? " for " + operands[1] : ""));
        return Exit::clean;
    }

private:
    static std::string as_json(const HistoryRecord& record) {
        JsonObject json;
        write_record(record, json);
        return json.line();
    }

    std::string as_text(const HistoryRecord& record, const Console& console) {
        std::string text;
        const std::string heading =
            fmt::format("generation {}, {}", record.generation, record.time.to_seconds());
        if (std::exchange(heading_, heading) != heading)
            text = console.paint(Colour::bold, heading) + '\n';

        const Verdict verdict = judge({record.before, record.after}, {});
        text +=
            printable(fmt::format("  {:10} {}", record.status, describe_subject(verdict))) + '\n';
        const bool is_same =
            record.before && record.after && !verdict.changes.content && !verdict.changes.type;
        if (record.before && !record.before->checksums.empty())
            text += (is_same ? "        " : "    old ") + record.before->checksums[0].digest.hex() +
                    '\n';
        if (record.after && !record.after->checksums.empty() && !is_same)
            text += "    new " + record.after->checksums[0].digest.hex() + '\n';
        return text;
    }

    bool json_ = false;
    std::string heading_;
};

}  // namespace

extern const CommandInfo log_command{"log", "MANIFEST [PATH]",
                                     "Show what updates have replaced, moved or dropped",
                                     R"(  fhash log manifest.json
  fhash log manifest.json photos/scan.tif
  fhash log manifest.json --json | jq -r '.old.digest // empty'
)",
                                     make_command<Log>};

}  // namespace fhash::app
