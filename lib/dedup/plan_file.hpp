// A plan as JSON Lines, each complete in itself; see fhash-dedup-plan(5). People edit it, so it is
// only a list of wishes: it goes through the planner again, and then through every check of apply.
#pragma once

#include "dedup/inventory.hpp"
#include "dedup/plan.hpp"
#include "fs/output.hpp"

namespace fhash::dedup {

/// Throws unless a plan may be written to `path`: a file there must be empty, or a plan itself.
void expect_room_for_plan(const std::string& path);
/// Consumes the plan's steps.
void write_plan(Plan& plan, const FileList& files, Output& output);

struct SavedPlan {
    struct Line {
        Location target;
        Location source;
        std::vector<Location> other_names;
        std::uint64_t bytes = 0;
        /// For a reflink.
        std::uint64_t target_offset = 0;
        std::uint64_t source_offset = 0;
    };

    /// Throws a Failure, with the line, for anything that is wrong with it.
    static SavedPlan read(const std::string& path);

    /// Those of the files that are to change.
    std::vector<Location> folders() const;

    PlanOptions options;
    /// What the paths are relative to.
    std::string folder;
    /// The folders that were named when it was made.
    std::set<std::string> roots;
    std::vector<Line> lines;
};

/// Adds the lines' files to the inventory, as they are now, and what is left to do to the planner.
void replan(const SavedPlan& saved, Inventory& inventory, Planner& planner);

}  // namespace fhash::dedup
