#include "manifest/manifest_writer.hpp"

#include "base/path.hpp"
#include "manifest/entry_json.hpp"
#include "manifest/header_check.hpp"

namespace fhash {
namespace {

// It refuses whatever ManifestReader would, so that a manifest which was written can be read.
class ManifestWriter final : public EntryWriter {
public:
    ManifestWriter(Output& output, const Header& header)
        : output_(output), privacy_(output, header) {
        write_header(output, header);
    }

    std::optional<Error> format(const Entry& entry, EntryText& out) const override {
        std::string key = entry.order_key();
        if (out.count > 0 && key <= out.last) return out_of_order();
        if (!is_plain_relative(entry.path)) return Error{0, "is not inside the manifest's root"};
        const std::size_t start = out.text.size();
        JsonObject json(std::move(out.text += ",\n"));
        write_entry(entry, json, true);
        out.text = json.close();
        if (out.text.size() - start > limits::line_length ||
            entry.path.size() > limits::path_length) {
            out.text.resize(start);
            return Error{0, "its name or attributes are too long for a manifest"};
        }
        privacy_.note(entry);
        if (out.count++ == 0) out.first = key;
        out.last = std::move(key);
        return std::nullopt;
    }

    void write(const EntryText& text) override {
        if (text.count == 0) return;
        if (count_ > 0 && text.first <= last_) throw Failure(text.first, out_of_order());
        output_.write(std::string_view(text.text).substr(count_ == 0 ? 1 : 0));
        count_ += text.count;
        last_ = text.last;
    }

    void finish() override {
        output_.write("\n],\"count\":" + std::to_string(count_) + "}\n");
        privacy_.apply();
    }

private:
    static Error out_of_order() { return {0, "is repeated or out of order"}; }

    Output& output_;
    mutable ManifestPrivacy privacy_;
    std::uint64_t count_ = 0;
    std::string last_;
};

}  // namespace

ManifestPrivacy::ManifestPrivacy(Output& output, const Header& header)
    : output_(output), group_(output.group()) {
    if (header.top && header.root.starts_with('/')) note(*header.top);
}

void ManifestPrivacy::note(const Entry& entry) {
    if (!entry.mode || !(entry.is_file() || entry.is_folder())) return;
    const unsigned needed = entry.is_folder() ? 05 : 04;
    const bool is_public = (*entry.mode & needed) == needed;
    const bool is_for_group =
        entry.gid == group_ ? (*entry.mode >> 3 & needed) == needed : is_public;
    const unsigned mask = 0700 | (is_for_group ? 0070 : 0) | (is_public ? 0007 : 0);
    if ((mask_.load(std::memory_order_relaxed) & ~mask) != 0) mask_ &= mask;
}

JsonObject scope_to_json(const Scope& scope) {
    JsonObject json;
    json.names("paths", scope.paths);
    if (!scope.followed.empty()) json.names("followed", scope.followed);
    if (!scope.walk.excludes.empty()) json.names("exclude", scope.walk.excludes);
    if (scope.walk.one_file_system) json.boolean("one_file_system", true);
    if (scope.walk.follow_links) json.boolean("follow", true);
    if (scope.xattrs) json.boolean("xattrs", true);
    if (!scope.shard.is_whole()) json.text("shard", scope.shard.text());
    return json.members(scope.unknown);
}

void write_header(Output& output, const Header& header) {
    const AlgorithmList& algorithms = header.algorithms;
    JsonObject json;
    std::vector<std::string> features;
    if (algorithms.size() > 1) features.emplace_back(several_algorithms_feature);
    if (!header.scope.rules.empty()) features.emplace_back(rules_feature);
    if (header.parity) features.emplace_back(parity_feature);
    json.text("format", manifest_format)
        .number("version", newest_manifest_version)
        .names("requires", features);
    json.text("algorithm", algorithms[0].name);
    if (algorithms.size() > 1) {
        std::vector<std::string> names;
        for (std::size_t i = 0; i < algorithms.size(); ++i) names.emplace_back(algorithms[i].name);
        json.names("algorithms", names);
    }
    json.text("created", header.created.to_seconds());
    if (header.created.nanoseconds != 0) json.number("created_ns", header.created.nanoseconds);
    json.number("generation", header.generation).name("root", header.root);
    if (!header.home.empty()) json.name("home", header.home);
    if (!header.drafted_in.empty()) json.name("drafted_in", header.drafted_in);
    // With an operand for each file, the scope is too long to be copied about.
    const std::string before_scope = json.opening() + ",\"scope\":";
    const JsonObject scope = scope_to_json(header.scope);
    json = {};
    if (!header.scope.rules.empty()) json.names("rules", header.scope.rules.lines());
    if (header.parity) json.text("parity", header.parity.text());
    if (header.top) {
        JsonObject top;
        write_entry(*header.top, top);
        json.object("top", top);
    }
    if (const auto& [since, head, start, bytes] = header.history;
        header.history.exists() || (since > 0 && since < header.generation)) {
        JsonObject history;
        history.number("since", since);
        if (!head.empty()) history.text("head", head);
        if (bytes > 0) history.number("start", start).number("bytes", bytes);
        json.object("history", history);
    }
    std::vector<std::string> packages;
    for (const auto& [name, version] : header.packages)
        packages.emplace_back(name).append(" ").append(version);
    if (!packages.empty()) json.names("packages", packages);
    json.members(header.unknown);
    if (scope.opening().size() >= limits::scope_length)
        throw Failure("too many operands for one manifest");
    const std::string_view rest = std::string_view(json.opening()).substr(1);
    const std::array<std::string_view, 4> line{before_scope, scope.opening(),
                                               rest.empty() ? "}" : "},", rest};
    for (const std::string_view part : line) output.write(part);
    output.write(header_check_member(line) + ",\"entries\":[");
}

std::unique_ptr<EntryWriter> manifest_writer(Output& output, const Header& header) {
    return std::make_unique<ManifestWriter>(output, header);
}

}  // namespace fhash
