#include "record/carry_over.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/content.hpp"

namespace fhash {
namespace {

/// Rot from outside the part may be moved into it one day. So its digest goes along, but nothing
/// else that would tell the part's reader of other folders.
std::optional<KnownDamage::Row> rerooted_row(KnownDamage::Row row, const Rerooting& move) {
    const auto bad_path = move.apply(row.bad.path);
    const auto good_path = row.good ? move.apply(row.good->path) : std::nullopt;
    if (!bad_path) {
        if (row.state == KnownDamage::State::held || row.bad.size == 0U) return std::nullopt;
        row.state = KnownDamage::State::past;
    }
    row.bad.path = bad_path.value_or(good_path.value_or(row.bad.checksums[0].digest.hex()));
    if (!bad_path && !good_path) {
        row.good.reset();
        row.bad.mtime.reset();
    }
    if (row.good) row.good->path = good_path.value_or(row.bad.path);
    return row;
}

}  // namespace

CarryOver::CarryOver(const JoinedManifest& joined, const Header& header, Destination& destination)
    : joined_(joined),
      header_(header),
      destination_(destination),
      notify_(joined.origins().front().baseline.notify()),
      folder_(destination.output().location()),
      damage_(folder_, header.algorithms[0], true) {
    if (begins_like_manifest(folder_.manifest()))
        throw Failure(destination.output().path() +
                      " is a manifest already, so it stays as it was; remove it first");
    if (!damage_.error().empty()) throw Failure(damage_.error());
    for (const JoinedManifest::Origin& origin : joined.origins()) take_damage(origin);
    if (!header.parity) return;
    Executor& executor = joined.origins().front().baseline.executor();
    for (const JoinedManifest::Origin& origin : joined.origins()) {
        const std::string store = origin.baseline.folder()[BaselineFolder::Part::parity];
        old_parity_.push_back(
            store.empty() ? nullptr
                          : std::make_unique<parity::Store>(executor.context(), store, false));
    }
    parity_.emplace(executor, folder_, header.parity).create();
}

void CarryOver::take_damage(const JoinedManifest::Origin& origin) {
    DamageRecord& old = origin.baseline.damage();
    if (!old.error().empty())
        throw Failure("nothing was written, since the record of corrupt files would be lost");
    const Algorithm& algorithm = header_.algorithms[0];
    old.known().for_each([&](const KnownDamage::Row& old_row) {
        const auto row = rerooted_row(old_row, origin.move);
        if (!row) return;
        if (row->bad.checksums.find(algorithm) != nullptr) return damage_.known().add(*row);
        const std::string problem = origin.baseline.name() + " knows damage of " +
                                    old_row.bad.path + ", but not by " +
                                    std::string(algorithm.name);
        if (row->state != KnownDamage::State::past)
            throw Failure(problem + "; repair or accept it first");
        notify_(Severity::warning, problem + "; it would not be recognised if it came back");
    });
}

bool CarryOver::owns(const std::string& place) const { return is_within(place, folder_.path()); }

void CarryOver::take(const Entry& entry) {
    if (!parity_ || !gets_parity(entry, header_.scope.rules)) return;
    const std::size_t origin = joined_.last_origin();
    // A label goes by the longest digest, which may be one that is left behind.
    const parity::Label old =
        parity_label(entry.checksums, joined_.origins()[origin].baseline.header().parity);
    const parity::Label label =
        parity_label(checksums_by(header_.algorithms, entry.checksums), header_.parity);
    if (!old_parity_[origin] || !parity_->store().copy(*old_parity_[origin], old, label.key))
        ++without_parity_;
}

void CarryOver::finish() {
    damage_.save();
    if (!parity_) return;
    destination_.output().flush();
    parity_->cover(destination_.output().temporary_path());
    parity_->reclaim_manifests();
    if (without_parity_ > 0)
        notify_(Severity::warning, "there is no parity yet for " +
                                       counted(without_parity_, "file") +
                                       "; 'fhash update' makes it");
}

}  // namespace fhash
