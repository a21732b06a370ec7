#include "dedup/facts.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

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

Result<LinkFacts> link_facts_of(Resolver& resolver, const File& file, std::size_t index) {
    const auto opened = open_unchanged(resolver, file);
    if (!opened) return opened.error();
    auto attributes = Attributes::of(*opened);
    if (!attributes) return attributes.error();
    struct statfs system {};
    if (retry([&] { return fstatfs(opened->fd.get(), &system); }) != 0) return Error::last();
    return LinkFacts{index, std::move(*attributes), count_names(file),
                     system.f_type == OVERLAYFS_SUPER_MAGIC};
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
        if (auto found = link_facts_of(resolver, file, copy.file)) {
            facts.push_back(std::move(*found));
        } else {
            inventory.fail(file, found.error());
        }
    }
    return facts;
}

}  // namespace fhash::dedup
