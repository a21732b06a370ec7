#include "compare/known_damage.hpp"

#include <algorithm>

#include "entry/content.hpp"

namespace fhash {
namespace {

using IndexItems = std::span<const std::pair<std::uint64_t, std::uint32_t>>;

IndexItems items_with(IndexItems sorted, std::uint64_t key) {
    const auto [first, end] =
        std::equal_range(sorted.begin(), sorted.end(), IndexItems::value_type(key, 0),
                         [](const auto& a, const auto& b) { return a.first < b.first; });
    return key == 0 ? IndexItems() : IndexItems(first, end);
}

Entry content_only(const Entry& entry, const AlgorithmList& algorithms) {
    return {.path = entry.path,
            .size = entry.size,
            .mtime = entry.mtime,
            .checksums = checksums_by(algorithms, entry.checksums)};
}

}  // namespace

void KnownDamage::add(const Row& row) {
    const auto index = static_cast<std::uint32_t>(slots_.size());
    Slot& slot =
        slots_.emplace_back(Slot{.bad = entries_.add(row.bad),
                                 .first_seen = static_cast<std::uint32_t>(row.first_seen.seconds),
                                 .state = row.state,
                                 .has_good = row.good.has_value(),
                                 .is_trusted = row.is_trusted});
    if (row.good) {
        slot.good = entries_.add(*row.good);
        slot.good_key = content_key_of(*row.good, algorithm_);
    }
    by_content_.emplace_back(content_key_of(row.bad, algorithm_), index);
    has_changed_ = true;
}

KnownDamage::Row KnownDamage::row(const Slot& slot) const {
    return {slot.state,
            slot.has_good ? std::optional(entries_.get(slot.good)) : std::nullopt,
            entries_.get(slot.bad),
            {slot.first_seen, 0},
            slot.is_trusted};
}

void KnownDamage::index_paths() {
    by_path_.clear();
    over_.clear();
    for (std::uint32_t i = 0; i < slots_.size(); ++i) {
        const Slot& slot = slots_[i];
        if (slot.is_dropped || (slot.state == State::past && !slot.is_trusted)) continue;
        (slot.state == State::past ? over_ : by_path_)
            .emplace_back(text_key(entries_.get(slot.bad).path), i);
    }
    std::sort(by_path_.begin(), by_path_.end());
    std::sort(over_.begin(), over_.end());
    index_contents();
}

void KnownDamage::index_contents() {
    if (std::exchange(indexed_, by_content_.size()) < by_content_.size())
        std::sort(by_content_.begin(), by_content_.end());
}

bool KnownDamage::concerns(std::string_view path) const {
    return !by_path_.empty() && !is_of_copy_ && !items_with(by_path_, text_key(path)).empty();
}

bool KnownDamage::is_still(State state, const Entry& found) const {
    const IndexItems items =
        is_of_copy_ ? IndexItems() : items_with(by_path_, text_key(found.path));
    return std::any_of(items.begin(), items.end(), [&](const auto& item) {
        const Slot& slot = slots_[item.second];
        return slot.state == state && entries_.get(slot.bad).checksums.match(found.checksums);
    });
}

Evidence KnownDamage::evidence_on(const Entry* recorded, const Entry& found) const {
    if (recorded == nullptr) return {.was_damaged = is_still(State::held, found)};
    Evidence evidence{.was_damaged = concerns(recorded->path)};
    // A mark outlasts its rot until the next update.
    evidence.is_alleged_rot = recorded->corrupt && !evidence.was_damaged &&
                              items_with(over_, text_key(recorded->path)).empty();
    const std::uint64_t good = content_key_of(*recorded, algorithm_);
    for (const auto& [key, index] :
         items_with(IndexItems(by_content_).first(indexed_), content_key_of(found, algorithm_))) {
        const Slot& slot = slots_[index];
        if (slot.state == State::held || (slot.has_good && slot.good_key != good)) continue;
        // Any file may be emptied on purpose.
        if (found.size == 0U && entries_.get(slot.bad).path != recorded->path) continue;
        const bool is_proof = slot.has_good && (slot.is_trusted || recorded->corrupt);
        (is_proof ? evidence.is_known_rot : evidence.is_alleged_rot) = true;
        if (is_proof) break;
    }
    return evidence;
}

std::vector<std::uint64_t> KnownDamage::origins_of(std::uint64_t content, bool only_trusted) const {
    const IndexItems items = items_with(IndexItems(by_content_).first(indexed_), content);
    const bool is_rot = std::any_of(items.begin(), items.end(), [&](const auto& item) {
        return slots_[item.second].state != State::held;
    });
    std::vector<std::uint64_t> origins;
    for (const auto& [key, index] : items) {
        const Slot& slot = slots_[index];
        if (is_rot && slot.state == State::held) continue;
        if (slot.has_good && (slot.is_trusted || !only_trusted)) origins.push_back(slot.good_key);
    }
    return origins;
}

std::optional<KnownDamage::Row> KnownDamage::damage_like(const Entry& found) const {
    std::optional<Row> best;
    for (const auto& [key, index] :
         items_with(IndexItems(by_content_).first(indexed_), content_key_of(found, algorithm_))) {
        if (best && slots_[index].state == State::held) continue;
        Row rot = row(slots_[index]);
        if (!rot.bad.checksums.match(found.checksums) ||
            (rot.bad.size && rot.bad.size != found.size))
            continue;
        best = std::move(rot);
        if (best->is_trusted && best->good && best->state != State::held) break;
    }
    return best;
}

std::vector<std::uint64_t> KnownDamage::sizes() const {
    std::vector<std::uint64_t> sizes;
    for (const Slot& slot : slots_) {
        if (const auto size = entries_.get(slot.bad).size) sizes.push_back(*size);
    }
    return sizes;
}

void KnownDamage::note(const Verdict& verdict) {
    const bool is_rot = verdict.status == Status::corrupt;
    if (!verdict.after || (!is_rot && (is_of_copy_ || verdict.change != ChangeKind::held))) return;
    const Entry& found = *verdict.after;
    const State state = is_of_copy_ ? State::past : is_rot ? State::corrupt : State::held;
    const bool has_good = verdict.before && verdict.changes.content;
    if (is_of_copy_ && (!has_good || verdict.evidence.is_known_rot)) return;

    Timestamp first_seen = Timestamp::now();
    for (const auto& [key, index] :
         is_of_copy_ ? IndexItems() : items_with(by_path_, text_key(found.path))) {
        Slot& slot = slots_[index];
        first_seen = std::min(first_seen, {slot.first_seen, 0});
        const bool is_same =
            slot.state == state && !slot.is_dropped &&
            entries_.get(slot.bad).checksums.match(found.checksums) &&
            (!has_good || slot.good_key == content_key_of(*verdict.before, algorithm_));
        if (!is_same) continue;
        slot.is_confirmed = true;
        slot.is_trusted |= has_good;
        return;
    }
    if (!has_good) return;
    settle(found.path);
    const AlgorithmList algorithms =
        verdict.before->checksums.algorithms().shared_with(found.checksums.algorithms());
    add({state, content_only(*verdict.before, algorithms), content_only(found, algorithms),
         first_seen});
}

void KnownDamage::retire(Slot& slot) {
    if (slot.state == State::past || slot.is_dropped) return;
    slot.is_dropped = slot.state == State::held;
    if (!slot.is_dropped) slot.state = State::past;
    has_changed_ = true;
}

void KnownDamage::settle(std::string_view path) {
    if (!concerns(path)) return;
    for (const auto& [key, index] : items_with(by_path_, text_key(path))) {
        if (!slots_[index].is_confirmed) retire(slots_[index]);
    }
}

void KnownDamage::accept(const Entry& found, bool named) {
    index_contents();
    for (const auto& [key, index] : items_with(by_content_, content_key_of(found, algorithm_))) {
        Slot& slot = slots_[index];
        if (slot.is_dropped || (slot.state == State::past && !named)) continue;
        // Another name that has this rot waits to be named itself.
        if (slot.state != State::past && entries_.get(slot.bad).path != found.path) continue;
        retire(slot);
        if (named) slot.is_dropped = has_changed_ = true;
    }
}

void KnownDamage::for_each(const std::function<void(const Row&)>& take) const {
    Index distinct;
    for (const auto& [content, index] : by_content_) {
        const Slot& slot = slots_[index];
        if (slot.is_dropped) continue;
        distinct.emplace_back(
            mix(content, slot.good_key, slot.state, text_key(entries_.get(slot.bad).path)), index);
    }
    std::sort(distinct.begin(), distinct.end());
    const auto same_key = [](const auto& a, const auto& b) { return a.first == b.first; };
    distinct.erase(std::unique(distinct.begin(), distinct.end(), same_key), distinct.end());
    std::sort(distinct.begin(), distinct.end(),
              [](const auto& a, const auto& b) { return a.second < b.second; });
    for (const auto& [key, index] : distinct) take(row(slots_[index]));
}

void KnownDamage::merge(const Row& row) {
    const IndexItems items =
        items_with(IndexItems(by_content_).first(indexed_), content_key_of(row.bad, algorithm_));
    const auto is_that = [&](const auto& item) {
        return entries_.get(slots_[item.second].bad).path == row.bad.path;
    };
    if (std::none_of(items.begin(), items.end(), is_that)) add(row);
}

}  // namespace fhash
