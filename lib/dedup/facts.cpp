#include "dedup/facts.hpp"

#include "dedup/hard_link.hpp"

namespace fhash::dedup {
namespace {

void add_volume(VolumeMap& volumes, Inventory& inventory, Resolver& resolver, const File& file) {
    const std::uint64_t device = file.status.id.device;
    const auto known = volumes.find(device);
    // After an error, another file on the device may still open.
    if (known == volumes.end() || !known->second)
        volumes.insert_or_assign(device, inventory.volume_of(resolver, file));
}

}  // namespace

VolumeMap gather_volumes(Inventory& inventory) {
    VolumeMap volumes;
    Resolver resolver;
    for (const File& file : inventory.files()) {
        if (!file.failed) add_volume(volumes, inventory, resolver, file);
    }
    return volumes;
}

VolumeMap gather_volumes(Inventory& inventory, std::span<const Group> groups) {
    VolumeMap volumes;
    Resolver resolver;
    for (const Group& group : groups) {
        for (const Copy& copy : group.copies)
            add_volume(volumes, inventory, resolver, inventory.files()[copy.file]);
    }
    return volumes;
}

std::vector<LinkFacts> gather_link_facts(Inventory& inventory, Resolver& resolver,
                                         const Group& group) {
    std::vector<LinkFacts> facts;
    for (const Copy& copy : group.copies) {
        File& file = inventory.files()[copy.file];
        const auto opened = open_unchanged(resolver, file);
        auto attributes = opened ? Attributes::of(*opened) : opened.error();
        if (!attributes) {
            inventory.fail(file, attributes.error());
            continue;
        }
        facts.push_back({copy.file, std::move(*attributes), count_names(file)});
    }
    return facts;
}

}  // namespace fhash::dedup
