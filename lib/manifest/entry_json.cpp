#include "manifest/entry_json.hpp"

#include <algorithm>
#include <bitset>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/record_check.hpp"
#include "fs/inode_flags.hpp"
#include "manifest/checkpoint_text.hpp"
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
    digests,
    mount,
    check,
    chattr,
    nlink,
    unhashed,
    packaged,
    path_base64,
    target_base64,
    unknown
};

constexpr std::array<std::string_view, static_cast<std::size_t>(Key::unknown)> key_names{
    "path",   "type",   "size",     "mtime",    "mode",        "uid",          "gid",   "digest",
    "target", "device", "error",    "corrupt",  "xattrs",      "digests",      "mount", "check",
    "chattr", "nlink",  "unhashed", "packaged", "path_base64", "target_base64"};

constexpr std::size_t check_digits = 16;

std::optional<std::uint64_t> parse_check(std::string_view text) {
    const auto bytes = text.size() == check_digits ? Digest::from_hex(text) : std::nullopt;
    if (!bytes) return std::nullopt;
    std::uint64_t value = 0;
    for (const std::uint8_t byte : bytes->bytes()) value = value << 8 | byte;
    return value;
}

Digest check_bytes(std::uint64_t value) {
    std::array<std::uint8_t, check_digits / 2> bytes{};
    for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, value >>= 8)
        *byte = static_cast<std::uint8_t>(value);
    return Digest(bytes);
}

/// Fills an Entry from nlohmann's SAX events: no tree is built, as there may be millions.
class EntryBuilder {
public:
    explicit EntryBuilder(const JsonStream& stream) : stream_(stream) {}

    bool has(Key key) const { return seen_[static_cast<std::size_t>(key)]; }

    bool start_object(std::size_t /*size*/) { return open(depth_ == 0 || key_ == Key::digests); }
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
        if (key_ == Key::mount) entry.is_mount = value;
        if (key_ == Key::packaged) entry.is_packaged = value;
        if (key_ == Key::unhashed) is_unhashed = value;
        return check(key_ == Key::corrupt || key_ == Key::mount || key_ == Key::packaged ||
                     key_ == Key::unhashed);
    }

    bool number_unsigned(std::uint64_t value) {
        if (key_ == Key::size) entry.size = value;
        if (key_ == Key::uid) entry.uid = static_cast<std::uint32_t>(value);
        if (key_ == Key::gid) entry.gid = static_cast<std::uint32_t>(value);
        if (key_ == Key::nlink) entry.nlink = static_cast<std::uint32_t>(value);
        return check(
            key_ == Key::size ||
            ((key_ == Key::uid || key_ == Key::gid || key_ == Key::nlink) && value <= UINT32_MAX));
    }

    bool string(const std::string& value) { return check(take_string(value)); }

    Entry entry;
    Digest digest;
    bool is_unhashed = false;
    std::optional<std::uint64_t> recorded_check;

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
            case Key::digest: return assign(digest, Digest::from_hex(value));
            case Key::mode:
                return assign(entry.mode, parse_number<std::uint16_t>(value, 8)) &&
                       *entry.mode <= 07777;
            case Key::check: recorded_check = parse_check(value); return true;
            case Key::chattr: return assign(entry.flags, parse_inode_flags(value));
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

bool is_entry_key(std::string_view key) {
    return key == "checkpoints" ||
           std::find(key_names.begin(), key_names.end(), key) != key_names.end();
}

/// The members that few entries have are read from a parsed tree.
void read_rare_members(const JsonFields& json, const AlgorithmList& algorithms, Entry& entry) {
    if (json.has("xattrs")) {
        for (const JsonFields& item : json.objects("xattrs"))
            entry.xattrs.emplace_back(item.name("name"), item.base64("value_base64"));
        std::sort(entry.xattrs.begin(), entry.xattrs.end());
    }
    for (std::size_t i = 1; i < algorithms.size() && !entry.checksums.empty(); ++i) {
        const std::string name(algorithms[i].name);
        const auto digest = Digest::from_hex(json.object("digests").text(name));
        if (!digest || digest->size() != algorithms[i].digest_size)
            json.fail(name, "is not a digest of that algorithm");
        entry.checksums.add({&algorithms[i], *digest});
    }
    entry.unknown = json.unknown_members(is_entry_key);
}

