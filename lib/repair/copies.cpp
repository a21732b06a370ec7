#include "repair/copies.hpp"

#include "base/path.hpp"
#include "baseline/baseline.hpp"

namespace fhash::repair {

Copies::Copies(const std::vector<std::string>& from,
               const std::vector<std::string>& manifest_names) {
    for (const std::string& copy : from) {
        if (status_of(copy).or_fail("--from " + copy).type != FileType::dir) {
            manifests_.push_back({copy});
            continue;
        }
        const std::string& root = roots_.emplace_back(real_root(copy));
        for (const std::string& name : std::set(manifest_names.begin(), manifest_names.end())) {
            const std::string path = join_path(root, name);
            if (const auto status = status_of(path); status && status->type == FileType::file)
                manifests_.push_back({path, root});
        }
    }
}

void Copies::want(const Checksums& content) {
    for (std::size_t i = 0; i < content.size(); ++i) by_content_.try_emplace(content[i].digest);
}

void Copies::consider(const std::string& root, const Entry& recorded) {
    constexpr std::size_t most_places = 32;
    for (std::size_t i = 0; i < recorded.checksums.size(); ++i) {
        const auto wanted = by_content_.find(recorded.checksums[i].digest);
        if (wanted != by_content_.end() && wanted->second.size() < most_places)
            return wanted->second.push_back(Location::below(root, recorded.path));
    }
}

void Copies::search(Executor& executor, const Manifest& manifest) {
    const Baseline baseline(executor, manifest.path);
    std::string root = baseline.root();
    // A manifest that was copied with an absolute root still names the original.
    if (!manifest.root.empty() && !is_within(root, manifest.root)) root = manifest.root;
    if (manifest.root.empty()) roots_.push_back(root);
    baseline.scan([&](const Entry& entry) { consider(root, entry); });
}

void Copies::search(Executor& executor) {
    for (const Manifest& manifest : manifests_) {
        try {
            search(executor, manifest);
        } catch (const Failure& failure) {
            if (manifest.root.empty()) throw;
            executor.context().notify()(
                Severity::warning,
                std::string("a copy's manifest is of no use: ") + failure.what());
        }
    }
}

std::vector<Location> Copies::places_of(const Checksums& content,
                                        const std::vector<std::string>& paths) const {
    std::vector<Location> places;
    std::set<std::string> known;
    const auto add = [&](const Location& place) {
        if (known.insert(place.path).second) places.push_back(place);
    };
    for (const std::string& root : roots_) {
        for (const std::string& path : paths) add(Location::below(root, path));
    }
    for (std::size_t i = 0; i < content.size(); ++i) {
        for (const Location& place : by_content_.at(content[i].digest)) add(place);
    }
    return places;
}

}  // namespace fhash::repair
