#include "entry/scope.hpp"

#include <xxhash.h>

#include <algorithm>

#include "base/text.hpp"

namespace fhash {

Result<Shard> Shard::parse(std::string_view text) {
    const std::size_t slash = text.find('/');
    const auto index = parse_number<std::uint32_t>(text.substr(0, slash));
    const auto count = parse_number<std::uint32_t>(text.substr(slash + 1));
    if (slash == std::string_view::npos || !index || !count || *index < 1 || *index > *count) {
        return Error{0, "'" + std::string(text) + "' is not a shard K/N with K from 1 to N"};
    }
    return Shard{*index, *count};
}

std::string Shard::text() const { return std::to_string(index) + "/" + std::to_string(count); }

bool Shard::holds(std::string_view path) const {
    return is_whole() || XXH3_64bits(path.data(), path.size()) % count == index - 1;
}

bool Scope::may_leave_out_names() const {
    const auto skips = [](const std::string& rule) { return rule.ends_with(" skip"); };
    return !walk.excludes.empty() || !shard.is_whole() ||
           std::any_of(rules.lines().begin(), rules.lines().end(), skips);
}

}  // namespace fhash
