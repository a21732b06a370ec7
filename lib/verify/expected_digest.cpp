#include "verify/expected_digest.hpp"

#include "base/error.hpp"
#include "hash/parts.hpp"
#include "lists/algorithm_names.hpp"
#include "lists/etag.hpp"
#include "text/base64.hpp"
#include "text/gnu_escapes.hpp"

namespace fhash {
namespace {

struct Pasted {
    std::string name;  // of the algorithm, if it is given
    std::optional<Digest> digest;
};

Pasted parse_pasted(std::string_view pasted) {
    std::string text(pasted);
    std::erase_if(text, [](char c) {
        return std::string_view(" \t\r\n\"").find(c) != std::string_view::npos;
    });
    const std::size_t colon = text.rfind(':');
    const std::string_view digits = std::string_view(text).substr(colon + 1);
    Pasted parts{colon == std::string::npos ? "" : text.substr(0, colon), Digest::from_hex(digits)};
    // Hex of a wrong length is base64 too, but was not meant to be.
    const auto bytes = digits.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos
                           ? from_either_base64(digits)
                           : std::nullopt;
    if (bytes && bytes->size() >= 16 && bytes->size() <= Digest::max_size)
        parts.digest = Digest(bytes_of(*bytes));
    if (!parts.digest) parts.digest = parse_multipart_digest(digits);
    return parts;
}

}  // namespace

bool looks_like_digest(std::string_view word) {
    const Pasted parts = parse_pasted(word);
    return parts.digest && usual_algorithm(parts.digest->size()) != nullptr &&
           (word.ends_with('=') || word.find('_') == std::string_view::npos) &&
           word.find('/') == std::string_view::npos;
}

Expectation Expectation::of(std::string_view pasted, const std::string& path,
                            const Algorithm* algorithm) {
    const auto [name, digest] = parse_pasted(pasted);
    if (!digest || digest->empty())
        throw Failure("--expect: '" + std::string(pasted) +
                      "' is not a digest in hexadecimal or base64");
    if (!name.empty()) algorithm = &algorithm_named(name);
    if (algorithm == nullptr && pasted.find('-') != std::string_view::npos &&
        pasted.find('=', pasted.rfind('-')) == std::string_view::npos)
        algorithm = with_any_part_size(digest->size());
    if (algorithm != nullptr ? algorithm->digest_size != digest->size() &&
                                   part_hash_size(*algorithm) != digest->size()
                             : usual_algorithm(digest->size()) == nullptr) {
        throw Failure("--expect: a digest of " + std::to_string(2 * digest->size()) +
                      " digits is " +
                      (algorithm != nullptr ? "not one of " + std::string(algorithm->name)
                                            : "of no algorithm that fhash has") +
                      "; was all of it copied?");
    }
    if (path == "-") throw Failure("--expect needs a file; 'fhash sum' hashes standard input");
    return {(needs_gnu_escapes(path) ? "\\" : "") + digest->hex() + " *" + gnu_escaped(path) + '\n',
            algorithm};
}

}  // namespace fhash