/// Takes members off the text of an entry, in the order in which they are written.
class PlainMembers {
public:
    explicit PlainMembers(std::string_view text) : rest_(text) {}

    /// Inlined, so that the comparison is one of a known length.
    [[gnu::always_inline]] bool take(std::string_view literal) {
        if (rest_.size() < literal.size() ||
            std::memcmp(rest_.data(), literal.data(), literal.size()) != 0)
            return false;
        rest_.remove_prefix(literal.size());
        return true;
    }

    /// After its opening quote. Whatever interprets it must refuse backslashes and control
    /// characters.
    std::string_view string() {
        const std::size_t end = rest_.find('"');
        valid &= end != std::string_view::npos;
        const std::string_view value = rest_.substr(0, end);
        rest_.remove_prefix(std::min(value.size() + 1, rest_.size()));
        return value;
    }

    std::string_view name() {
        const std::string_view value = string();
        unsigned special = 0;  // no early exit, so that the loop is vectorised
        unsigned bits = 0;
        for (const unsigned char c : value) {
            special |= static_cast<unsigned>(c < ' ' || c == '\\');
            bits |= c;
        }
        valid &= special == 0 && (bits < 0x80 || is_utf8(value));
        return value;
    }

    template <class Number>
    Number number() {
        Number value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        const std::size_t digits = end - rest_.data();
        valid &= error == std::errc() && (digits == 1 || rest_.front() != '0');
        rest_.remove_prefix(digits);
        return value;
    }

    template <class Value>
    Value expect(const std::optional<Value>& value) {
        valid &= value.has_value();
        return value.value_or(Value());
    }

    Checksum checksum(const Algorithm& algorithm) {
        Checksum taken{&algorithm, expect(Digest::from_hex(string()))};
        valid &= taken.digest.size() == algorithm.digest_size;
        return taken;
    }

    bool ended() { return valid && rest_ == "}"; }

    bool valid = true;

private:
    std::string_view rest_;
};

}  // namespace

void write_entry(const Entry& entry, JsonObject& json, bool with_checkpoints) {
    json.name("path", entry.path).text("type", type_name(entry.type));
    if (entry.size) json.number("size", *entry.size);
    if (entry.mtime) json.text("mtime", entry.mtime->to_nanoseconds());
    if (!entry.target.empty())
        json.name(entry.type == FileType::symlink ? "target" : "device", entry.target);
    if (entry.mode) json.text("mode", mode_text(*entry.mode));
    if (entry.uid) json.number("uid", *entry.uid);
    if (entry.gid) json.number("gid", *entry.gid);
    if (entry.flags) json.text("chattr", inode_flags_text(*entry.flags));
    if (entry.nlink) json.number("nlink", *entry.nlink);
    if (!entry.xattrs.empty()) {
        std::vector<JsonObject> list;
        for (const auto& [name, value] : entry.xattrs)
            list.emplace_back().name("name", name).text("value_base64", to_base64(value));
        json.objects("xattrs", list);
    }
    const Checksums& checksums = entry.checksums;
    if (!checksums.empty()) json.hex("digest", checksums[0].digest);
    if (checksums.size() > 1) {
        JsonObject digests;
        for (std::size_t i = 1; i < checksums.size(); ++i)
            digests.hex(checksums[i].algorithm->name, checksums[i].digest);
        json.object("digests", digests);
    }
    if (with_checkpoints && checksums.have_checkpoints_for(entry.size.value_or(0)))
        json.names("checkpoints", checkpoint_texts(checksums));
    if (entry.is_file() && checksums.empty() && entry.error.empty()) json.boolean("unhashed", true);
    if (entry.is_packaged) json.boolean("packaged", true);
    if (!entry.error.empty()) json.text("error", entry.error);
    if (entry.corrupt) json.boolean("corrupt", true);
    if (entry.is_mount) json.boolean("mount", true);
    json.members(entry.unknown).hex("check", check_bytes(recorded_check(entry)));
}

