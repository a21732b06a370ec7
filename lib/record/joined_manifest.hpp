#pragma once

#include <deque>

#include "baseline/baseline.hpp"
#include "record/rerooting.hpp"

namespace fhash {

/// One manifest, all the shards of one, or the manifests of separate folders, read as the manifest
/// that a single run would have written. Holds one entry of each.
class JoinedManifest {
public:
    struct Options {
        /// If not "", it replaces the recorded one.
        std::string root;
        /// If not "", the user's name for the folder that is to be the root, and all there is.
        std::string only;
        /// An entry is corrupt if its baseline knows of damage.
        bool marks_damage = false;
    };
    struct Origin {
        Baseline& baseline;
        Rerooting move;
    };

    /// Throws if a shard is missing, repeated or of another run, or if folders overlap.
    JoinedManifest(const std::vector<Baseline*>& baselines, const Options& options);

    /// Its root is absolute. An entry may have more digests than it names.
    const Header& header() const { return header_; }
    /// It is a part of a manifest, or several whole ones.
    bool is_rerooted() const { return is_rerooted_; }
    /// One for each baseline.
    const std::vector<Origin>& origins() const { return origins_; }
    std::optional<Entry> next();
    /// The number of the origin of what next() last gave.
    std::size_t last_origin() const { return last_origin_; }
    /// Damaged lines have been reported, and left out.
    bool is_damaged() const;

private:
    struct Part {
        Part(Baseline& opened, std::size_t place)
            : baseline(opened), number(place), reader(opened.input()) {}
        Baseline& baseline;
        std::size_t number;
        ManifestReader reader;
        /// Its root, where that is now a folder like any other.
        std::optional<Entry> top;
        std::optional<Entry> head;
    };

    static bool comes_later(const Part* a, const Part* b);
    void join_shards(const std::string& root);
    void expect_every_shard_once() const;
    void join_folders();
    void narrow_to(const std::string& name);
    std::optional<Entry> next_of(Part& part) const;
    void advance(Part& part);

    std::deque<Part> parts_;
    std::vector<Origin> origins_;
    std::vector<Part*> heap_;
    Header header_;
    std::size_t last_origin_ = 0;
    bool marks_damage_;
    bool is_rerooted_ = false;
};

}  // namespace fhash
