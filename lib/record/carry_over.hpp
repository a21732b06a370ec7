#pragma once

#include "baseline/parity_keeper.hpp"
#include "record/joined_manifest.hpp"
#include "sign/destination.hpp"

namespace fhash {

/// Gives a manifest that is split off or merged the damage record and the parity of its origins.
/// Both are durable before that manifest is in place, and no file of the tree is read.
class CarryOver {
public:
    /// `header` is what `destination` gets. Throws if that would lose a manifest, or known rot.
    CarryOver(const JoinedManifest& joined, const Header& header, Destination& destination);

    /// Whether the file at this absolute path is one that is being written.
    bool owns(const std::string& place) const;
    /// For the entry that `joined` last gave, with all its digests.
    void take(const Entry& entry);
    /// Once the manifest has been written, and before it is committed.
    void finish();

private:
    void take_damage(const JoinedManifest::Origin& origin);

    const JoinedManifest& joined_;
    const Header& header_;
    Destination& destination_;
    Notify notify_;
    BaselineFolder folder_;
    DamageRecord damage_;
    std::optional<ParityKeeper> parity_;
    std::vector<std::unique_ptr<parity::Store>> old_parity_;  // for each origin, or null
    std::uint64_t without_parity_ = 0;
};

}  // namespace fhash
