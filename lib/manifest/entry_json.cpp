#include "manifest/entry_json.hpp"

#include <algorithm>
#include <bitset>
#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "base/text.hpp"
#include "text/base64.hpp"
#include "text/json_fields.hpp"

namespace fhash {
namespace {

enum class Key : std::uint8_t {
    path,
    type,
    size,
    mtime,
    mode,
    uid,
    gid,
    digest,
    target,
    device,
    error,
    corrupt,
    xattrs,
    path_base64,
    target_base64,
    unknown
};

constexpr std::array<std::string_view, static_cast<std::size_t>(Key::unknown)> key_names{
    "path",   "type",   "size",  "mtime",   "mode",   "uid",         "gid",          "digest",
    "target", "device", "error", "corrupt", "xattrs", "path_base64", "target_base64"};

/// Fills an Entry from nlohmann's SAX events: no tree is built, as there may be millions.
class EntryBuilder {
public:
    explicit EntryBuilder(const JsonStream& stream) : stream_(stream) {}

    bool has(Key key) const { return seen_[static_cast<std::size_t>(key)]; }

    bool start_object(std::size_t /*size*/) { return open(depth_ == 0); }
    bool start_array(std::size_t /*size*/) { return open(key_ == Key::xattrs); }
    bool end_object() { return close(); }
    bool end_array() { return close(); }
    bool null() { return check(false); }
    bool number_integer(std::int64_t /*negative*/) { return check(false); }
    bool number_float(double /*value*/, const std::string& /*text*/) { return check(false); }
    bool binary(nlohmann::json::binary_t& /*value*/) { return check(false); }
    bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                     const std::exception& /*error*/) {
        stream_.fail("an entry is not valid JSON");
    }

    bool key(const std::string& name) {
        if (depth_ != 1) return true;
        const std::size_t index =
            std::find(key_names.begin(), key_names.end(), name) - key_names.begin();
        key_ = static_cast<Key>(index);
        if (key_ != Key::unknown && seen_[index]) stream_.fail('"' + name + "\" is repeated");
        seen_.set(index);
        return true;
    }

    bool boolean(bool value) {
        if (key_ == Key::corrupt) entry.corrupt = value;
        return check(key_ == Key::corrupt);
    }

    bool number_unsigned(std::uint64_t value) {
        if (key_ == Key::size) entry.size = value;
        if (key_ == Key::uid) entry.uid = static_cast<std::uint32_t>(value);
        if (key_ == Key::gid) entry.gid = static_cast<std::uint32_t>(value);
        return check(key_ == Key::size ||
                     ((key_ == Key::uid || key_ == Key::gid) && value <= UINT32_MAX));
    }

    bool string(const std::string& value) { return check(take_string(value)); }

    Entry entry;

private:
    template <class Field, class Value>
    static bool assign(Field& field, std::optional<Value> value) {
        if (value) field = std::move(*value);
        return value.has_value();
    }

    bool take_string(const std::string& value) {
        switch (key_) {
            case Key::path:
                if (!has(Key::path_base64)) entry.path = value;
                return true;
            case Key::target:
            case Key::device:
                if (!has(Key::target_base64)) entry.target = value;
                return true;
            case Key::path_base64: return assign(entry.path, from_base64(value));
            case Key::target_base64: return assign(entry.target, from_base64(value));
            case Key::type: return assign(entry.type, type_named(value));
            case Key::mtime: return assign(entry.mtime, Timestamp::parse(value));
            case Key::digest: return assign(entry.digest, Digest::from_hex(value));
            case Key::mode:
                return assign(entry.mode, parse_number<std::uint16_t>(value, 8)) &&
                       *entry.mode <= 07777;
            case Key::error: return !(entry.error = value).empty();
            default: return false;
        }
    }

    /// A value has come, which the current key takes or not. Nested values are not ours to judge.
    bool check(bool taken) const {
        if (depth_ == 0 && !taken) stream_.fail("an entry is not an object");
        if (depth_ == 1 && !taken && key_ != Key::unknown) {
            stream_.fail('"' + std::string(key_names[static_cast<std::size_t>(key_)]) +
                         "\" has a wrong value");
        }
        return true;
    }

    bool open(bool allowed) {
        check(allowed);
        key_ = Key::unknown;
        ++depth_;
        return true;
    }

    bool close() {
        --depth_;
        return true;
    }

    const JsonStream& stream_;
    std::size_t depth_ = 0;
    Key key_ = Key::unknown;
    std::bitset<key_names.size() + 1> seen_;
};

Xattrs xattrs_in(std::string_view entry_text, const JsonStream& stream) {
    const nlohmann::json entry = JsonFields::parse(entry_text, stream);
    Xattrs xattrs;
    for (const JsonFields& item : JsonFields(entry, stream).objects("xattrs")) {
        xattrs.emplace_back(item.name("name"), item.base64("value_base64"));
    }
    std::sort(xattrs.begin(), xattrs.end());
    return xattrs;
}

}  // namespace

JsonObject entry_to_json(const Entry& entry) {
    JsonObject json;
    json.name("path", entry.path).text("type", type_name(entry.type));
    if (entry.size) json.number("size", *entry.size);
    if (entry.mtime) json.text("mtime", entry.mtime->to_nanoseconds());
    if (!entry.target.empty())
        json.name(entry.type == FileType::symlink ? "target" : "device", entry.target);
    if (entry.mode) json.text("mode", mode_text(*entry.mode));
    if (entry.uid) json.number("uid", *entry.uid);
    if (entry.gid) json.number("gid", *entry.gid);
    if (!entry.xattrs.empty()) {
        std::vector<JsonObject> list;
        for (const auto& [name, value] : entry.xattrs) {
            list.emplace_back().name("name", name).text("value_base64", to_base64(value));
        }
        json.objects("xattrs", list);
    }
    if (!entry.digest.empty()) json.text("digest", entry.digest.hex());
    if (!entry.error.empty()) json.text("error", entry.error);
    if (entry.corrupt) json.boolean("corrupt", true);
    return json;
}

Entry read_entry(JsonStream& stream, const Algorithm& algorithm) {
    const std::string_view text = stream.value();
    EntryBuilder builder(stream);
    nlohmann::json::sax_parse(text, &builder);

    Entry& entry = builder.entry;
    if (builder.has(Key::xattrs)) entry.xattrs = xattrs_in(text, stream);
    if (!builder.has(Key::type) || entry.path.empty())
        stream.fail("an entry lacks its path or type");
    if (entry.path.size() > limits::path_length) stream.fail("a path is too long");
    if (!is_plain_relative(entry.path)) {
        stream.fail("the path '" + entry.path + "' is absolute, or has an empty, '.' or '..' part");
    }
    if (entry.is_file() && entry.error.empty()) {
        if (entry.digest.size() != algorithm.digest_size) {
            stream.fail(entry.path + " has no " + std::string(algorithm.name) + " digest");
        }
        entry.algorithm = &algorithm;
    } else {
        entry.digest = {};
    }
    return std::move(entry);
}

}  // namespace fhash
