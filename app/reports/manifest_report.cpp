#include "app/reports/manifest_report.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "manifest/manifest_writer.hpp"
#include "text/json_object.hpp"

namespace fhash::app {
namespace {

void add_time(JsonObject& json, std::string_view key, const std::optional<Timestamp>& time) {
    time ? json.text(key, time->to_seconds()) : json.null(key);
}

JsonObject scrub_as_json(const ManifestFacts& facts, const ScrubState& state) {
    JsonObject json;
    json.number("covered_files", facts.scrubbed.files)
        .number("files", facts.to_scrub.files)
        .number("covered_bytes", facts.scrubbed.bytes)
        .number("bytes", facts.to_scrub.bytes);
    add_time(json, "last_full_pass", state.last_full_pass);
    std::vector<JsonObject> damage;
    for (const auto& [path, seen] : state.damage) {
        JsonObject& item = damage.emplace_back().name("path", path);
        if (!seen.status.empty()) item.text("status", seen.status);
        add_time(item, "first_seen", seen.since);
    }
    return json.objects("damage", damage);
}

std::vector<std::string> scope_in_words(const Scope& scope) {
    std::vector<std::string> lines = scope.paths;
    for (const std::string& pattern : scope.walk.excludes) lines.push_back("--exclude " + pattern);
    if (scope.walk.one_file_system) lines.emplace_back("--one-file-system");
    if (scope.walk.follow_links) lines.emplace_back("--follow");
    if (scope.xattrs) lines.emplace_back("--xattrs");
    if (!scope.shard.is_whole()) lines.push_back("--shard " + scope.shard.text());
    return lines;
}

std::vector<std::string> damage_in_words(const ScrubState& state) {
    std::vector<std::string> lines;
    lines.reserve(state.damage.size());
    for (const auto& [path, seen] : state.damage)
        lines.push_back((seen.status.empty() ? "" : seen.status + " ") + path +
                        (seen.since ? ", first seen " + seen.since->to_seconds() : ""));
    return lines;
}

}  // namespace

std::string manifest_as_json(const ManifestFacts& facts) {
    const Header& header = facts.header;
    JsonObject json;
    json.name("root", facts.root)
        .object("scope", scope_to_json(header.scope))
        .names("rules", header.scope.rules.lines())
        .text("algorithm", header.algorithms.names())
        .number("generation", header.generation)
        .text("created", header.created.to_seconds());
    facts.signer.empty() ? json.null("signer") : json.text("signer", facts.signer);
    header.parity ? json.text("parity", header.parity.text()) : json.null("parity");
    json.boolean("signature_checked", facts.is_signature_checked)
        .number("entries", facts.entries)
        .number("files", facts.recorded.files)
        .number("bytes", facts.recorded.bytes)
        .names("corrupt", {facts.corrupt.begin(), facts.corrupt.end()})
        .names("held", {facts.held.begin(), facts.held.end()});
    if (facts.state) json.object("scrub", scrub_as_json(facts, *facts.state));
    return json.line();
}

std::string manifest_as_text(const ManifestFacts& facts, const Console& console) {
    const Header& header = facts.header;
    std::string text;
    const auto add = [&](std::string_view label, std::vector<std::string> lines) {
        if (lines.empty()) lines.emplace_back("none");
        for (const std::string& line : lines)
            text += console.paint(Colour::bold, fmt::format("{:11}", std::exchange(label, ""))) +
                    printable(line) + '\n';
    };
    add("root", {facts.root});
    add("scope", scope_in_words(header.scope));
    add("rules", header.scope.rules.lines());
    add("algorithm", {header.algorithms.names()});
    add("generation", {std::to_string(header.generation)});
    add("scanned", {header.created.to_seconds()});
    add("signer",
        {facts.signer.empty()
             ? "none"
             : "key " + facts.signer +
                   (facts.is_signature_checked ? ", checked" : ", not checked without --pubkey")});
    add("files",
        {with_commas(facts.recorded.files) + ", of " + with_commas(facts.entries) + " entries"});
    add("bytes",
        {with_commas(facts.recorded.bytes) + " (" + format_size(facts.recorded.bytes) + ")"});
    add("parity", {header.parity ? header.parity.text() : "none"});
    if (!facts.corrupt.empty()) add("corrupt", {facts.corrupt.begin(), facts.corrupt.end()});
    if (!facts.held.empty()) add("held", {facts.held.begin(), facts.held.end()});
    if (!facts.state) return text;
    add("this pass",
        {with_commas(facts.scrubbed.files) + " of " + counted(facts.to_scrub.files, "file") + ", " +
         format_size(facts.scrubbed.bytes) + " of " + format_size(facts.to_scrub.bytes)});
    add("last pass",
        {facts.state->last_full_pass ? facts.state->last_full_pass->to_seconds() : "none"});
    add("damage", damage_in_words(*facts.state));
    return text;
}

}  // namespace fhash::app
