#include "compare/known_damage.hpp"

#include <algorithm>

#include "entry/content.hpp"

namespace fhash {
namespace {

constexpr std::size_t most_tried = 256;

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
    by_place_.emplace_back(place_key(row.bad), index);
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
    if (std::exchange(indexed_, by_content_.size()) == by_content_.size()) return;
    const auto order = [&](const Index::value_type& item) {
        const Slot& slot = slots_[item.second];
        return std::tuple(item.first, slot.good_key, slot.state == State::held, item.second);
    };
    std::sort(by_content_.begin(), by_content_.end(),
              [&](const auto& a, const auto& b) { return order(a) < order(b); });
    std::sort(by_place_.begin(), by_place_.end());
}

KnownDamage::Items KnownDamage::with_content(std::uint64_t bad) const {
    return items_with(Items(by_content_).first(indexed_), bad);
}

KnownDamage::Items KnownDamage::with_contents(std::uint64_t bad, std::uint64_t good) const {
    const Items all = with_content(bad);
    const auto good_key = [&](const auto& item) { return slots_[item.second].good_key; };
    const auto first = std::ranges::lower_bound(all, good, {}, good_key);
    const auto end = std::ranges::upper_bound(all, good, {}, good_key);
    return {first, std::min<std::size_t>(end - first, most_tried)};
}

std::uint64_t KnownDamage::place_key(const Entry& found) const {
    return mix(content_key_of(found, algorithm_), text_key(found.path));
}

KnownDamage::Items KnownDamage::at_place_of(const Entry& found) const {
    return items_with(Items(by_place_).first(indexed_), place_key(found));
}

bool KnownDamage::concerns(std::string_view path) const {
    return !by_path_.empty() && !is_of_copy_ && !items_with(by_path_, text_key(path)).empty();
}

bool KnownDamage::is_still(State state, const Entry& found) const {
    const IndexItems items =
        is_of_copy_ ? IndexItems() : items_with(by_path_, text_key(found.path));
    return std::any_of(items.begin(), items.end(), [&](const auto& item) {
        const Slot& slot = slots_[item.second];
        return slot.state == state && (slot.is_trusted || state == State::held) &&
               entries_.get(slot.bad).checksums.match(found.checksums);
    });
}

Evidence KnownDamage::evidence_on(const Entry* recorded, const Entry& found) const {
    if (recorded == nullptr) return {.was_damaged = is_still(State::held, found)};
    Evidence evidence{.was_damaged = concerns(recorded->path)};
    // A mark outlasts its rot until the next update, so a trusted row has the last word.
    const auto has_trusted_row = [&](const Index& index) {
        return std::ranges::any_of(
            items_with(index, text_key(recorded->path)),
            [&](const auto& item) { return slots_[item.second].is_trusted; });
    };
    evidence.is_alleged_rot =
        recorded->corrupt &&
        (is_of_copy_ || (!has_trusted_row(by_path_) && !has_trusted_row(over_)));

    const std::uint64_t good = content_key_of(*recorded, algorithm_);
    const auto weigh = [&](Items items) {
        for (const auto& [key, index] : items) {
            const Slot& slot = slots_[index];
            if (slot.has_good && slot.good_key != good) continue;
            if (slot.state == State::held) {
                evidence.was_damaged |= is_of_copy_;
                continue;
            }
            const bool is_proof = slot.has_good && (slot.is_trusted || recorded->corrupt);
            (is_proof ? evidence.is_known_rot : evidence.is_alleged_rot) = true;
        }
    };
    if (found.size == 0U) {  // any file may be emptied on purpose
        weigh(at_place_of({.path = recorded->path, .size = 0, .checksums = found.checksums}));
    } else {
        weigh(with_contents(content_key_of(found, algorithm_), good));
        weigh(with_contents(content_key_of(found, algorithm_), 0));
    }
    return evidence;
}

std::vector<std::uint64_t> KnownDamage::origins_of(std::uint64_t content) const {
    std::vector<std::uint64_t> of_rot;
    std::vector<std::uint64_t> of_held;
    bool is_rot = false;
    for (const auto& [key, index] : with_content(content)) {
        const Slot& slot = slots_[index];
        is_rot |= slot.state != State::held;
        if (slot.has_good) (slot.state == State::held ? of_held : of_rot).push_back(slot.good_key);
    }
    return is_rot ? of_rot : of_held;
}

bool KnownDamage::is_damage_of(std::uint64_t bad, std::uint64_t good, bool only_trusted) const {
    return good != 0 && std::ranges::any_of(with_contents(bad, good), [&](const auto& item) {
               return slots_[item.second].is_trusted || !only_trusted;
           });
}

std::optional<KnownDamage::Row> KnownDamage::damage_like(const Entry& found) const {
    const auto rank = [](const Slot& slot) {
        return std::pair(slot.state != State::held, slot.is_trusted && slot.has_good);
    };
    const Items alike = with_content(content_key_of(found, algorithm_));
    const Slot* best = nullptr;
    for (const Items items :
         {at_place_of(found), alike.first(std::min(alike.size(), most_tried))}) {
        for (const auto& [key, index] : items) {
            if (best == nullptr || rank(slots_[index]) > rank(*best)) best = &slots_[index];
        }
    }
    if (best == nullptr) return std::nullopt;
    Row damage = row(*best);
    const bool is_alike = damage.bad.checksums.match(found.checksums) &&
                          (!damage.bad.size || damage.bad.size == found.size);
    return is_alike ? std::optional(std::move(damage)) : std::nullopt;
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
    if (!verdict.after || (!is_rot && (is_of_copy_ || !verdict.is_held()))) return;
    const Entry& found = *verdict.after;
    const State state = is_of_copy_ ? State::past : is_rot ? State::corrupt : State::held;
    const bool has_good = verdict.before && verdict.changes.content;
    if (is_of_copy_ && (!has_good || verdict.evidence.is_known_rot)) return;
    const auto add_it = [&](Timestamp first_seen) {
        const AlgorithmList algorithms =
            verdict.before->checksums.algorithms().shared_with(found.checksums.algorithms());
        add({state, content_only(*verdict.before, algorithms), content_only(found, algorithms),
             first_seen});
    };
    // A stored row would make a suspect merely held, so this one only holds its copies in this
    // scan.
    if (!is_rot && verdict.change == ChangeKind::suspect) {
        if (!has_good || !at_place_of(found).empty()) return;
        const bool had_changed = has_changed_;
        add_it(Timestamp::now());
        slots_.back().is_dropped = true;
        has_changed_ = had_changed;
        return;
    }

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
    add_it(first_seen);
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
    const auto clear = [&](Items items) {
        for (const auto& [key, index] : items) {
            Slot& slot = slots_[index];
            if (slot.state == State::past && !slot.is_dropped)
                slot.is_dropped = has_changed_ = true;
        }
    };
    for (const auto& [key, index] : at_place_of(found)) retire(slots_[index]);
    const Items alike = with_content(content_key_of(found, algorithm_));
    if (!named || alike.empty()) return;
    // Another name that still has this rot waits to be named itself.
    clear(cleared_.insert(alike.front().first).second ? alike : at_place_of(found));
}

void KnownDamage::for_each(const std::function<void(const Row&)>& take) const {
    Index distinct;
    for (const auto& [place, index] : by_place_) {
        const Slot& slot = slots_[index];
        if (!slot.is_dropped) distinct.emplace_back(mix(place, slot.good_key, slot.state), index);
    }
    std::sort(distinct.begin(), distinct.end());
    const auto same_key = [](const auto& a, const auto& b) { return a.first == b.first; };
    distinct.erase(std::unique(distinct.begin(), distinct.end(), same_key), distinct.end());
    std::sort(distinct.begin(), distinct.end(),
              [](const auto& a, const auto& b) { return a.second < b.second; });
    for (const auto& [key, index] : distinct) take(row(slots_[index]));
}

void KnownDamage::merge(const Row& row) {
    if (at_place_of(row.bad).empty()) add(row);
}

}  // namespace fhash
