#include "entry/record_check.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/mix.hpp"

namespace fhash {
namespace {

std::uint64_t chained(std::string_view bytes, std::uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

template <class Number>
std::uint64_t or_absent(const std::optional<Number>& number) {
    return number ? *number : UINT64_MAX;
}

}  // namespace

std::uint64_t path_check(std::string_view path) { return chained(path, 0) & check_part::path; }

std::uint64_t check_value(const Entry& entry) {
    std::uint64_t content = chained(entry.target, mix(entry.type, or_absent(entry.size)));
    for (std::size_t i = 0; i < entry.checksums.size(); ++i)
        content = chained(text_of(entry.checksums[i].digest.bytes()), content);
    std::uint64_t metadata = mix(or_absent(entry.mode), or_absent(entry.uid), or_absent(entry.gid));
    if (entry.flags || entry.nlink)
        metadata = mix(metadata, or_absent(entry.flags), or_absent(entry.nlink));
    for (const auto& [name, value] : entry.xattrs)
        metadata = chained(value, chained(name, metadata));
    return path_check(entry.path) | (content & check_part::content) |
           (metadata & check_part::metadata);
}

}  // namespace fhash
