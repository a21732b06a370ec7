#include "repair/copies.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "container/container.hpp"
#include "entry/content.hpp"
#include "pipeline/read_now.hpp"
#include "walk/examine.hpp"
#include "walk/tree_source.hpp"

namespace fhash::repair {
namespace {

std::vector<std::uint64_t> keys_of(const Checksums& content) {
    std::vector<std::uint64_t> keys(content.size());
    for (std::size_t i = 0; i < keys.size(); ++i)
        keys[i] = text_key(text_of(content[i].digest.bytes()));
    return keys;
}

std::uint64_t stamp_of(const Entry& file) {
    const Timestamp mtime = file.mtime.value_or(Timestamp());
    return mix(text_key(file.path), file.size.value_or(0), mtime.seconds, mtime.nanoseconds);
}

}  // namespace

Copies::Copies(const std::vector<std::string>& from, std::string_view manifest) {
    std::set<std::string_view> names{"manifest.json"};
    for (take_until(manifest, "/"); !manifest.empty(); take_until(manifest, "/"))
        names.insert(manifest);
    for (const std::string& copy : from) {
        if (Container::is_at(copy)) {
            containers_.push_back(copy);
            continue;
        }
        if (status_of(copy).or_fail("--from " + copy).type != FileType::dir) {
            manifests_.push_back({copy});
            continue;
        }
        const std::string& root = roots_.emplace_back(real_root(copy));
        for (const std::string_view name : names) {
            const std::string path = join_path(root, name);
            if (const auto status = status_of(path); status && status->type == FileType::file)
                manifests_.push_back({path, root});
        }
    }
}

void Copies::want(const Entry& recorded, const std::string& path) {
    for (const std::uint64_t key : keys_of(recorded.checksums)) wanted_.insert(key);
    if (!containers_.empty()) wanted_paths_.insert(text_key(recorded.path));
    if (recorded.size) unsearched_sizes_.insert(*recorded.size);
    if (path != recorded.path) add_if_wanted(in_tree_, recorded.checksums, {.path = path});
}

bool Copies::is_wanted(const Checksums& content) const {
    return std::ranges::any_of(keys_of(content),
                               [&](std::uint64_t key) { return wanted_.contains(key); });
}

void Copies::add_whole(const Checksums& content, const Location& location) {
    for (const std::uint64_t key : keys_of(content)) {
        whole_.erase(key);
        whole_.emplace(key, places_.add({.location = location}));
    }
}

bool Copies::has_whole(const Checksums& content) const { return !look_up(whole_, content).empty(); }

void Copies::add_if_wanted(Index& index, const Checksums& content, const Entry& place) {
    constexpr std::size_t most_places = 16;
    for (const std::uint64_t key : keys_of(content)) {
        if (!wanted_.contains(key) || index.count(key) == most_places) continue;
        index.emplace(key, places_.add(place));
        return;
    }
}

Entries Copies::look_up(const Index& index, const Checksums& content) const {
    Entries places;
    for (const std::uint64_t key : keys_of(content)) {
        for (auto [place, end] = index.equal_range(key); place != end; ++place)
            places.push_back(places_.get(place->second));
    }
    return places;
}

void Copies::search(Executor& executor, const Manifest& manifest) {
    const Baseline baseline(executor, manifest.path);
    std::string root = baseline.root();
    // A manifest that was copied with an absolute root still names the original.
    if (!manifest.root.empty() && !is_within(root, manifest.root)) root = manifest.root;
    if (manifest.root.empty()) roots_.push_back(root);
    baseline.scan([&](const Entry& entry) {
        add_if_wanted(in_copies_, entry.checksums, {.location = Location::below(root, entry.path)});
    });
}

/// A member of the right name is kept whatever it holds, since two damaged versions may add up.
void Copies::search_container(const TreeCheck& check, const std::string& path) {
    Container container(check.baseline.executor(), path);
    const MemberIndex& members = container.members(check.baseline.header().algorithms);
    const std::string top = container.top_folder();
    std::multimap<std::string, std::uint64_t> keys;
    std::vector<std::string> paths;
    std::unordered_set<std::uint64_t> found;
    for (std::size_t i = 0; i < members.size(); ++i) {
        const Entry member = members[i];
        if (!member.is_file()) continue;
        for (const std::uint64_t key : keys_of(member.checksums)) {
            if (wanted_.contains(key) && found.insert(key).second) keys.emplace(member.path, key);
        }
        for (const std::size_t start : {std::size_t{0}, top.empty() ? 0 : top.size() + 1}) {
            const std::uint64_t key = text_key(std::string_view(member.path).substr(start));
            if (wanted_paths_.contains(key) && !is_wanted(member.checksums))
                keys.emplace(member.path, key);
        }
        if (keys.contains(member.path)) paths.push_back(member.path);
    }
    const auto places = container.open(paths);
    for (const auto& [member, key] : keys) members_.emplace(key, places.at(member));
}

void Copies::search_records(const TreeCheck& check) {
    for (const std::string& path : containers_) {
        try {
            search_container(check, path);
        } catch (const Failure& failure) {
            check.baseline.notify()(Severity::error, failure.what());
        }
    }
    for (const Manifest& manifest : manifests_) {
        try {
            search(check.baseline.executor(), manifest);
        } catch (const Failure& failure) {
            if (manifest.root.empty()) throw;
            check.baseline.notify()(Severity::warning,
                                    std::string("cannot use a copy's manifest: ") + failure.what());
        }
    }
    check.baseline.scan([&](const Entry& entry) {
        add_if_wanted(in_tree_, entry.checksums, {.path = entry.path});
    });
}

void Copies::search_files(const TreeCheck& check, const std::string& damaged_folder) {
    const auto sizes = std::exchange(unsearched_sizes_, {});
    if (sizes.empty()) return;
    std::vector<std::uint64_t> recorded;
    check.baseline.scan([&](const Entry& entry) {
        if (entry.size && sizes.contains(*entry.size)) recorded.push_back(stamp_of(entry));
    });
    std::ranges::sort(recorded);

    Executor& executor = check.baseline.executor();
    Resolver resolver;
    const auto read = [&](Tree tree) {
        TreeSource source(executor, std::move(tree), say_nothing);
        for (Entries batch; !(batch = source.next_batch()).empty();) {
            for (Entry& file : batch) {
                examine(file, resolver, false);
                if (!file.is_unread() || !file.size || !sizes.contains(*file.size) ||
                    std::ranges::binary_search(recorded, stamp_of(file)))
                    continue;
                const ReadResult result = read_now(
                    executor.context(),
                    {.location = file.location, .algorithms = check.baseline.header().algorithms});
                if (is_wanted(result.checksums)) add_whole(result.checksums, file.location);
            }
        }
    };
    read(check.tree({.files_only = true}));
    if (status_of(damaged_folder)) read({.scope = {.paths = {damaged_folder}}});
}

std::vector<Location> Copies::places_of(const Checksums& content, const std::string& root,
                                        std::vector<std::string> paths) const {
    std::vector<Location> places;
    std::set<std::string> known;
    const auto add = [&](const Location& place) {
        if (known.insert(place.path).second) places.push_back(place);
    };
    const auto add_members = [&](std::uint64_t key) {
        for (auto [member, end] = members_.equal_range(key); member != end; ++member)
            add(member->second);
    };
    const auto add_in_copies = [&] {
        for (const std::string& path : std::exchange(paths, {})) {
            add_members(text_key(path));
            for (const std::string& copy : roots_) add(Location::below(copy, path));
        }
    };
    for (const Entry& place : look_up(whole_, content)) add(place.location);
    for (const std::uint64_t key : keys_of(content)) add_members(key);
    add_in_copies();
    for (const Entry& place : look_up(in_copies_, content)) add(place.location);
    for (const Entry& duplicate : look_up(in_tree_, content))
        add(Location::below(root, paths.emplace_back(duplicate.path)));
    add_in_copies();
    return places;
}

}  // namespace fhash::repair
