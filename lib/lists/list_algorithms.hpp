#pragma once

#include <map>

#include "base/error.hpp"
#include "lists/listed.hpp"

namespace fhash {

/// The default algorithm for a digest of this many bytes. May be null.
const Algorithm* usual_algorithm(std::size_t digest_size);

/// Tells which algorithm made a digest in one list.
class ListAlgorithms {
public:
    /// `given` is the algorithm from -a, for digests that have no tag, or null.
    ListAlgorithms(std::string_view list_name, const Algorithm* given);

    /// Adds the checksum to `file`. Without a tag, `given` decides, else the list's name,
    /// else the digest's length.
    [[nodiscard]] std::optional<Error> add(std::string_view tag, std::string_view hex,
                                           Listed& file);
    [[nodiscard]] std::optional<Error> add(std::string_view tag, const Digest& digest,
                                           Listed& file);

private:
    const Algorithm* tagged(std::string_view tag);
    const Algorithm* guess(std::size_t digest_size);

    std::string name_letters_;
    const Algorithm* given_;
    // Caches, since every line needs a lookup.
    std::map<std::string, const Algorithm*, std::less<>> by_tag_;
    std::array<const Algorithm*, Digest::max_size + 1> by_size_{};
};

}  // namespace fhash
