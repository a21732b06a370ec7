#include "dedup/groups.hpp"

#include <cstring>
#include <tuple>

namespace fhash::dedup {
namespace {

/// For copies that can all share their storage.
std::uint64_t reclaimable_among(const std::vector<Copy>& copies) {
    if (copies.empty()) return 0;
    const Copy& kept = copy_to_keep(copies);
    std::uint64_t total = 0;
    std::map<std::uint32_t, std::size_t> users;
    for (const Copy& copy : copies) {
        if (&copy == &kept || copy.is_protected ||
            !is_stored_apart(copy.footprint, kept.footprint.place))
            continue;
        total += copy.footprint.own;
        // Storage that copies share with each other is freed when they all give it up. With only
        // one user here, it is held by something that we do not see.
        if (copy.footprint.place != 0 && ++users[copy.footprint.place] == 2)
            total += copy.footprint.stored;
    }
    return total;
}

}  // namespace

const Copy& copy_to_keep(const std::vector<Copy>& copies) {
    return *std::min_element(copies.begin(), copies.end(), [](const Copy& a, const Copy& b) {
        return std::pair(!a.is_protected, a.footprint.own) <
               std::pair(!b.is_protected, b.footprint.own);
    });
}

std::uint64_t reclaimable_bytes_of(const std::vector<Copy>& copies) {
    if (std::none_of(copies.begin(), copies.end(), std::mem_fn(&Copy::is_nocow)))
        return reclaimable_among(copies);
    std::array<std::vector<Copy>, 2> kinds;
    for (const Copy& copy : copies) kinds[copy.is_nocow ? 1 : 0].push_back(copy);
    return reclaimable_among(kinds[0]) + reclaimable_among(kinds[1]);
}

bool Groups::Head::operator<(const Head& other) const {
    return std::tuple(other.reclaimable_bytes, other.size * (other.count - 1), first_file) <
           std::tuple(reclaimable_bytes, size * (count - 1), other.first_file);
}

void Groups::add(const Group& group) {
    const std::vector<Copy>& copies = group.copies;
    const std::uint64_t offset =
        copies_.add({reinterpret_cast<const char*>(copies.data()), copies.size() * sizeof(Copy)});
    heads_.add(
        {group.reclaimable_bytes, group.size, copies[0].file, copies.size(), offset, group.digest});

    std::vector<Copy> unrestricted = copies;
    for (Copy& copy : unrestricted) copy.is_protected = false;
    ++totals_.groups;
    totals_.duplicates += copies.size() - 1;
    totals_.duplicate_bytes += group.duplicate_bytes();
    totals_.reclaimable_bytes += group.reclaimable_bytes;
    totals_.saved_bytes += group.duplicate_bytes() -
                           std::max(reclaimable_among(unrestricted), group.reclaimable_bytes);
}

void Groups::for_each(const std::function<void(const Group&)>& visit) const {
    heads_.for_each([&](const Head& head) {
        Group group{head.digest, head.size, std::vector<Copy>(head.count), head.reclaimable_bytes};
        const std::string_view copies = copies_.get(head.offset, head.count * sizeof(Copy));
        std::memcpy(group.copies.data(), copies.data(), copies.size());
        visit(group);
    });
}

}  // namespace fhash::dedup
