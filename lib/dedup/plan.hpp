// Decides what --apply will change. It never looks at the scanned files: facts.hpp gathers its
// input, and apply.hpp carries out its output.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "dedup/attributes.hpp"
#include "dedup/duplicate_runs.hpp"
#include "dedup/groups.hpp"
#include "fs/extents.hpp"

namespace fhash::dedup {

enum class Method { reflink, hardlink, move };

std::string_view name_of(Method method);
std::optional<Method> method_named(std::string_view name);

struct PlanOptions {
    Method method = Method::reflink;
    /// Shorter runs are not reflinked, to limit fragmentation.
    std::uint64_t min_run = 0;
    /// The folder that copies are moved to.
    std::string destination;
};

/// The file system of each device number.
using VolumeMap = std::map<std::uint64_t, Result<Volume>>;

/// What decides whether one copy can become a hard link.
struct LinkFacts {
    std::size_t file = 0;  // index in the inventory
    Attributes attributes;
    /// How many of its hard links the walk found.
    Result<std::size_t> names = std::size_t{1};
    bool on_overlay = false;
};

/// Why a copy cannot be moved.
struct Obstacle {
    std::string reason;
    /// Otherwise it is only skipped.
    bool is_failure = false;
};

/// The sum of all steps between one pair of files: one line of the report.
struct Action {
    enum class Status { planned, done, skipped, failed };

    std::size_t target = 0;  // the file whose storage is freed, by index in the inventory
    std::size_t source = 0;  // the file whose storage is kept
    std::uint64_t bytes = 0;
    std::uint64_t runs = 0;
    Status status = Status::planned;
    std::string reason;  // why it was skipped or failed
};

std::string_view name_of(Action::Status status);

using Actions = std::deque<Action>;

struct Plan {
    PlanOptions options;
    /// Sorted by target, then by source.
    Actions actions;
    /// The ranges of the planned actions; for a hard link or move, the whole file. They must be
    /// applied in this order, since one step's target can be a later step's source.
    Spool<DuplicateRun> steps;
    /// Failures found while planning, for standard error.
    std::vector<std::string> errors;
};

/// A protected file is never a target, and is the source wherever it can be.
class Planner {
public:
    Planner(const FileList& files, PlanOptions options, Scratch& scratch)
        : files_(files), options_(std::move(options)), steps_(scratch) {}

    /// Keeps one copy on each file system. `volumes` must cover every copy.
    void add_reflinks(const Group& group, const VolumeMap& volumes);
    void add_reflink(const DuplicateRun& run, const VolumeMap& volumes);
    /// Takes the copies of one group, and keeps the first of each set with equal attributes.
    /// Returns the files that will be linked.
    std::set<std::size_t> add_hard_links(std::span<const LinkFacts> copies);
    void add_move(std::size_t target, std::size_t source, const std::optional<Obstacle>& obstacle);

    Plan finish() &&;

private:
    bool add_hard_link(const LinkFacts& target, const LinkFacts& source);
    /// Adds one run to the pair's totals. Null if the action is already skipped or failed.
    Action* add_to_action(std::size_t target, std::size_t source, std::uint64_t bytes);
    void fail(Action& action, const Error& error);
    void fail_unsupported(Action& action, const Volume& volume);

    const FileList& files_;
    PlanOptions options_;
    Actions actions_;
    /// A target's runs come together. These are the last target's actions, by source.
    std::map<std::size_t, Action*> open_actions_;
    Spool<DuplicateRun> steps_;
    std::vector<std::string> errors_;
    std::set<std::uint64_t> unsupported_volumes_;
};

// An action can fail while planning or while applying. These mark it as failed, and return the
// message for standard error.
std::string mark_failed(Action& action, const Error& error, Method method, const FileList& files);
std::string mark_reflink_unsupported(Action& action, const FileList& files);

}  // namespace fhash::dedup
