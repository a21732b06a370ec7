#pragma once

#include <map>
#include <optional>
#include <string>

#include "compare/known_damage.hpp"
#include "fs/output.hpp"
#include "pipeline/read_request.hpp"
#include "text/input.hpp"

namespace fhash {

/// What a scrub remembers between runs. It holds paths and not positions in the manifest, so that
/// it outlasts an update.
struct ScrubState {
    /// A file as it was last read. While its ctime stays, it can be judged without reading it
    /// again.
    struct Seen {
        Digest digest;  // empty if it was not read
        Timestamp ctime;
        /// When it was first found not to be ok.
        std::optional<Timestamp> since;
        std::string status;
    };

    static ScrubState read(Input& input);
    /// Throws unless it is of the tree at `real_root`, or of one that a manifest records so.
    static ScrubState read_of_tree(const std::string& path, const std::string& real_root,
                                   const std::string& recorded_root);
    void write(Output& output) const;
    /// Adds its `rot`, whose digests are `by` that algorithm.
    void tell_rot(KnownDamage& known, const Algorithm& by, KnownDamage::State state,
                  bool trusted) const;

    std::string root;
    /// As the manifest has it; "" if that is not known.
    std::string recorded_root;
    std::string algorithm;
    std::string shard;
    /// The order key of the last entry that this pass has checked; "" before its first.
    std::string position;
    /// By path, for the big files after it that this pass has checked in part.
    std::map<std::string, Bookmark> bookmarks;
    std::optional<Timestamp> last_full_pass;
    /// By order key, all that was not ok when last looked at.
    std::map<std::string, Seen> damage;
    /// Rot that the state names, from before there was a damage record: the good and the bad
    /// digest.
    std::map<std::string, std::pair<Digest, Digest>> rot;
    /// The position after which there were more differences than `damage` has room for.
    std::optional<std::string> overflow;
};

}  // namespace fhash
