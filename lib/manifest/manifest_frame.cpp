#include "manifest/manifest_frame.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "base/text.hpp"
#include "manifest/entry_json.hpp"
#include "manifest/header_check.hpp"
#include "text/json_fields.hpp"

namespace fhash {
namespace {

constexpr std::array required_keys{"format",     "version", "algorithm", "created",
                                   "generation", "root",    "scope"};

bool is_scope_key(std::string_view key) {
    constexpr std::array keys{"paths",           "followed",      "exclude", "one_file_system",
                              "follow",          "xattrs",        "shard",   "paths_base64",
                              "followed_base64", "exclude_base64"};
    return std::find(keys.begin(), keys.end(), key) != keys.end();
}

bool is_header_key(std::string_view key) {
    return key == "root_base64" || key == "requires" || key == "algorithms" || key == "count" ||
           key == "rules" || key == "parity" || key == "top" || key == "history" ||
           key == "check" || key == "created_ns" || key == "home" || key == "home_base64" ||
           key == "drafted_in" || key == "drafted_in_base64" || key == "packages" ||
           key == "packages_base64" ||
           std::find(required_keys.begin(), required_keys.end(), key) != required_keys.end();
}

/// Whether only the count follows the entries, as in every manifest that we wrote.
bool ends_as_written(const Input& input) {
    const std::string ending = input.ending(40);
    const std::size_t digits = ending.rfind(':') + 1;
    return ending.ends_with("}\n") &&
           std::string_view(ending).substr(0, digits).ends_with("\n],\"count\":");
}

void skip_entries(JsonStream& stream) {
    for (bool first = true; stream.next_item(']', first); first = false) stream.value();
}

/// Leaves the stream before the first entry.
void seek_entries(JsonStream& stream) {
    stream.expect('{');
    for (; stream.key() != "entries"; stream.expect(',')) stream.value(limits::scope_length);
    stream.expect('[');
}

/// If not, there is no telling what follows the entries, but they can be read up to the damage.
bool is_whole_document(Input& input) {
    try {
        JsonStream stream(input);
        seek_entries(stream);
        skip_entries(stream);
        return true;
    } catch (const JsonStream::Malformed&) {
        return false;
    }
}

Scope scope_from(const JsonFields& json) {
    Scope scope{.paths = json.names("paths"),
                .followed = json.names("followed"),
                .walk = {.excludes = json.names("exclude"),
                         .one_file_system = json.flag("one_file_system"),
                         .follow_links = json.flag("follow")},
                .xattrs = json.flag("xattrs"),
                .unknown = json.unknown_members(is_scope_key)};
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

std::vector<std::string> features_of(const JsonFields& json) {
    if (json.number("version") == 1) return {};
    if (!json.has("requires")) json.fail("requires", "is missing, which version 2 must have");
    std::vector<std::string> features = json.names("requires");
    for (const std::string& feature : features) {
        if (feature != several_algorithms_feature && feature != rules_feature &&
            feature != parity_feature)
            json.fail("requires", "names '" + feature + "', which this fhash lacks");
    }
    return features;
}

bool requires_feature(const JsonFields& json, std::string_view feature) {
    const std::vector<std::string> features = features_of(json);
    return std::count(features.begin(), features.end(), feature) > 0;
}

void read_optional_members(const nlohmann::json& object, const JsonFields& json, Header& header) {
    if (json.has("created_ns"))
        header.created.nanoseconds =
            static_cast<std::uint32_t>(json.number("created_ns") % 1'000'000'000);
    if (json.has("home")) header.home = json.name("home");
    if (json.has("drafted_in")) header.drafted_in = json.name("drafted_in");
    for (const std::string& package : json.names("packages")) {
        std::string_view version = package;
        const std::string name(take_until(version, " "));
        header.packages[name] = version;
    }
    if (json.has("history")) {
        const JsonFields history = json.object("history");
        header.history = {history.number("since"), history.has("head") ? history.text("head") : ""};
        if (history.has("bytes")) {
            header.history.start = history.number("start");
            header.history.bytes = history.number("bytes");
        }
    }
    if (auto top = read_member_entry(object, "top", header.algorithms); top && top->path == ".")
        header.top = std::move(top);
}

AlgorithmList algorithms_from(const JsonFields& json) {
    std::vector<std::string> names{json.text("algorithm")};
    if (requires_feature(json, several_algorithms_feature)) {
        for (std::string& name : json.names("algorithms")) names.push_back(std::move(name));
    }
    AlgorithmList algorithms;
    for (const std::string& name : names) {
        const Algorithm* const algorithm = find_algorithm(name);
        if (algorithm == nullptr)
            json.fail("algorithm", "is '" + name + "', which this fhash lacks");
        algorithms.add(*algorithm);
    }
    return algorithms;
}

Header header_from(const nlohmann::json& object, const JsonFields& json) {
    json.expect_format(manifest_format, newest_manifest_version);
    Header header{.algorithms = algorithms_from(json),
                  .created = json.time("created"),
                  .generation = json.number("generation"),
                  .root = json.name("root"),
                  .scope = scope_from(json.object("scope")),
                  .unknown = json.unknown_members(is_header_key)};
    if (header.root.empty() || header.root.find('\0') != std::string::npos)
        json.fail("root", "is not a path");
    if (requires_feature(json, rules_feature)) {
        try {
            header.scope.rules = Rules(json.names("rules"), "the list");
        } catch (const JsonStream::Malformed&) {
            throw;
        } catch (const Failure& failure) {
            json.fail("rules",
                      std::string("has one that this fhash does not know: ") + failure.what());
        }
    }
    if (requires_feature(json, parity_feature)) {
        const auto share = ParityShare::parse(json.text("parity"));
        if (!share) json.fail("parity", "is not a percentage");
        header.parity = *share;
    }
    read_optional_members(object, json, header);
    return header;
}

}  // namespace

ManifestFrame::ManifestFrame(Input& input) : stream_(std::make_unique<JsonStream>(input)) {
    input.allow_rereading();
    if (const auto byte = find_flipped_header_bit(input.peek()))
        header_error_ = input.name() + ": line 1, byte " + std::to_string(*byte) +
                        ": the header is damaged; a bit has flipped there";
    read_header(input);
    if (!header_follows_) return;
    stream_ = std::make_unique<JsonStream>(input);
    seek_entries(*stream_);
}

// Stops at the entries if the whole header has come by then; else reads the document to its end.
void ManifestFrame::read_header(Input& input) {
    JsonStream& stream = *stream_;
    auto json = nlohmann::json::object();
    const JsonFields fields(json, stream);
    std::uint64_t other_bytes = 0;
    stream.expect('{');
    for (bool first = true; stream.next_item('}', first); first = false) {
        const std::string key = stream.key();
        if ((is_header_key(key) && json.contains(key)) || (key == "entries" && header_follows_))
            fields.fail(key, "is repeated");
        if (key != "entries") {
            const std::string_view text =
                stream.value(key == "scope" ? limits::scope_length : limits::line_length);
            if (key != "scope" &&
                (other_bytes += key.size() + text.size()) > 4 * limits::line_length)
                stream.fail("the header is too long");
            json[key] = JsonFields::parse(text, stream);
            if (key == "count") declared_count_ = fields.number(key);
            if (fields.has("format") && fields.has("version"))
                fields.expect_format(manifest_format, newest_manifest_version);
            continue;
        }
        stream.expect('[');
        const auto present = [&](const char* required) { return json.contains(required); };
        const bool may_be_whole = std::all_of(required_keys.begin(), required_keys.end(), present);
        if (may_be_whole && (ends_as_written(input) || !is_whole_document(input))) {
            header_ = header_from(json, fields);
            return;
        }
        header_follows_ = true;
        skip_entries(stream);
    }
    stream.expect_end();
    header_ = header_from(json, fields);
    if (!header_follows_) fields.fail("entries", "is missing");
}

void ManifestFrame::read_ending(std::uint64_t count) {
    JsonStream& stream = *stream_;
    while (!header_follows_ && stream.next_item('}', false)) {
        const std::string key = stream.key();
        const auto value = JsonFields::parse(stream.value(), stream);
        if (key == "count" ? declared_count_.has_value() : is_header_key(key) || key == "entries")
            stream.fail('"' + key + "\" is repeated or out of place");
        if (key == "count" && value.is_number_unsigned())
            declared_count_ = value.get<std::uint64_t>();
    }
    if (!header_follows_) stream.expect_end();
    if (!declared_count_) stream.fail("\"count\" is missing or not a whole number");
    if (*declared_count_ != count) {
        stream.fail("\"count\" is " + std::to_string(*declared_count_) + ", but there are " +
                    std::to_string(count) + " entries; the manifest is damaged");
    }
}

}  // namespace fhash
