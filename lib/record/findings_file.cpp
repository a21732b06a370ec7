#include "record/findings_file.hpp"

#include <nlohmann/json.hpp>

#include "base/limits.hpp"
#include "manifest/entry_json.hpp"

namespace fhash {
namespace {

std::uint64_t findings_counted_by(const JsonFields& summary) {
    std::uint64_t count = 0;
    for (const std::string_view status : status_names) {
        if (const std::string key(status); key != "ok" && summary.has(key))
            count += summary.number(key);
    }
    return count;
}

}  // namespace

void read_findings(const std::string& path, const AlgorithmList& algorithms,
                   const FindingsVisitor& visit) {
    Input input(path);
    JsonStream stream(input);
    std::uint64_t count = 0;
    while (!stream.at_end()) {
        if (!stream.is_at('{'))
            stream.fail("expected the objects that 'fhash verify --json' or 'jq -c' writes");
        const nlohmann::json json =
            JsonFields::parse(stream.value(3 * limits::line_length), stream);
        const JsonFields line(json, stream);
        if (line.has("summary") && visit.summary)
            visit.summary(line, count == findings_counted_by(line.object("summary")));
        if (line.has("summary") || line.text("status") == "ok") continue;
        ++count;
        if (line.has("parity_of") || line.has("history")) continue;
        if (line.text("status") == "unreadable") {
            visit.unreadable(line);
            continue;
        }
        Pair pair;
        try {
            pair = {read_member_entry(json, "old", algorithms),
                    read_member_entry(json, "new", algorithms)};
        } catch (const JsonStream::Malformed& damage) {
            stream.fail(std::string("not a finding for this manifest: ") + damage.what());
        }
        if (!pair.before && !pair.after)
            line.fail("new", "is missing; this is not the output of 'fhash verify --json'");
        // A reviewer sees the path, so that must be what is accepted.
        if (line.name("path") != pair.subject().path) line.fail("path", "is not that of its entry");
        visit.finding(pair);
    }
}

}  // namespace fhash
