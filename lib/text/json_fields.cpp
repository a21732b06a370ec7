#include "text/json_fields.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "text/base64.hpp"

namespace fhash {

using Json = nlohmann::json;

JsonFields::JsonFields(const Json& object, const JsonStream& stream)
    : object_(object), stream_(stream) {
    if (!object.is_object()) stream.fail("expected an object");
}

Json JsonFields::parse(std::string_view text, const JsonStream& stream) {
    std::vector<std::set<Json>> keys;  // of each open object
    const auto refuse_repeats = [&](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
        if (event == Json::parse_event_t::object_start) keys.emplace_back();
        if (event == Json::parse_event_t::object_end) keys.pop_back();
        if (event == Json::parse_event_t::key && !keys.back().insert(parsed).second) {
            stream.fail(parsed.dump() + " is repeated");
        }
        return true;
    };
    Json value = Json::parse(text, refuse_repeats, false);
    if (value.is_discarded()) stream.fail("not valid JSON");
    return value;
}

void JsonFields::fail(const std::string& key, const std::string& problem) const {
    stream_.fail('"' + key + "\" " + problem);
}

bool JsonFields::has(const std::string& key) const { return object_.contains(key); }

const Json& JsonFields::at(const std::string& key) const {
    const auto found = object_.find(key);
    if (found == object_.end()) fail(key, "is missing");
    return *found;
}

const Json& JsonFields::array(const std::string& key) const {
    if (!at(key).is_array()) fail(key, "is not an array");
    return at(key);
}

std::string JsonFields::string_in(const Json& value, const std::string& key, bool encoded) const {
    if (!value.is_string()) fail(key, "is not a string");
    if (!encoded) return value.get<std::string>();
    auto bytes = from_base64(value.get_ref<const std::string&>());
    if (!bytes) fail(key, "is not base64");
    return std::move(*bytes);
}

std::string JsonFields::text(const std::string& key) const {
    return string_in(at(key), key, false);
}

std::string JsonFields::base64(const std::string& key) const {
    return string_in(at(key), key, true);
}

std::string JsonFields::name(const std::string& key) const {
    return has(key + "_base64") ? base64(key + "_base64") : text(key);
}

std::vector<std::string> JsonFields::names(const std::string& key) const {
    const bool encoded = has(key + "_base64");
    const std::string source = encoded ? key + "_base64" : key;
    std::vector<std::string> list;
    if (!has(source)) return list;
    for (const Json& item : array(source)) list.push_back(string_in(item, source, encoded));
    return list;
}

std::uint64_t JsonFields::number(const std::string& key) const {
    if (!at(key).is_number_unsigned()) fail(key, "is not a whole number");
    return at(key).get<std::uint64_t>();
}

Timestamp JsonFields::time(const std::string& key) const {
    const auto parsed = Timestamp::parse(text(key));
    if (!parsed) fail(key, "is not a time such as 2026-01-02T03:04:05Z");
    return *parsed;
}

bool JsonFields::flag(const std::string& key) const {
    if (!has(key)) return false;
    if (!at(key).is_boolean()) fail(key, "is neither true nor false");
    return at(key).get<bool>();
}

JsonFields JsonFields::object(const std::string& key) const { return {at(key), stream_}; }

std::vector<JsonFields> JsonFields::objects(const std::string& key) const {
    std::vector<JsonFields> list;
    for (const Json& item : array(key)) list.emplace_back(item, stream_);
    return list;
}

std::string JsonFields::unknown_members(bool (*is_known)(std::string_view key)) const {
    std::string members;
    for (const auto& [key, value] : object_.items()) {
        if (is_known(key)) continue;
        members.append(members.empty() ? "" : ",").append(Json(key).dump(-1, ' ', true)) += ':';
        members += value.dump(-1, ' ', true);
    }
    return members;
}

void JsonFields::expect_format(std::string_view format, std::uint64_t newest) const {
    if (!has("format") || at("format") != format) stream_.fail("not an " + std::string(format));
    const std::uint64_t version = number("version");
    if (version < 1 || version > newest) {
        stream_.fail("an " + std::string(format) + " of version " + std::to_string(version) +
                     ", but this fhash reads up to version " + std::to_string(newest));
    }
}

}  // namespace fhash
