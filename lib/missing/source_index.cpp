#include "missing/source_index.hpp"

#include <tuple>

#include "hash/parts.hpp"

namespace fhash {

SourceIndex::Key SourceIndex::key_of(const Checksum& checksum) {
    // Equal ETags prove equal contents whatever the part size, and one without parts is a plain
    // hash.
    const Algorithm* algorithm = checksum.algorithm;
    if (algorithm->counts_parts)
        algorithm = part_count_of(checksum.digest) == 0
                        ? &hash_of_parts(*algorithm)
                        : with_any_part_size(algorithm->digest_size);
    Key key{static_cast<std::uint8_t>(algorithm - algorithms().data())};
    const Bytes bytes = checksum.digest.bytes();
    std::copy_n(bytes.begin(), std::min(bytes.size(), key.size() - 1), key.begin() + 1);
    return key;
}

void SourceIndex::add(const Checksums& checksums, const StoredFile& file) {
    for (std::size_t i = 0; i < checksums.size(); ++i)
        rows_.push_back({.key = key_of(checksums[i]), .file = file});
}

void SourceIndex::seal() {
    std::sort(rows_.begin(), rows_.end(), [](const Row& a, const Row& b) {
        return std::tie(a.key, a.file.id.inode) < std::tie(b.key, b.file.id.inode);
    });
}

bool SourceIndex::wants(const Checksums& checksums) const {
    for (std::size_t i = 0; i < checksums.size(); ++i) {
        const auto [first, end] = rows_of(rows_, checksums[i]);
        if (first != end && !first->is_held) return true;
    }
    return false;
}

Separation SourceIndex::compare(const Checksums& checksums, const StoredFile& copy,
                                const SeparateCopies& copies) const {
    for (std::size_t i = 0; i < checksums.size(); ++i) {
        const auto [first, end] = rows_of(rows_, checksums[i]);
        // The file itself is likeliest to have its number. Looking there first keeps thousands of
        // equal files from costing their square.
        const auto likeliest = std::partition_point(
            first, end, [&](const Row& row) { return row.file.id.inode < copy.id.inode; });
        for (const auto& [from, to] : {std::pair(likeliest, end), std::pair(first, likeliest)}) {
            for (auto row = from; row != to; ++row) {
                const Separation separation = copies.compare(row->file, copy);
                if (separation.answer != Separate::yes) return separation;
            }
        }
    }
    return {};
}

void SourceIndex::set_outcome(const Checksums& checksums, Outcome outcome) {
    for (std::size_t i = 0; i < checksums.size(); ++i) {
        const auto [first, end] = rows_of(rows_, checksums[i]);
        if (first == end) continue;
        first->is_held |= outcome.is_held;
        first->is_in_fhash_data |= outcome.is_in_fhash_data;
        if (outcome.doubt != 0) first->doubt = outcome.doubt;
    }
}

SourceIndex::Outcome SourceIndex::outcome(const Checksums& checksums) const {
    Outcome outcome;
    for (std::size_t i = 0; i < checksums.size(); ++i) {
        const auto [first, end] = rows_of(rows_, checksums[i]);
        if (first == end) continue;
        outcome.is_held |= first->is_held;
        outcome.is_in_fhash_data |= first->is_in_fhash_data;
        outcome.doubt = std::max(outcome.doubt, first->doubt);
    }
    return outcome;
}

}  // namespace fhash
