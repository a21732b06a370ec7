#pragma once

#include <optional>
#include <string>
#include <vector>

#include "entry/entry.hpp"

namespace fhash {

/// What a checksum list says of one file.
struct Listed {
    /// What tells the algorithm. A hint is a heading or the list's name.
    enum class Basis : std::uint8_t { stated, hint_and_length, hint, length };

    std::string path;
    std::optional<std::uint64_t> size;
    /// Each of another algorithm. A ListReader gives at least one.
    std::vector<Checksum> checksums;
    /// An algorithm that we lack, by which the list has a digest.
    std::string_view lacking;
    /// If not "", why the list gives nothing to check this file by.
    std::string_view problem;
    std::uint64_t line = 0;
    Basis basis = Basis::stated;
    /// So many bytes at the start of the path may be the tool's own words.
    std::uint8_t doubtful_prefix = 0;
    /// It is all that the list holds.
    bool is_alone = false;
    /// The list holds only a digest, and the path comes from the list's own name.
    bool named_by_list = false;
    /// The input ends within the name, which is whole only if such a file exists.
    bool may_be_cut = false;
    /// In a store: where the content is, below the root. `path` is then only what the user calls
    /// it.
    std::string place;
    /// Those that share that content.
    std::vector<std::string> other_names;

    bool is_unusable() const { return checksums.empty() && !lacking.empty(); }
    bool is_guessed() const { return basis != Basis::stated; }
    /// Another algorithm of the same length is not unlikely.
    bool is_doubtful() const { return basis == Basis::hint || basis == Basis::length; }
    /// Null if there is none.
    const Checksum* checksum_by(const Algorithm& algorithm) const;
    /// Takes in another line about the same file, unless that would lose something to check.
    bool absorb(const Listed& more);
    Entry entry() const;
};

/// The file that a list is named after: x.iso for x.iso.sha256, x.iso.md5sum or x.iso.b3.txt.
/// Else "".
std::string_view sidecar_subject(std::string_view list_name);

/// "NAME: line 3: TEXT".
std::string at_line(const std::string& list, std::uint64_t line, std::string_view text);

}  // namespace fhash
