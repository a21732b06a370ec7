#include "repair/earlier_generation.hpp"

#include "baseline/rollback.hpp"
#include "entry/content.hpp"
#include "walk/coverage.hpp"
#include "walk/tree_source.hpp"

namespace fhash::repair {
namespace {

/// The manifest names its history by digest, but for the file of version 1.
bool is_vouched_for(const Baseline& baseline, std::uint64_t generation) {
    const Header& header = baseline.header();
    const History history = baseline.history();
    return generation == header.generation || header.history.bytes == header.history.start ||
           std::ranges::any_of(history.links(), [&](const History::Link& link) {
               return link.file.generation > 0 && link.file.generation <= generation + 1;
           });
}

}  // namespace

EarlierGeneration::EarlierGeneration(const TreeCheck& check, std::uint64_t generation)
    : check_(check) {
    const Baseline& baseline = check.baseline;
    Rollback rollback(baseline, generation);
    if (baseline.is_signature_checked() && !is_vouched_for(baseline, generation))
        throw Untrusted(baseline.name() +
                        ": its signature does not cover the history as far back " +
                        "as generation " + std::to_string(generation));
    rollback.follow_renames();
    const auto manifest = baseline.records();
    const auto latest = [&] {
        auto entry = manifest->next();
        if (entry && rollback.has_changed(*entry))
            later_[text_key(entry->path)] = entries_.add(*entry);
        return entry;
    };
    const Coverage coverage(check.scope);
    while (const auto entry = rollback.next(latest)) {
        if (coverage.holds(entry->path, entry->type)) records_.push_back(entries_.add(*entry));
    }
}

void EarlierGeneration::compare(Comparison::Options options, Tally& findings) {
    Baseline& baseline = check_.baseline;
    KnownDamage scratch(baseline.header().algorithms[0]);
    baseline.damage().known().for_each([&](const KnownDamage::Row& row) { scratch.add(row); });
    scratch.index_paths();
    if (check_.is_copy) scratch.forget_paths();
    options.damage = &scratch;
    Selection selected = check_.selection;
    selected.shards = {check_.scope.shard};
    selected.unreadable_folders = true;
    TreeSource tree(baseline.executor(), check_.tree(std::move(selected)), baseline.notify());
    Comparison comparison(baseline.executor(), std::move(options), findings);
    comparison.compare(*this, tree);
    comparison.finish(*this);
}

Entries EarlierGeneration::next_batch() {
    Entries batch;
    while (taken_ < records_.size() && batch.size() < batch_size) {
        Entry entry = entries_.get(records_[taken_++]);
        if (check_.selection.holds(entry)) batch.push_back(std::move(entry));
    }
    return batch;
}

void EarlierGeneration::scan_records(const std::function<void(const Entry&)>& visit) {
    for (const EntrySpool::Handle handle : records_) visit(entries_.get(handle));
}

std::optional<Entry> EarlierGeneration::superseding(const Verdict& verdict) const {
    const Entry& found = verdict.subject();
    for (const Entry* const side : {&found, verdict.before ? &*verdict.before : &found}) {
        const auto later = later_.find(text_key(side->path));
        if (later == later_.end()) continue;
        Entry latest = entries_.get(later->second);
        if (!verdict.before || !latest.checksums.match(verdict.before->checksums)) return latest;
    }
    return std::nullopt;
}

}  // namespace fhash::repair
