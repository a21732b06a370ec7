#include "lists/list_algorithms.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "hash/parts.hpp"
#include "lists/etag.hpp"
#include "text/base64.hpp"
#include "text/encodings.hpp"

namespace fhash {
namespace {

constexpr std::size_t longest_tag = 32;
constexpr std::size_t max_cached_tags = 64;
constexpr std::size_t shortest_hash = 16;

bool is_filler(const std::string& word) {
    for (const std::string_view noun : {"hash", "hashe", "checksum", "sum", "digest"}) {
        if (word == noun || word == std::string(noun) + 's') return true;
    }
    return word.empty();
}

}  // namespace

std::optional<Digest> parse_digest(std::string_view text) {
    if (auto digest = Digest::from_hex(text)) return digest;
    if (auto digest = parse_multipart_digest(text)) return digest;
    if (text.size() < shortest_hash || text.size() > 2 * Digest::max_size) return std::nullopt;
    // 64 hexadecimal digits with a damaged one among them are valid base64.
    const auto others = std::count_if(text.begin(), text.end(),
                                      [](unsigned char c) { return std::isxdigit(c) == 0; });
    if (!text.ends_with('=') && 4 * others < std::ssize(text)) return std::nullopt;
    // So is a row of dashes.
    if (2 * (std::ranges::count(text, '-') + std::ranges::count(text, '_')) > std::ssize(text))
        return std::nullopt;
    const auto bytes = from_either_base64(text);
    if (!bytes || bytes->size() < shortest_hash || bytes->size() > Digest::max_size)
        return std::nullopt;
    const Digest digest(bytes_of(*bytes));
    return usual_algorithm(digest.size()) != nullptr ? std::optional(digest) : std::nullopt;
}

ListAlgorithms::ListAlgorithms(std::string_view list_name, const Algorithm* given)
    : list_name_(list_name), given_(given) {}

NamedAlgorithm ListAlgorithms::tagged(std::string_view tag) {
    if (const auto known = by_tag_.find(tag); known != by_tag_.end()) return known->second;
    if (tag.size() > longest_tag) return {};
    if (by_tag_.size() == max_cached_tags) by_tag_.clear();
    return by_tag_[std::string(tag)] = {find_algorithm(tag), lacking_algorithm(tag)};
}

bool ListAlgorithms::take_heading(std::string_view text) {
    std::string found;
    while (!text.empty()) {
        std::string word = letters_of(take_word(text));
        if (is_filler(word)) continue;
        if (!found.empty()) return false;
        found = std::move(word);
    }
    if (!algorithm_of_word(found, 0)) return false;
    heading_ = std::move(found);
    heading_is_used_ = false;
    by_size_ = {};
    return true;
}

ListAlgorithms::Choice ListAlgorithms::choose(std::size_t digest_size) const {
    NamedAlgorithm named = algorithm_of_word(heading_, digest_size);
    // A heading that has had its digests does not claim those of another length below them.
    if (heading_is_used_ && named.algorithm == nullptr &&
        algorithm_of_word(heading_, 0).algorithm != nullptr)
        named = {};
    if (!named.may_have_size(digest_size)) {
        if (given_ != nullptr) return {{given_}};
        named = algorithm_of_word(algorithm_word_of(list_name_), digest_size);
    }
    if (!named.may_have_size(digest_size))
        named = {algorithm_mentioned_in(list_name_, digest_size)};
    if (const std::string word = letters_of(algorithm_word_of(list_name_));
        !named && (word.ends_with("blake2") || word.ends_with("blake2b")))
        named = algorithm_of_word("blake2", digest_size);
    const Algorithm* const usual = usual_algorithm(digest_size);
    if (!named) return {{usual}, Listed::Basis::length};
    return {named, named.algorithm == usual ? Listed::Basis::hint_and_length : Listed::Basis::hint};
}

const ListAlgorithms::Choice& ListAlgorithms::untagged(std::size_t digest_size) {
    std::optional<Choice>& choice = by_size_[digest_size];
    return choice ? *choice : choice.emplace(choose(digest_size));
}

NamedAlgorithm ListAlgorithms::expected(std::size_t digest_size) {
    const Choice& choice = untagged(digest_size);
    return choice.basis == Listed::Basis::length ? NamedAlgorithm() : choice.named;
}

std::optional<Error> ListAlgorithms::add(std::string_view tag, std::string_view digest,
                                         Listed& file) {
    if (const auto parsed = parse_digest(digest)) return add(tag, *parsed, file);
    if (const auto lacking = tagged(tag).lacking; !lacking.empty()) {
        file.lacking = lacking;  // some of these are written in base32
        return std::nullopt;
    }
    return Error{0, "the digest is cut short or not hexadecimal"};
}

std::optional<Error> ListAlgorithms::add(std::string_view tag, const Digest& digest, Listed& file) {
    auto [named, basis] = tag.empty() ? untagged(digest.size()) : Choice{tagged(tag)};
    // The count of parts says what it is, but not how big they were.
    if (const Algorithm* const multipart = with_any_part_size(digest.size());
        multipart != nullptr && tag.empty() && part_count_of(digest) - 1 < most_s3_parts &&
        (named.algorithm == nullptr || !named.algorithm->counts_parts)) {
        named = {multipart};
        basis = Listed::Basis::stated;
    }
    const Algorithm* const algorithm = named.algorithm;
    if (algorithm == nullptr && named) {
        file.lacking = named.lacking;
        return std::nullopt;
    }
    if (algorithm == nullptr && !tag.empty())
        return Error{0, "unknown algorithm '" + std::string(tag.substr(0, longest_tag)) + "'"};
    const auto is_no_digest_of = [&](std::string_view what) {
        return Error{0, std::to_string(2 * digest.size()) +
                            " digits is not the length of a digest of " + std::string(what)};
    };
    if (algorithm == nullptr) return is_no_digest_of("any known algorithm");
    const bool is_uncut = algorithm->counts_parts && digest.size() == part_hash_size(*algorithm);
    if (algorithm->digest_size != digest.size() && !is_uncut)
        return is_no_digest_of(algorithm->name);
    // Among longer ones, it is a stump or a date rather than a CRC.
    if (basis == Listed::Basis::length && digest.size() < std::min(shortest_hash, longest_))
        return is_no_digest_of("this list");
    longest_ = std::max(longest_, digest.size());
    heading_is_used_ = true;
    file.basis = basis;
    file.checksums.push_back({algorithm, is_uncut ? with_part_count(digest.bytes(), 0) : digest});
    return std::nullopt;
}

}  // namespace fhash
