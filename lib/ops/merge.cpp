#include "ops/merge.hpp"

namespace fhash {

Merge::Merge(ManifestReader& manifest, TreeScan& scan, Shard shard)
    : manifest_(manifest), scan_(scan), shard_(shard) {}

void Merge::resume_after(const std::string& order_key) {
    resume_after_ = order_key;
    if (!order_key.empty()) scan_.skip_to(order_key);
}

void Merge::advance_scan() {
    do {
        if (!scan_.next(scanned_.emplace())) return scanned_.reset();
    } while (!scanned_->found);
    unreadable_folders_.notice(*scanned_->found);
}

void Merge::start() {
    if (std::exchange(started_, true)) return;
    recorded_ = manifest_.next();
    advance_scan();
}

std::optional<Pairing> Merge::find(const std::string& order_key) {
    scan_.skip_to(order_key);
    start();
    while (recorded_ && recorded_->order_key() < order_key) recorded_ = manifest_.next();
    while (scanned_ && scanned_->found->order_key() < order_key) advance_scan();
    const bool known = (recorded_ && recorded_->order_key() == order_key) ||
                       (scanned_ && scanned_->found->order_key() == order_key);
    return known ? next_of_all() : std::nullopt;
}

std::optional<Pairing> Merge::next_of_all() {
    start();
    if (!recorded_ && !scanned_) return std::nullopt;
    const int order = !recorded_ ? 1 : !scanned_ ? -1 : compare_order(*recorded_, *scanned_->found);

    std::optional<Pairing> pairing = order >= 0 ? std::move(scanned_) : Pairing();
    if (order >= 0) advance_scan();
    if (order <= 0) pairing->recorded = std::exchange(recorded_, manifest_.next());
    if (order < 0) {
        pairing->found = unreadable_folders_.stand_in_for(*pairing->recorded);
        pairing->hidden = pairing->found.has_value();
    }
    return pairing;
}

std::optional<Pairing> Merge::next() {
    while (auto pairing = next_of_all()) {
        const Entry& entry = pairing->recorded ? *pairing->recorded : *pairing->found;
        if (!resume_after_.empty() && entry.order_key() <= resume_after_) continue;
        // A folder that cannot be read may hide new files of any shard.
        const bool concerns_all = !pairing->hidden && pairing->found &&
                                  pairing->found->type == FileType::dir &&
                                  !pairing->found->error.empty();
        if (concerns_all ||
            (shard_.holds(entry.path) && manifest_.header().scope.shard.holds(entry.path)))
            return pairing;
    }
    return std::nullopt;
}

}  // namespace fhash
