#include "record/shards.hpp"

#include <algorithm>
#include <map>

namespace fhash {
namespace {

/// Empty if the two can be shards of one run.
std::string_view difference(const Header& a, const Header& b) {
    Scope scope = b.scope;
    scope.shard = a.scope.shard;
    if (a.scope.shard.count != b.scope.shard.count) return "number of shards";
    if (a.algorithms != b.algorithms) return "algorithm";
    if (a.root != b.root) return "root";
    return a.scope == scope ? "" : "scope";
}

Header with_absolute_root(const Baseline& baseline, const std::string& root) {
    Header header = baseline.header();
    header.root = root.empty() ? baseline.root() : real_root(root);
    return header;
}

}  // namespace

JoinedManifest::JoinedManifest(const std::vector<Baseline*>& baselines, const std::string& root,
                               bool marks_damage)
    : header_(with_absolute_root(*baselines.front(), root)), marks_damage_(marks_damage) {
    const Notify& notify = baselines.front()->notify();
    const Part& leader = parts_.emplace_back(*baselines.front());
    for (std::size_t i = 1; i < baselines.size(); ++i) {
        const Part& part = parts_.emplace_back(*baselines[i]);
        const Header header = with_absolute_root(part.baseline, root);
        if (const std::string_view what = difference(header_, header); !what.empty()) {
            throw Failure(part.baseline.name() + ": is not of the same run as " +
                          leader.baseline.name() + ": it has another " + std::string(what));
        }
        header_.created = std::min(header_.created, header.created);
        // A run raises the generation only of the shards in which something has changed.
        header_.generation = std::max(header_.generation, header.generation);
    }
    expect_every_shard_once();
    header_.scope.shard = {};
    header_.history = {};
    for (Part& part : parts_) {
        if (!part.reader.header_error().empty())
            notify(Severity::error, part.reader.header_error());
        part.reader.tolerate_damage(notify);
        advance(part);
    }
}

bool JoinedManifest::is_damaged() const {
    return std::any_of(parts_.begin(), parts_.end(), [](const Part& part) {
        return part.reader.is_damaged() || !part.reader.header_error().empty();
    });
}

void JoinedManifest::expect_every_shard_once() const {
    std::map<std::uint32_t, const Part*> by_index;
    for (const Part& part : parts_) {
        const Shard& shard = part.reader.header().scope.shard;
        const auto [place, is_first] = by_index.emplace(shard.index, &part);
        if (is_first) continue;
        throw Failure(part.baseline.name() + ": shard " + shard.text() + " is repeated; " +
                      place->second->baseline.name() + " is that too");
    }
    Shard absent{1, header_.scope.shard.count};
    if (by_index.size() == absent.count) return;
    while (by_index.contains(absent.index)) ++absent.index;
    throw Failure("shard " + absent.text() + " is missing; " + std::to_string(by_index.size()) +
                  " of " + std::to_string(absent.count) + " were given");
}

bool JoinedManifest::comes_later(const Part* a, const Part* b) {
    return compare_order(*a->head, *b->head) > 0;
}

void JoinedManifest::advance(Part& part) {
    part.head = part.reader.next();
    if (!part.head) return;
    const Shard& shard = part.reader.header().scope.shard;
    if (!shard.holds(part.head->path)) {
        throw Failure(part.baseline.name() + ": " + part.head->path + " does not belong in shard " +
                      shard.text());
    }
    if (marks_damage_) part.head->corrupt = part.baseline.is_damaged(*part.head);
    heap_.push_back(&part);
    std::push_heap(heap_.begin(), heap_.end(), comes_later);
}

std::optional<Entry> JoinedManifest::next() {
    if (heap_.empty()) return std::nullopt;
    std::pop_heap(heap_.begin(), heap_.end(), comes_later);
    Part& part = *heap_.back();
    heap_.pop_back();
    std::optional<Entry> entry = std::move(part.head);
    advance(part);
    return entry;
}

}  // namespace fhash
