#include "lists/list_algorithms.hpp"

#include <cctype>

#include "base/path.hpp"

namespace fhash {
namespace {

constexpr std::size_t longest_tag = 32;
constexpr std::size_t max_cached_tags = 64;

std::string letters_of(std::string_view text) {
    std::string letters;
    for (const unsigned char c : text) {
        if (std::isalnum(c) != 0) letters += static_cast<char>(std::tolower(c));
    }
    return letters;
}

/// The algorithm named last in a list's name, so that the extension wins: libmd4c.md5sums is MD5.
const Algorithm* mentioned_in(const std::string& letters, std::size_t digest_size) {
    const Algorithm* last = nullptr;
    std::size_t last_end = 0;
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.digest_size != digest_size) continue;
        for (const std::string& name : {letters_of(algorithm.name), letters_of(algorithm.tag)}) {
            const std::size_t at = letters.rfind(name);
            if (at == std::string::npos || at + name.size() <= last_end) continue;
            last = &algorithm;
            last_end = at + name.size();
        }
    }
    return last;
}

}  // namespace

const Algorithm* usual_algorithm(std::size_t digest_size) {
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.digest_size == digest_size) return &algorithm;
    }
    return nullptr;
}

ListAlgorithms::ListAlgorithms(std::string_view list_name, const Algorithm* given)
    : name_letters_(letters_of(base_name(list_name))), given_(given) {}

const Algorithm* ListAlgorithms::tagged(std::string_view tag) {
    if (const auto known = by_tag_.find(tag); known != by_tag_.end()) return known->second;
    if (tag.size() > longest_tag) return nullptr;
    if (by_tag_.size() == max_cached_tags) by_tag_.clear();
    return by_tag_.emplace(tag, find_algorithm(tag)).first->second;
}

const Algorithm* ListAlgorithms::guess(std::size_t digest_size) {
    const Algorithm*& algorithm = by_size_[digest_size];
    if (algorithm == nullptr) algorithm = mentioned_in(name_letters_, digest_size);
    if (algorithm == nullptr) algorithm = usual_algorithm(digest_size);
    return algorithm;
}

std::optional<Error> ListAlgorithms::add(std::string_view tag, std::string_view hex, Listed& file) {
    const auto digest = Digest::from_hex(hex);
    if (!digest) return Error{0, "the digest is cut short or not hexadecimal"};
    return add(tag, *digest, file);
}

std::optional<Error> ListAlgorithms::add(std::string_view tag, const Digest& digest, Listed& file) {
    file.guessed = tag.empty() && given_ == nullptr;
    const Algorithm* algorithm = file.guessed  ? guess(digest.size())
                                 : tag.empty() ? given_
                                               : tagged(tag);
    if (algorithm == nullptr && !tag.empty())
        return Error{0, "unknown algorithm '" + std::string(tag.substr(0, longest_tag)) + "'"};
    if (algorithm == nullptr || algorithm->digest_size != digest.size()) {
        return Error{
            0, std::to_string(2 * digest.size()) + " digits are no digest of " +
                   std::string(algorithm != nullptr ? algorithm->name : "any known algorithm")};
    }
    file.checksums.push_back({algorithm, digest});
    return std::nullopt;
}

}  // namespace fhash
