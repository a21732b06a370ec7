#include "dedup/facts.hpp"

#include "dedup/hard_link.hpp"
#include "dedup/move.hpp"
#include "fs/guarded_file.hpp"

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

std::optional<Obstacle> obstacle_to_move(Resolver& resolver, const File& file,
                                         const std::string& destination) {
    if (is_followed_link(file.location)) return Obstacle{"it is named by a symbolic link"};
    const Location place = Location::below(destination, path_below_destination(file.path()));
    if (resolver.status(place)) return Obstacle{place.path + " exists already", true};
    return std::nullopt;
}

}  // namespace fhash::dedup
