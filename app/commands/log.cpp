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
    Options options() override { return {flag("--json", json_)}; }

    Exit run(Operands operands, Console& console) override {
        if (operands.empty() || operands.size() > 2)
            throw Failure("name a manifest, and optionally one path in it");
        std::uint64_t count = 0;
        ReadContext context({}, console.notify());
        Executor executor(context);
        log_history(
            Baseline(executor, operands[0]), operands.size() > 1 ? operands[1] : "",
            [&](const Provenance& provenance) { print(provenance, console); },
            [&](const HistoryRecord& record) {
                ++count;
                console.print(json_ ? as_json(record) : as_text(record, console));
            });
        flush_provenance(console);
        console.flush();
        console.set_summary({.counts = {count > 0 ? counted(count, "change") : "no changes"},
                             .subject = (operands.size() > 1 ? "to " + operands[1] + " in" : "in") +
                                        std::string(" the history of ") + operands[0]});
        return Exit::clean;
    }

private:
    void print(const Provenance& provenance, Console& console) {
        flush_provenance(console);
        if (json_) {
            pending_ = provenance;
            return;
        }
        console.print(heading(provenance.generation, provenance.time, console));
        for (const std::string& line : provenance.lines())
            console.print("  # " + printable(line) + '\n');
    }

    /// In JSON, the first record of a generation carries it. This is for one that has none.
    void flush_provenance(Console& console) {
        if (!pending_) return;
        JsonObject json;
        json.number("generation", pending_->generation).text("time", pending_->time.to_seconds());
        json.text("status", "scope").text("path", ".").null("old").null("new");
        console.print(json.object("provenance", pending_->json()).line());
        pending_.reset();
    }

    std::string as_json(const HistoryRecord& record) {
        JsonObject json;
        write_record(record, json);
        if (const auto provenance = std::exchange(pending_, std::nullopt))
            json.object("provenance", provenance->json());
        return json.line();
    }

    /// "" if it has just been given.
    std::string heading(std::uint64_t generation, Timestamp time, const Console& console) {
        const std::string text = fmt::format("generation {}, {}", generation, time.to_seconds());
        return std::exchange(heading_, text) != text ? console.paint(Colour::bold, text) + '\n'
                                                     : "";
    }

    std::string as_text(const HistoryRecord& record, const Console& console) {
        std::string text = heading(record.generation, record.time, console);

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
    std::optional<Provenance> pending_;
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
