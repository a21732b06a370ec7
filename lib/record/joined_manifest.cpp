#include "record/joined_manifest.hpp"

#include <algorithm>
#include <map>

#include "base/path.hpp"
#include "walk/named_paths.hpp"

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

JoinedManifest::JoinedManifest(const std::vector<Baseline*>& baselines, const Options& options)
    : header_(with_absolute_root(*baselines.front(), options.root)),
      marks_damage_(options.marks_damage) {
    for (Baseline* baseline : baselines) {
        parts_.emplace_back(*baseline, parts_.size());
        origins_.push_back({*baseline, {}});
        header_.created = std::min(header_.created, baseline->header().created);
        // A run raises the generation only of the shards in which something has changed.
        header_.generation = std::max(header_.generation, baseline->header().generation);
    }
    if (parts_.size() > 1 && header_.scope.shard.is_whole()) {
        if (!options.root.empty() || !options.only.empty())
            throw Failure("--root and --only take one manifest, or the shards of one");
        join_folders();
    } else {
        join_shards(options.root);
        if (!options.only.empty()) narrow_to(options.only);
    }
    header_.history = {};
    const Notify& notify = baselines.front()->notify();
    for (Part& part : parts_) {
        if (!part.reader.header_error().empty())
            notify(Severity::error, part.reader.header_error());
        part.reader.tolerate_damage(notify);
        advance(part);
    }
}

void JoinedManifest::join_shards(const std::string& root) {
    for (const Part& part : parts_) {
        const std::string_view what = difference(header_, with_absolute_root(part.baseline, root));
        if (what.empty()) continue;
        throw Failure(part.baseline.name() + ": is not from the same run as " +
                      parts_.front().baseline.name() + ": it has another " + std::string(what));
    }
    expect_every_shard_once();
    header_.scope.shard = {};
}

void JoinedManifest::join_folders() {
    for (const Part& part : parts_) {
        const std::string root = part.baseline.root();
        while (!is_within(root, header_.root))
            header_.root = std::string(parent_path(header_.root));
    }
    std::vector<PlacedScope> scopes;
    for (Part& part : parts_) {
        const Header& own = part.baseline.header();
        const std::string folder = relative_path(part.baseline.root(), header_.root);
        origins_[part.number].move.to = folder;
        scopes.push_back({part.baseline.name(), own.scope, folder});
        if (std::ranges::binary_search(own.scope.paths, "."))
            part.top = own.top.value_or(Entry{.path = ".", .type = FileType::dir});
        if (own.parity.hundredths > header_.parity.hundredths) header_.parity = own.parity;
        const AlgorithmList shared = header_.algorithms.shared_with(own.algorithms);
        if (shared.empty())
            throw Failure(part.baseline.name() + " cannot be joined without digests by " +
                          header_.algorithms.names() + "; 'fhash update -a' adds them");
        header_.algorithms = shared;
    }
    header_.scope = merged_scope(scopes);
    header_.top.reset();
    header_.packages.clear();
    is_rerooted_ = true;
}

void JoinedManifest::narrow_to(const std::string& name) {
    is_rerooted_ = true;
    // A name can have two meanings where the tree is not there to tell.
    const auto meanings = NamedPaths("--only", {name}).resolve(header_.root);
    for (const std::string& folder : meanings.value_or(std::vector<std::string>())) {
        if (folder == ".") return;
        std::optional<Entry> top;
        bool has_entries = false;
        for (const Part& part : parts_) {
            part.baseline.scan([&](const Entry& entry) {
                has_entries |= is_within(entry.path, folder);
                if (entry.path == folder) top = entry;
            });
        }
        if (!has_entries) continue;
        if (top && !top->is_folder()) throw Failure("--only " + name + ": is not a folder");
        if (top && !top->error.empty())
            throw Failure("--only " + name + ": could not be read when it was recorded");
        if (top) top->path = ".";
        header_.top = std::move(top);
        header_.scope = scope_within(header_.scope, folder);
        header_.root = join_path(header_.root, folder);
        if (const auto real = real_path(header_.root)) header_.root = *real;
        header_.packages.clear();
        for (Origin& origin : origins_) origin.move.from = folder;
        return;
    }
    throw Failure("--only " + name + ": is not in the manifest");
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

std::optional<Entry> JoinedManifest::next_of(Part& part) const {
    const Shard& shard = part.reader.header().scope.shard;
    while (auto entry = part.top ? std::exchange(part.top, std::nullopt) : part.reader.next()) {
        if (!shard.holds(entry->path)) {
            throw Failure(part.baseline.name() + ": " + entry->path + " does not belong in shard " +
                          shard.text());
        }
        auto path = origins_[part.number].move.apply(entry->path);
        if (!path || *path == ".") continue;
        if (marks_damage_) entry->corrupt = part.baseline.is_damaged(*entry);
        entry->path = std::move(*path);
        return entry;
    }
    return std::nullopt;
}

void JoinedManifest::advance(Part& part) {
    part.head = next_of(part);
    if (!part.head) return;
    heap_.push_back(&part);
    std::push_heap(heap_.begin(), heap_.end(), comes_later);
}

std::optional<Entry> JoinedManifest::next() {
    if (heap_.empty()) return std::nullopt;
    std::pop_heap(heap_.begin(), heap_.end(), comes_later);
    Part& part = *heap_.back();
    heap_.pop_back();
    last_origin_ = part.number;
    std::optional<Entry> entry = std::move(part.head);
    advance(part);
    return entry;
}

}  // namespace fhash
