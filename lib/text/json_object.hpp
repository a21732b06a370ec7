#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.hpp"

namespace fhash {

/// A JSON object on one line, with its keys in the order given. It is the one place that knows
/// how names, which are bytes, go into JSON, which is text.
class JsonObject {
public:
    JsonObject() = default;
    /// Writes on at the end of `text`, which close() gives back.
    explicit JsonObject(std::string text) : text_(std::move(text += '{')) {}
    std::string close() { return std::move(text_ += '}'); }

    /// Bytes that are not UTF-8 become U+FFFD.
    JsonObject& text(std::string_view key, std::string_view value);
    /// Like text, and where that loses bytes, also KEY_base64.
    JsonObject& name(std::string_view key, std::string_view bytes);
    /// An array, and where any name loses bytes, a second one of them all as KEY_base64.
    JsonObject& names(std::string_view key, const std::vector<std::string>& list);
    JsonObject& hex(std::string_view key, const Digest& value);
    /// Members that are JSON already, without braces. May be empty.
    JsonObject& members(std::string_view json);
    JsonObject& number(std::string_view key, std::uint64_t value);
    JsonObject& real(std::string_view key, double value);
    JsonObject& boolean(std::string_view key, bool value);
    JsonObject& null(std::string_view key);
    JsonObject& object(std::string_view key, const JsonObject& value);
    JsonObject& objects(std::string_view key, const std::vector<JsonObject>& list);

    /// Everything but the closing brace, for a caller that streams more.
    const std::string& opening() const { return text_; }
    std::string str() const { return text_ + '}'; }
    std::string line() const { return text_ + "}\n"; }

private:
    std::string& add_key(std::string_view key, std::string_view suffix = {});

    std::string text_ = "{";
};

}  // namespace fhash
