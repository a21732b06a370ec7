#include "dedup/facts.hpp"

#include "dedup/hard_link.hpp"
#include "dedup/move.hpp"
#include "fs/guarded_file.hpp"
#include "fs/subvolume.hpp"

namespace fhash::dedup {
namespace {

Result<LinkFacts> link_facts_of(Resolver& resolver, const File& file,
                                std::span<const Location> other_names) {
    const auto opened = open_unchanged(resolver, file);
    if (!opened) return opened.error();
    auto attributes = Attributes::of(*opened);
    if (!attributes) return attributes.error();
    return LinkFacts{file.index, std::move(*attributes), count_names(file, other_names),
                     GuardedFile::is_on_overlay(*opened)};
}

}  // namespace

void add_volume(VolumeMap& volumes, Inventory& inventory, Resolver& resolver, const File& file) {
    const std::uint64_t device = file.status.id.device;
    const auto known = volumes.find(device);
    // After an error, another file on the device may still open.
    if (known == volumes.end() || !known->second)
        volumes.insert_or_assign(device, inventory.volume_of(resolver, file));
}

std::vector<LinkFacts> gather_link_facts(Inventory& inventory, Resolver& resolver,
                                         const Group& group) {
    std::vector<LinkFacts> facts;
    for (const Copy& copy : group.copies) {
        const File file = inventory.files()[copy.file];
        if (auto found = link_facts_of(resolver, file, inventory.files().other_names(copy.file))) {
            facts.push_back(std::move(*found));
        } else {
            inventory.fail(file, found.error());
        }
    }
    return facts;
}

std::optional<Obstacle> obstacle_to_move(Inventory& inventory, Resolver& resolver,
                                         const File& target, const File& source,
                                         const std::string& destination) {
    if (is_followed_link(target.location)) return Obstacle{"named by a symbolic link"};
    SeparateCopies& test = inventory.separate_copies();
    const Separation separation = test.compare(test.locate(target.path(), target.status),
                                               test.locate(source.path(), source.status));
    if (separation.answer != Separate::yes)
        return Obstacle{describe_separation("it", "that file", separation), true};
    const auto opened = resolver.open(target.location);
    if (!opened) return Obstacle{opened.error().message, true};
    if (target.status.id.device != source.status.id.device) {
        const auto kept = resolver.open(source.location);
        if (!kept) return Obstacle{source.path() + ": " + kept.error().message, true};
        if (are_related_by_snapshot(*opened, *kept))
            return Obstacle{"it or its copy is in a writable btrfs snapshot"};
    }
    const Location place = place_below(destination, target.path());
    if (!resolver.status(place)) return std::nullopt;
    if (!is_finished_copy(inventory.context(), *opened, place))
        return Obstacle{place.path + " exists already", true};
    return std::nullopt;
}

}  // namespace fhash::dedup
