#include "lists/etag.hpp"

#include "base/text.hpp"
#include "hash/parts.hpp"
#include "text/base64.hpp"

namespace fhash {

std::optional<Digest> parse_multipart_digest(std::string_view text) {
    constexpr std::size_t longest = 2 * 32 + 6;
    const std::size_t dash = text.size() <= longest ? text.rfind('-') : std::string_view::npos;
    if (dash == std::string_view::npos) return std::nullopt;
    const auto count = parse_number<std::uint64_t>(text.substr(dash + 1));
    if (!count || *count == 0 || *count > most_s3_parts) return std::nullopt;
    text = text.substr(0, dash);
    const auto hex = Digest::from_hex(text);
    const std::string hash = hex                   ? std::string(text_of(hex->bytes()))
                             : text.ends_with('=') ? from_base64(text).value_or("")
                                                   : "";
    if (with_any_part_size(hash.size() + part_count_size) == nullptr) return std::nullopt;
    return with_part_count(bytes_of(hash), *count);
}

void append_digest_text(std::string& out, const Checksum& checksum) {
    if (!checksum.algorithm->counts_parts) return checksum.digest.append_hex(out);
    const Bytes hash = without_part_count(checksum.digest);
    out += hash.size() == sha256().digest_size ? to_base64(text_of(hash)) : Digest(hash).hex();
    if (const std::uint64_t count = part_count_of(checksum.digest); count > 0)
        out += '-' + std::to_string(count);
}

std::string digest_text(const Checksum& checksum) {
    std::string text;
    append_digest_text(text, checksum);
    return text;
}

const Algorithm* counterpart_of(const Algorithm& etag, const AlgorithmList& others) {
    const Algorithm* plain = nullptr;
    for (std::size_t i = 0; etag.has_any_part_size && i < others.size(); ++i) {
        const Algorithm& other = others[i];
        if (other.counts_parts && other.digest_size == etag.digest_size) return &other;
        if (&other == &hash_of_parts(etag)) plain = &other;
    }
    return plain;
}

void add_counterpart(Listed& object, const AlgorithmList& others) {
    if (object.checksums.empty()) return;
    const Checksum etag = object.checksums.front();
    const Algorithm* const other = counterpart_of(*etag.algorithm, others);
    if (other == nullptr || object.checksum_by(*other) != nullptr) return;
    object.checksums.push_back(
        {other, other->counts_parts ? etag.digest : Digest(without_part_count(etag.digest))});
}

}  // namespace fhash
