#include "baseline/scrub_state.hpp"

#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "text/base64.hpp"
#include "text/json_fields.hpp"
#include "text/json_object.hpp"

namespace fhash {
namespace {

constexpr std::string_view format = "fhash-scrub-state";
constexpr std::uint64_t version = 1;

void read_damage(JsonStream& stream, ScrubState& state) {
    stream.expect('[');
    for (bool first = true; stream.next_item(']', first); first = false) {
        const nlohmann::json json = JsonFields::parse(stream.value(), stream);
        const JsonFields item(json, stream);
        const std::string key = item.name("path");
        if (!is_plain_relative(
                std::string_view(key).substr(0, key.size() - (key.ends_with('/') ? 1 : 0)))) {
            item.fail("path", "is not inside the root");
        }
        ScrubState::Seen& seen = state.damage[key];
        if (const char* bad = item.has("rotten") ? "rotten" : "digest";
            item.has("expected") && item.has(bad))
            state.rot[key] = {Digest::from_hex(item.text("expected")).value_or(Digest()),
                              Digest::from_hex(item.text(bad)).value_or(Digest())};
        if (item.has("since")) seen.since = item.time("since");
        if (item.has("status")) seen.status = item.text("status");
        if (!item.has("digest")) continue;
        const auto digest = Digest::from_hex(item.text("digest"));
        if (!digest) item.fail("digest", "is not hexadecimal");
        seen.digest = *digest;
        seen.ctime = item.time("ctime");
    }
}

}  // namespace

ScrubState ScrubState::read(Input& input) {
    ScrubState state;
    JsonStream stream(input);
    auto json = nlohmann::json::object();
    const JsonFields fields(json, stream);
    if (!stream.accept('{')) fields.expect_format(format, version);
    for (bool first = true; stream.next_item('}', first); first = false) {
        const std::string key = stream.key();
        if (json.contains(key) || json.size() > 100) fields.fail(key, "is one key too many");
        if (key == "damage") read_damage(stream, state);
        json[key] = key == "damage" ? nlohmann::json() : JsonFields::parse(stream.value(), stream);
        if (fields.has("format") && fields.has("version")) fields.expect_format(format, version);
    }
    stream.expect_end();
    fields.expect_format(format, version);
    if (!fields.has("damage")) fields.fail("damage", "is missing");
    state.root = fields.name("root");
    if (fields.has("recorded_root")) state.recorded_root = fields.name("recorded_root");
    state.algorithm = fields.text("algorithm");
    state.shard = fields.text("shard");
    state.position = fields.name("position");
    if (fields.has("last_full_pass")) state.last_full_pass = fields.time("last_full_pass");
    if (fields.has("overflow")) state.overflow = fields.name("overflow");
    if (!fields.has("bookmarks")) return state;
    for (const JsonFields& item : fields.objects("bookmarks"))
        state.bookmarks[item.name("path")] = {item.number("offset"), item.time("mtime"),
                                              item.time("ctime"), item.base64("state_base64")};
    return state;
}

ScrubState ScrubState::read_of_tree(const std::string& path, const std::string& real_root,
                                    const std::string& recorded_root) {
    Input input(path);
    ScrubState state = read(input);
    if (state.root != real_root && state.recorded_root != recorded_root)
        throw Failure(path + " is the state of another scrub, of " + state.root);
    return state;
}

void ScrubState::tell_rot(KnownDamage& known, const Algorithm& by, KnownDamage::State state,
                          bool trusted) const {
    for (const auto& [path, digests] : rot) {
        const auto& [good, bad] = digests;
        if (good.size() != by.digest_size || bad.size() != by.digest_size) continue;
        const auto seen = damage.find(path);
        known.add({state,
                   Entry{.path = path, .checksums = {by, good}},
                   {.path = path, .checksums = {by, bad}},
                   seen != damage.end() ? seen->second.since.value_or(Timestamp::now())
                                        : Timestamp::now(),
                   trusted});
    }
    known.index_paths();
}

void ScrubState::write(Output& output) const {
    JsonObject json;
    json.text("format", format)
        .number("version", version)
        .name("root", root)
        .name("recorded_root", recorded_root)
        .text("algorithm", algorithm)
        .text("shard", shard)
        .name("position", position);
    if (last_full_pass) json.text("last_full_pass", last_full_pass->to_seconds());
    if (overflow) json.name("overflow", *overflow);
    std::vector<JsonObject> list;
    for (const auto& [path, bookmark] : bookmarks) {
        list.emplace_back()
            .name("path", path)
            .number("offset", bookmark.offset)
            .text("mtime", bookmark.mtime.to_nanoseconds())
            .text("ctime", bookmark.ctime.to_nanoseconds())
            .text("state_base64", to_base64(bookmark.state));
    }
    if (!list.empty()) json.objects("bookmarks", list);
    output.write(json.opening() + ",\"damage\":[");
    const char* separator = "\n";
    for (const auto& [key, seen] : damage) {
        JsonObject item;
        item.name("path", key);
        if (!seen.digest.empty())
            item.text("digest", seen.digest.hex()).text("ctime", seen.ctime.to_nanoseconds());
        if (const auto digests = rot.find(key); digests != rot.end())
            item.hex("expected", digests->second.first).hex("rotten", digests->second.second);
        if (!seen.status.empty()) item.text("status", seen.status);
        if (seen.since) item.text("since", seen.since->to_seconds());
        output.write(std::exchange(separator, ",\n") + item.str());
    }
    output.write("\n]}\n");
}

}  // namespace fhash
