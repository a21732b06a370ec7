#include "baseline/parity_retention.hpp"

#include <unordered_map>

#include "entry/content.hpp"

namespace fhash {
namespace {

/// Follows each file through the history, and holds the label of the content that it last lost.
class PreviousContents {
public:
    explicit PreviousContents(ParityShare share) : share_(share) {}

    void take(const HistoryRecord& record) {
        if (std::exchange(generation_, record.generation) != record.generation) end_generation();
        const auto& [before, after] = std::tie(record.before, record.after);
        if (!before) return;
        std::optional<parity::Label> label;
        if (auto earlier = by_path_.extract(text_key(before->path))) label = earlier.mapped();
        const bool is_lost =
            !before->checksums.empty() && !(after && before->checksums.match(after->checksums));
        // Of a deleted file, parity alone can rebuild only the smallest.
        const std::uint64_t size = before->size.value_or(0);
        if (is_lost)
            label = after || parity::stored_size(size, share_) >= size
                        ? std::optional(parity_label(before->checksums, share_))
                        : std::nullopt;
        if (label && !record.accepted)
            pending_.emplace_back(text_key((after ? after : before)->path), *label);
    }

    void mark_in(parity::Store& store) {
        end_generation();
        for (const auto& [path, label] : by_path_) store.mark_needed(label);
    }

private:
    // The records of one generation all tell where files were before it, as when two have swapped.
    void end_generation() {
        for (const auto& [path, label] : std::exchange(pending_, {})) by_path_.emplace(path, label);
    }

    ParityShare share_;
    std::uint64_t generation_ = 0;
    std::unordered_multimap<std::uint64_t, parity::Label> by_path_;
    std::vector<std::pair<std::uint64_t, parity::Label>> pending_;
};

}  // namespace

bool gets_parity(const Entry& entry, const Rules& rules) {
    return !entry.checksums.empty() && entry.size > 0U && entry.mtime &&
           rules.of(entry.path, false).watch != Watch::growing;
}

parity::Label parity_label(const Checksums& checksums, ParityShare share) {
    const Checksum* longest = &checksums[0];
    for (std::size_t i = 1; i < checksums.size(); ++i)
        longest = checksums[i].digest.size() > longest->digest.size() ? &checksums[i] : longest;
    return {parity::Label::key_of(longest->digest), share};
}

bool mark_needed_parity(Baseline& baseline, parity::Store& store) {
    const Header& header = baseline.header();
    const auto mark = [&](const Checksums& content) {
        store.mark_needed(parity_label(content, header.parity));
    };
    bool is_whole = baseline.scan([&](const Entry& entry) {
        if (gets_parity(entry, header.scope.rules)) mark(entry.checksums);
    });
    baseline.damage().known().for_each([&](const KnownDamage::Row& row) {
        if (row.good && !row.good->checksums.empty()) mark(row.good->checksums);
    });
    const History history = baseline.history();
    for (const HistoryFile& file : HistoryFile::all_in(history.folder()))
        mark({sha256(), file.digest});
    PreviousContents previous(header.parity);
    if (!history.is_absent())
        history.read(
            {.only_losses = true}, [&](Severity, const std::string&) { is_whole = false; },
            std::bind_front(&PreviousContents::take, &previous));
    previous.mark_in(store);
    return is_whole && baseline.damage().error().empty();
}

}  // namespace fhash
