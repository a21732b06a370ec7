#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fhash {

/// A JSON object on one line, with its keys in the order given. It is the one place that knows
/// how names, which are bytes, go into JSON, which is text.
class JsonObject {
public:
    /// Bytes that are not UTF-8 become U+FFFD.
    JsonObject& text(std::string_view key, std::string_view value);
    /// Like text, and where that loses bytes, also KEY_base64.
    JsonObject& name(std::string_view key, std::string_view bytes);
    /// An array, and where any name loses bytes, a second one of them all as KEY_base64.
    JsonObject& names(std::string_view key, const std::vector<std::string>& list);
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
