#pragma once

#include "compare/verdict.hpp"

namespace fhash {

/// What an update makes of each verdict. It touches nothing, so a dry run is the same code.
class UpdatePlan {
public:
    /// With `accepts_damage`, files are taken as they are even if they are corrupt.
    explicit UpdatePlan(bool accepts_damage) : accepts_damage_(accepts_damage) {}

    /// Call for every verdict before the first decide().
    void survey(const Verdict& verdict);

    struct Decision {
        /// What the next manifest has in place of the verdict's recorded side.
        std::optional<Entry> entry;
        /// What the update did.
        Verdict report;
    };

    Decision decide(Verdict verdict) const;

    /// Whether the next manifest would differ, though the verdict may be ok.
    static bool changes_record(const Verdict& verdict);

private:
    bool accepts_damage_;
    std::string closed_folder_;  // a new one that cannot be read
};

}  // namespace fhash
