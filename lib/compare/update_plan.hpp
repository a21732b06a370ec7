#pragma once

#include "compare/verdict.hpp"

namespace fhash {

/// What an update makes of each verdict. It touches nothing, so a dry run is the same code.
class UpdatePlan {
public:
    struct Decision {
        /// What the next manifest has in place of the verdict's recorded side.
        std::optional<Entry> entry;
        /// What the update did.
        Verdict report;
        bool accepted = false;
        /// In place of `entry`, which would sort apart from the verdict: the recorded side stays.
        bool keeps_record = false;
        /// It was refused because mtimes_were_lost().
        bool is_held_back = false;
    };

    struct Options {
        /// Edits and deletions are refused.
        bool add_only = false;
        /// If set, it has the first word. Nothing leaves the verdict to the usual rules.
        std::function<std::optional<Decision>(const Verdict&)> choose;
    };

    explicit UpdatePlan(Options options) : options_(std::move(options)) {}

    /// Call for every verdict that changes_record(), before the first decide().
    void survey(const Verdict& verdict);
    /// How many other files are in their place and unchanged.
    void count_unchanged(std::uint64_t files) { unchanged_ += files; }

    /// Nearly all files have a new mtime and their old content, as after `cp -r`. A new mtime then
    /// shows no edit, so a change of content that keeps the size is marked corrupt.
    bool mtimes_were_lost() const;

    Decision decide(Verdict verdict) const;

    /// What was found is recorded, even if it seems corrupt.
    static Decision accept(Verdict verdict);
    /// The record stays as it is.
    static Decision refuse(Verdict verdict);

    /// Whether the next manifest would differ, though the verdict may be ok.
    static bool changes_record(const Verdict& verdict);

private:
    Decision decide_missing(Verdict verdict) const;

    Options options_;
    std::string closed_folder_;  // a new one that cannot be read
    std::uint64_t unchanged_ = 0;
    std::uint64_t touched_ = 0;
    std::uint64_t edited_ = 0;
};

}  // namespace fhash
