#include "manifest/manifest_reader.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "manifest/entry_json.hpp"
#include "text/json_fields.hpp"

namespace fhash {
namespace {

constexpr std::array required_keys{"format",     "version", "algorithm", "created",
                                   "generation", "root",    "scope"};

bool is_header_key(const std::string& key) {
    return key == "root_base64" ||
           std::find(required_keys.begin(), required_keys.end(), key) != required_keys.end();
}

/// Whether only the count follows the entries, as in every manifest that we wrote.
bool ends_as_written(const Input& input) {
    const std::string ending = input.ending(40);
    const std::size_t digits = ending.rfind(':') + 1;
    return ending.ends_with("}\n") &&
           std::string_view(ending).substr(0, digits).ends_with("\n],\"count\":");
}

Scope scope_from(const JsonFields& json) {
    Scope scope{.paths = json.names("paths"),
                .followed = json.names("followed"),
                .walk = {.excludes = json.names("exclude"),
                         .one_file_system = json.flag("one_file_system"),
                         .follow_links = json.flag("follow")},
                .xattrs = json.flag("xattrs")};
    if (json.has("shard")) {
        const auto shard = Shard::parse(json.text("shard"));
        if (!shard) json.fail("shard", "is not K/N");
        scope.shard = *shard;
    }
    for (const std::string& path : scope.paths) {
        if (path != "." && !is_plain_relative(path))
            json.fail("paths", "holds '" + path + "', which is not inside the root");
    }
    std::sort(scope.paths.begin(), scope.paths.end());
    std::sort(scope.followed.begin(), scope.followed.end());
    return scope;
}

Header header_from(const JsonFields& json) {
    json.expect_format(manifest_format, manifest_version);
    Header header{.algorithm = find_algorithm(json.text("algorithm")),
                  .created = json.time("created"),
                  .generation = json.number("generation"),
                  .root = json.name("root"),
                  .scope = scope_from(json.object("scope"))};
    if (header.algorithm == nullptr)
        json.fail("algorithm", "is '" + json.text("algorithm") + "', which this fhash lacks");
    if (header.root.empty() || header.root.find('\0') != std::string::npos)
        json.fail("root", "is not a path");
    return header;
}

}  // namespace

bool looks_like_manifest(Input& input) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    const std::size_t first = start.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && start[first] == '{';
}

ManifestReader::ManifestReader(Input& input) {
    input.allow_rewind();
    read_header(input);
    if (header_follows_) seek_entries(input);
}

// Stops at the entries if the whole header has come by then; else reads the document to its end.
void ManifestReader::read_header(Input& input) {
    JsonStream& stream = stream_.emplace(input);
    auto json = nlohmann::json::object();
    const JsonFields fields(json, stream);
    stream.expect('{');
    for (bool first = true; stream.next_item('}', first); first = false) {
        const std::string key = stream.key();
        if (json.contains(key) || (key == "entries" && header_follows_))
            fields.fail(key, "is repeated");
        if (key != "entries") {
            auto value = JsonFields::parse(
                stream.value(key == "scope" ? limits::scope_length : limits::line_length), stream);
            if (key == "count" || is_header_key(key)) json[key] = std::move(value);
            if (key == "count") declared_count_ = fields.number(key);
            if (fields.has("format") && fields.has("version"))
                fields.expect_format(manifest_format, manifest_version);
            continue;
        }
        stream.expect('[');
        const auto present = [&](const char* required) { return json.contains(required); };
        if (std::all_of(required_keys.begin(), required_keys.end(), present) &&
            ends_as_written(input)) {
            header_ = header_from(fields);
            return;
        }
        header_follows_ = true;
        for (bool first_entry = true; stream.next_item(']', first_entry); first_entry = false)
            stream.value();
    }
    stream.expect_end();
    header_ = header_from(fields);
    if (!header_follows_) fields.fail("entries", "is missing");
}

void ManifestReader::seek_entries(Input& input) {
    JsonStream& stream = stream_.emplace(input);
    stream.expect('{');
    for (; stream.key() != "entries"; stream.expect(',')) stream.value(limits::scope_length);
    stream.expect('[');
}

std::optional<Entry> ManifestReader::next() {
    if (ended_) return std::nullopt;
    if (!stream_->next_item(']', count_ == 0)) {
        read_ending();
        return std::nullopt;
    }
    Entry entry = read_entry(*stream_, *header_.algorithm);
    if (count_++ > 0 && compare_order(previous_, entry) >= 0) {
        stream_->fail(
            entry.path +
            " is repeated or out of order; entries are sorted by the bytes of their paths");
    }
    previous_.path = entry.path;
    previous_.type = entry.type;
    return entry;
}

void ManifestReader::read_ending() {
    JsonStream& stream = *stream_;
    while (!header_follows_ && stream.next_item('}', false)) {
        const std::string key = stream.key();
        const auto value = JsonFields::parse(stream.value(), stream);
        if (is_header_key(key) || key == "entries" || (key == "count" && declared_count_)) {
            stream.fail('"' + key + "\" is repeated or out of place");
        }
        if (key == "count" && value.is_number_unsigned())
            declared_count_ = value.get<std::uint64_t>();
    }
    if (!header_follows_) stream.expect_end();
    if (!declared_count_) stream.fail("\"count\" is missing or not a whole number");
    if (*declared_count_ != count_) {
        stream.fail("\"count\" is " + std::to_string(*declared_count_) + ", but there are " +
                    std::to_string(count_) + " entries; the manifest is damaged");
    }
    ended_ = true;
}

}  // namespace fhash
