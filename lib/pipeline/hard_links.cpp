#include "pipeline/hard_links.hpp"

#include "fs/identity.hpp"

namespace fhash {

HardLinks::Role HardLinks::join(Ticket& ticket, const OpenFile& file) {
    const FileStatus& status = file.status;
    // Links outside the tree never come, so room is bounded; the last of it is for files that
    // would cost most to read twice.
    const std::size_t most_inodes = status.size < mib ? 24'000 : 48'000;
    if (status.links < 2 || status.size == 0 || ticket.request.prefix ||
        !ticket.request.part_sizes.empty() || !has_unique_id(file))
        return Role::reader;

    const std::scoped_lock lock(mutex_);
    const Key key{status.id, ticket.request.algorithms, ticket.request.wants_flags};
    const auto found = inodes_.find(key);
    if (found == inodes_.end()) {
        if (inodes_.size() < most_inodes) {
            inodes_[key] = {.version = status, .links_to_come = status.links - 1};
            ticket.leads = status.id;
        }
        return Role::reader;
    }
    Inode& inode = found->second;
    const auto& sink = ticket.request.sink;
    if (!inode.version.same_version(status) || (sink && sink->needs_every_link()))
        return Role::reader;
    if (inode.links_to_come > 0) --inode.links_to_come;
    if (!inode.result) {
        inode.followers.push_back(&ticket);
        return Role::follower;
    }
    ticket.result = *inode.result;
    if (inode.links_to_come > 0) return Role::answered;
    checkpoint_memory_ -= inode.result->checksums.checkpoint_memory();
    inodes_.erase(found);
    return Role::answered;
}

std::vector<Ticket*> HardLinks::share(const Ticket& reader) {
    if (!reader.leads) return {};
    const std::scoped_lock lock(mutex_);
    const auto found =
        inodes_.find({*reader.leads, reader.request.algorithms, reader.request.wants_flags});
    Inode& inode = found->second;
    std::vector<Ticket*> followers = std::move(inode.followers);
    for (Ticket* follower : followers) follower->result = reader.result;
    if (inode.links_to_come == 0) {
        inodes_.erase(found);
        return followers;
    }
    // A later link can do without checkpoints, at less cost than being read again.
    constexpr std::size_t most_checkpoint_memory = 16 * mib;
    Checksums& kept = inode.result.emplace(reader.result).checksums;
    if (checkpoint_memory_ > most_checkpoint_memory) {
        const Checksums all = std::exchange(kept, {});
        for (std::size_t i = 0; i < all.size(); ++i) kept.add({all[i].algorithm, all[i].digest});
    }
    checkpoint_memory_ += kept.checkpoint_memory();
    return followers;
}

}  // namespace fhash
