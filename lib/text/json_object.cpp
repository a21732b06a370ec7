#include "text/json_object.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "text/base64.hpp"

namespace fhash {
namespace {

bool is_plain(std::string_view value) {
    unsigned special = 0;  // no early exit, so that the loop is vectorised
    for (const unsigned char c : value)
        special |= static_cast<unsigned>(c < ' ' || c > '~' || c == '"' || c == '\\');
    return special == 0;
}

void append_string(std::string& out, std::string_view value) {
    if (is_plain(value)) {
        (out += '"').append(value) += '"';
    } else {
        // JSON allows DEL and the C1 controls raw, but a terminal would interpret them.
        const bool ascii_only = printable(value) != value;
        out += nlohmann::json(value).dump(-1, ' ', ascii_only,
                                          nlohmann::json::error_handler_t::replace);
    }
}

template <class List, class Append>
void append_array(std::string& out, const List& list, Append append) {
    out += '[';
    for (const auto& item : list) {
        if (&item != list.data()) out += ',';
        append(item);
    }
    out += ']';
}

}  // namespace

std::string& JsonObject::add_key(std::string_view key, std::string_view suffix) {
    if (text_.size() == 1) text_.reserve(256);
    if (text_.back() != '{') text_ += ',';
    (text_ += '"').append(key);
    if (!suffix.empty()) text_ += suffix;
    return (text_ += '"') += ':';
}

JsonObject& JsonObject::text(std::string_view key, std::string_view value) {
    append_string(add_key(key), value);
    return *this;
}

JsonObject& JsonObject::name(std::string_view key, std::string_view bytes) {
    text(key, bytes);
    if (!is_plain(bytes) && !is_utf8(bytes))
        append_string(add_key(key, "_base64"), to_base64(bytes));
    return *this;
}

JsonObject& JsonObject::names(std::string_view key, const std::vector<std::string>& list) {
    append_array(add_key(key), list, [&](const std::string& item) { append_string(text_, item); });
    if (!std::all_of(list.begin(), list.end(), is_utf8)) {
        append_array(add_key(key, "_base64"), list,
                     [&](const std::string& item) { append_string(text_, to_base64(item)); });
    }
    return *this;
}

JsonObject& JsonObject::hex(std::string_view key, const Digest& value) {
    value.append_hex(add_key(key) += '"');
    text_ += '"';
    return *this;
}

JsonObject& JsonObject::members(std::string_view json) {
    if (!json.empty()) text_.append(text_.back() == '{' ? "" : ",").append(json);
    return *this;
}

JsonObject& JsonObject::number(std::string_view key, std::uint64_t value) {
    add_key(key) += std::to_string(value);
    return *this;
}

JsonObject& JsonObject::real(std::string_view key, double value) {
    add_key(key) += nlohmann::json(value).dump();
    return *this;
}

JsonObject& JsonObject::boolean(std::string_view key, bool value) {
    add_key(key) += value ? "true" : "false";
    return *this;
}

JsonObject& JsonObject::null(std::string_view key) {
    add_key(key) += "null";
    return *this;
}

JsonObject& JsonObject::object(std::string_view key, const JsonObject& value) {
    add_key(key) += value.str();
    return *this;
}

JsonObject& JsonObject::objects(std::string_view key, const std::vector<JsonObject>& list) {
    append_array(add_key(key), list, [&](const JsonObject& item) { text_ += item.str(); });
    return *this;
}

}  // namespace fhash
