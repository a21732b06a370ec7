#pragma once

#include <optional>
#include <string>
#include <vector>

#include "entry/entry.hpp"

namespace fhash {

/// What a checksum list says of one file.
struct Listed {
    std::string path;
    std::optional<std::uint64_t> size;
    /// At least one, each of another algorithm.
    std::vector<Checksum> checksums;
    std::uint64_t line = 0;
    /// The list does not name the algorithm.
    bool guessed = false;
    /// The list holds only a digest, and the path comes from the list's own name.
    bool named_by_list = false;
    /// The input ends within the name, which is whole only if such a file exists.
    bool may_be_cut = false;

    /// Null if there is none.
    const Checksum* checksum_by(const Algorithm& algorithm) const;
    Entry entry() const;
};

/// "NAME: line 3: TEXT".
std::string at_line(const std::string& list, std::uint64_t line, std::string_view text);
/// The message for a file that `may_be_cut` and turns out not to exist.
std::string cut_short(const std::string& list, const Listed& file);

}  // namespace fhash
