#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/timestamp.hpp"
#include "text/json_stream.hpp"

namespace fhash {

/// Typed access to a parsed object, the counterpart of JsonObject. A key that is missing or has
/// the wrong kind of value fails at the stream's position.
class JsonFields {
public:
    JsonFields(const nlohmann::json& object, const JsonStream& stream);

    /// Validates one value that the stream has cut out. A repeated key is an error.
    static nlohmann::json parse(std::string_view text, const JsonStream& stream);

    bool has(const std::string& key) const;
    std::string text(const std::string& key) const;
    std::string base64(const std::string& key) const;
    /// KEY_base64 wins over KEY.
    std::string name(const std::string& key) const;
    /// Empty if missing.
    std::vector<std::string> names(const std::string& key) const;
    std::uint64_t number(const std::string& key) const;
    Timestamp time(const std::string& key) const;
    /// False if missing.
    bool flag(const std::string& key) const;
    JsonFields object(const std::string& key) const;
    std::vector<JsonFields> objects(const std::string& key) const;

    /// The members that `is_known` does not claim, as JSON without braces.
    std::string unknown_members(bool (*is_known)(std::string_view key)) const;

    /// Fails, naming the expected format, on another `format` or a version above `newest`.
    void expect_format(std::string_view format, std::uint64_t newest) const;
    [[noreturn]] void fail(const std::string& key, const std::string& problem) const;

private:
    const nlohmann::json& at(const std::string& key) const;
    const nlohmann::json& array(const std::string& key) const;
    std::string string_in(const nlohmann::json& value, const std::string& key, bool encoded) const;

    const nlohmann::json& object_;
    const JsonStream& stream_;
};

}  // namespace fhash
