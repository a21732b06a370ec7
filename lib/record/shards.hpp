#pragma once

#include <deque>

#include "baseline/baseline.hpp"

namespace fhash {

/// One manifest, or all the shards of one, read as the manifest that a single run would have
/// written. Holds one entry of each.
class JoinedManifest {
public:
    /// Throws if a shard is missing, repeated or of another run. A `root` that is not empty
    /// replaces theirs. With `marks_damage`, an entry is corrupt if its baseline knows of damage.
    JoinedManifest(const std::vector<Baseline*>& baselines, const std::string& root,
                   bool marks_damage);

    /// Its root is absolute.
    const Header& header() const { return header_; }
    std::optional<Entry> next();
    /// Damaged lines have been reported, and left out.
    bool is_damaged() const;

private:
    struct Part {
        explicit Part(Baseline& opened) : baseline(opened), reader(opened.input()) {}
        Baseline& baseline;
        ManifestReader reader;
        std::optional<Entry> head;
    };

    static bool comes_later(const Part* a, const Part* b);
    void expect_every_shard_once() const;
    void advance(Part& part);

    std::deque<Part> parts_;
    std::vector<Part*> heap_;
    Header header_;
    bool marks_damage_;
};

}  // namespace fhash