Entry read_entry(JsonStream& stream, const AlgorithmList& algorithms, bool may_be_root) {
    const std::string_view text = stream.value();
    EntryBuilder builder(stream);
    nlohmann::json::sax_parse(text, &builder);

    Entry& entry = builder.entry;
    if (!builder.has(Key::type) || entry.path.empty())
        stream.fail("an entry lacks its path or type");
    if (entry.path.size() > limits::path_length) stream.fail("a path is too long");
    if (!is_plain_relative(entry.path) && !(may_be_root && entry.path == "."))
        stream.fail("the path '" + entry.path + "' is absolute, or has an empty, '.' or '..' part");
    if (entry.is_file() && entry.error.empty() &&
        !(builder.is_unhashed && builder.digest.empty())) {
        if (builder.digest.size() != algorithms[0].digest_size)
            stream.fail(entry.path + " has no " + std::string(algorithms[0].name) + " digest");
        entry.checksums = {algorithms[0], builder.digest};
    }
    if (builder.has(Key::xattrs) || builder.has(Key::unknown) || algorithms.size() > 1) {
        // Keys that we do not know may be repeated.
        const nlohmann::json json = builder.has(Key::xattrs) || algorithms.size() > 1
                                        ? JsonFields::parse(text, stream)
                                        : nlohmann::json::parse(text);
        read_rare_members({json, stream}, algorithms, entry);
        if (const auto list = json.find("checkpoints"); list != json.end() && list->is_array()) {
            std::vector<std::string_view> texts;
            for (const nlohmann::json& item : *list)
                texts.emplace_back(
                    item.is_string() ? std::string_view(item.get_ref<const std::string&>()) : "");
            adopt_checkpoints(texts, entry);
        }
    }
    if (builder.recorded_check) entry.check_error = *builder.recorded_check ^ check_value(entry);
    return std::move(entry);
}

std::optional<Entry> read_member_entry(const nlohmann::json& object, const std::string& key,
                                       const AlgorithmList& algorithms) {
    if (!object.contains(key) || object[key].is_null()) return std::nullopt;
    Input text = Input::from_memory('"' + key + '"', object[key].dump());
    JsonStream stream(text);
    return read_entry(stream, algorithms, true);
}

bool read_plain_entry(std::string_view text, const AlgorithmList& algorithms, Entry& entry) {
    PlainMembers members(text);
    if (!members.take(R"({"path":")")) return false;
    entry.path = members.name();
    if (!members.take(R"(,"type":")")) return false;
    entry.type = members.expect(type_named(members.string()));
    if (members.take(R"(,"size":)")) entry.size = members.number<std::uint64_t>();
    if (members.take(R"(,"mtime":")"))
        entry.mtime = members.expect(Timestamp::parse(members.string()));
    if (members.take(R"(,"target":")")) entry.target = members.name();
    if (members.take(R"(,"mode":")"))
        entry.mode = members.expect(parse_number<std::uint16_t>(members.string(), 8));
    if (members.take(R"(,"uid":)")) entry.uid = members.number<std::uint32_t>();
    if (members.take(R"(,"gid":)")) entry.gid = members.number<std::uint32_t>();
    if (members.take(R"(,"chattr":")"))
        entry.flags = members.expect(parse_inode_flags(members.string()));
    if (members.take(R"(,"nlink":)")) entry.nlink = members.number<std::uint32_t>();
    if (entry.is_file() && !members.take(R"(,"unhashed":true)")) {
        if (!members.take(R"(,"digest":")")) return false;
        entry.checksums.add(members.checksum(algorithms[0]));
        for (std::size_t i = 1; i < algorithms.size(); ++i) {
            if (!members.take(i == 1 ? R"(,"digests":{")" : ",\"") ||
                !members.take(algorithms[i].name) || !members.take("\":\""))
                return false;
            entry.checksums.add(members.checksum(algorithms[i]));
        }
        if (algorithms.size() > 1 && !members.take("}")) return false;
        if (members.take(R"(,"checkpoints":[")")) {
            std::vector texts{members.string()};
            while (members.take(",\"")) texts.push_back(members.string());
            if (!members.take("]") || !adopt_checkpoints(texts, entry)) return false;
        }
    }
    entry.is_packaged = members.take(R"(,"packaged":true)");
    if (members.take(R"(,"check":")"))
        entry.check_error = members.expect(parse_check(members.string())) ^ check_value(entry);
    return members.ended() && entry.mode.value_or(0) <= 07777 &&
           entry.path.size() <= limits::path_length && is_plain_relative(entry.path);
}

}  // namespace fhash
