#include "app/reports/verdict_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/reports/changes.hpp"
#include "base/text.hpp"

namespace fhash::app {
namespace {

// In the order of Status.
constexpr std::array colours{Colour::green, Colour::yellow, Colour::red,  Colour::yellow,
                             Colour::red,   Colour::cyan,   Colour::blue, Colour::red};

Status status_at(std::size_t index) { return static_cast<Status>(index); }

/// Everything on a verdict's line after its status.
std::string details(const Verdict& verdict) {
    const std::string slash = verdict.subject().is_folder() ? "/" : "";
    std::string text = verdict.subject().path + slash;
    if (verdict.before && verdict.has_moved())
        text += " (from " + verdict.before->path + slash + ")";
    if (verdict.status == Status::unreadable) text += ": " + error_of(verdict);
    const char* separator = ": ";
    for (const Change& change : describe_changes(verdict))
        text += std::exchange(separator, ", ") + change.what + " " + change.before + " -> " +
                change.after;
    return printable(text);
}

}  // namespace

VerdictSink VerdictReport::sink() {
    return [this](const Verdict& verdict) {
        const bool ok = verdict.status == Status::ok;
        if (!ok && !verdict.implied) {
            console_.log(Severity::warning,
                         std::string(status_name(verdict.status)) + " " + details(verdict));
        }
        if (ok && !console_.verbose()) return;
        if (json_) return print_json(verdict);
        if (!verdict.implied || console_.verbose()) print_line(verdict);
    };
}

void VerdictReport::print_json(const Verdict& verdict) {
    JsonObject json;
    const Entry& subject = verdict.subject();
    json.text("status", status_name(verdict.status)).name("path", subject.path);
    if (verdict.before && verdict.has_moved()) json.name("from", verdict.before->path);
    if (!subject.is_file()) json.text("type", type_name(subject.type));
    if (verdict.status == Status::unreadable) json.text("error", error_of(verdict));
    std::vector<JsonObject> changes;
    for (const Change& change : describe_changes(verdict)) {
        changes.emplace_back()
            .name("what", change.what)
            .name("old", change.before)
            .name("new", change.after);
    }
    if (!changes.empty()) json.objects("changes", changes);
    console_.print(json.line());
}

void VerdictReport::print_line(const Verdict& verdict) {
    const std::string_view name = status_name(verdict.status);
    const std::string gap =
        fmt::format("{:{}}", "", status_name(Status::unreadable).size() + 1 - name.size());
    console_.print(console_.paint(colours[static_cast<std::size_t>(verdict.status)], name) + gap +
                   details(verdict) + '\n');
}

void VerdictReport::finish(const Tally& tally, const std::function<void(JsonObject&)>& add_more) {
    if (!json_) return;
    JsonObject counts;
    for (std::size_t i = 0; i < status_names.size(); ++i)
        counts.number(status_names[i], tally.count(status_at(i)));
    JsonObject last;
    last.object("summary", counts);
    if (add_more) add_more(last);
    console_.print(last.line());
}

std::string describe_counts(const Tally& tally) {
    std::string text = with_commas(tally.count(Status::ok)) + " ok";
    for (std::size_t i = 1; i < status_names.size(); ++i) {
        if (tally.count(status_at(i)) == 0) continue;
        text += ", " + with_commas(tally.count(status_at(i))) + " " + std::string(status_names[i]);
        if (tally.ignores(status_at(i))) text += " (ignored)";
    }
    return text;
}

Exit exit_for(const Tally& tally) {
    if (tally.found(Status::unreadable)) return Exit::trouble;
    return tally.found_differences() ? Exit::differences : Exit::clean;
}

Option ignore_option(StatusSet& target) {
    const auto take = [&target](std::string_view list) {
        while (!list.empty()) {
            const std::string_view name = take_until(list, ",");
            const auto* found = std::find(status_names.begin() + 1, status_names.end(), name);
            if (found == status_names.end()) {
                throw Failure(
                    "'" + std::string(name) +
                    "' is not modified, corrupt, metadata, missing, added, moved or unreadable");
            }
            target.add(status_at(found - status_names.begin()));
        }
    };
    return {"--ignore", "STATUS,...", "Do not report these, such as added,moved", take};
}

}  // namespace fhash::app
