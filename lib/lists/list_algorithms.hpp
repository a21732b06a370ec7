#pragma once

#include <map>

#include "base/error.hpp"
#include "lists/algorithm_names.hpp"
#include "lists/listed.hpp"

namespace fhash {

/// Hexadecimal, or else base64 of at least 16 bytes; or either with S3's count of parts.
std::optional<Digest> parse_digest(std::string_view text);

/// Tells which algorithm made a digest in one list.
class ListAlgorithms {
public:
    /// `given` is the algorithm from -a, for digests that have no tag, or null.
    ListAlgorithms(std::string_view list_name, const Algorithm* given);

    /// Adds the checksum to `file`, or notes there that we lack its algorithm. Without a tag, the
    /// heading decides, else `given`, else the list's name, else the digest's length.
    [[nodiscard]] std::optional<Error> add(std::string_view tag, std::string_view digest,
                                           Listed& file);
    [[nodiscard]] std::optional<Error> add(std::string_view tag, const Digest& digest,
                                           Listed& file);

    /// If `text` is a heading such as "### B2SUMS:" or "SHA512 HASH", it holds from here on.
    bool take_heading(std::string_view text);
    NamedAlgorithm tagged(std::string_view tag);
    /// What is known of an untagged digest beside its length.
    NamedAlgorithm expected(std::size_t digest_size);
    const Algorithm* given() const { return given_; }
    /// The size of the longest digest so far.
    std::size_t longest() const { return longest_; }

private:
    struct Choice {
        NamedAlgorithm named;
        Listed::Basis basis = Listed::Basis::stated;
    };

    const Choice& untagged(std::size_t digest_size);
    Choice choose(std::size_t digest_size) const;

    std::string list_name_;
    const Algorithm* given_;
    std::string heading_;
    bool heading_is_used_ = false;
    std::size_t longest_ = 0;
    // Caches, since every line needs a lookup.
    std::map<std::string, NamedAlgorithm, std::less<>> by_tag_;
    std::array<std::optional<Choice>, Digest::max_size + 1> by_size_{};
};

}  // namespace fhash
