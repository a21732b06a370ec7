#include "manifest/manifest_writer.hpp"

#include "manifest/entry_json.hpp"

namespace fhash {
namespace {

JsonObject scope_to_json(const Scope& scope) {
    JsonObject json;
    json.names("paths", scope.paths);
    if (!scope.followed.empty()) json.names("followed", scope.followed);
    if (!scope.walk.excludes.empty()) json.names("exclude", scope.walk.excludes);
    if (scope.walk.one_file_system) json.boolean("one_file_system", true);
    if (scope.walk.follow_links) json.boolean("follow", true);
    if (scope.xattrs) json.boolean("xattrs", true);
    if (!scope.shard.is_whole()) json.text("shard", scope.shard.text());
    return json;
}

// It refuses whatever ManifestReader would, so that a manifest which was written can be read.
class ManifestWriter final : public EntryWriter {
public:
    ManifestWriter(Output& output, const Header& header) : output_(output) {
        JsonObject json;
        json.text("format", manifest_format)
            .number("version", manifest_version)
            .text("algorithm", header.algorithm->name)
            .text("created", header.created.to_seconds())
            .number("generation", header.generation)
            .name("root", header.root)
            .object("scope", scope_to_json(header.scope));
        if (json.opening().size() > limits::scope_length)
            throw Failure("too many operands for one manifest");
        output_.write(json.opening() + ",\"entries\":[");
    }

    std::optional<Error> add(const Entry& entry) override {
        if (count_ > 0 && compare_order(previous_, entry) >= 0)
            return Error{0, "is repeated or out of order"};
        const JsonObject json = entry_to_json(entry);
        if (json.opening().size() >= limits::line_length ||
            entry.path.size() > limits::path_length) {
            return Error{0, "its name or attributes are too long for a manifest"};
        }
        line_.assign(count_++ == 0 ? "\n" : ",\n").append(json.opening()) += '}';
        output_.write(line_);
        previous_.path = entry.path;
        previous_.type = entry.type;
        return std::nullopt;
    }

    void finish() override { output_.write("\n],\"count\":" + std::to_string(count_) + "}\n"); }

private:
    Output& output_;
    std::uint64_t count_ = 0;
    Entry previous_;
    std::string line_;
};

}  // namespace

std::unique_ptr<EntryWriter> manifest_writer(Output& output, const Header& header) {
    return std::make_unique<ManifestWriter>(output, header);
}

}  // namespace fhash
