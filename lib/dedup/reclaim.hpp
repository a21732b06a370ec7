// Planning the changes on disk, and making them. A dry run is the same code without the last step.
#pragma once

#include <set>

#include "dedup/duplicate_runs.hpp"
#include "dedup/whole_files.hpp"

namespace fhash::dedup {

enum class Method { reflink, hardlink };

struct ApplyOptions {
    Method method = Method::reflink;
    bool dry_run = false;
    /// Shorter stretches are not worth an extent of their own.
    std::uint64_t min_run = 0;
};

/// All that one file is to take from another.
struct Action {
    enum class Status { planned, done, skipped, failed };

    std::size_t target = 0;  // in the inventory
    std::size_t source = 0;
    std::uint64_t bytes = 0;
    std::uint64_t runs = 0;
    Status status = Status::planned;
    std::string reason;  // why it was skipped or failed
};

struct Applied {
    ApplyOptions options;
    /// In the order of the targets.
    std::vector<Action> actions;
    /// How much the file systems' free space grew. Nothing for a dry run.
    std::optional<std::uint64_t> freed_bytes;
};

class Reclaimer {
public:
    Reclaimer(Inventory& inventory, const ApplyOptions& options)
        : inventory_(inventory), files_(inventory.files()), options_(options) {}

    void reclaim(const Group& group);
    void share(const DuplicateRun& run);
    Applied finish();

private:
    /// The file that was last used in one role.
    struct Held {
        const File* file = nullptr;
        Fd fd;
    };

    /// A file system that we change: a file to reach it by, and its free space before.
    struct FreeSpaceBaseline {
        const File* file;
        std::uint64_t free_before;
    };

    void share_copies(const Group& group);
    void link_copies(const Group& group);
    void link(std::size_t target, std::size_t source);

    /// Adds to the plan, and returns the action unless it has been given up.
    Action* plan(std::size_t target, std::size_t source, std::uint64_t bytes);
    /// Makes the change, unless this is a dry run.
    void carry_out(Action& action, const std::function<std::optional<Error>()>& change);
    void skip(Action& action, std::string reason);
    void fail(Action& action, const Error& error);
    void refuse(Action& action, const Volume& volume);

    std::optional<Error> hold(Held& held, const File& file);
    std::optional<Error> record_baseline(const File& file);
    Result<std::uint64_t> free_space(const File& file);

    Inventory& inventory_;
    std::vector<File>& files_;
    ApplyOptions options_;
    Resolver resolver_;
    Held source_;
    Held target_;
    std::map<std::pair<std::size_t, std::size_t>, Action> actions_;
    std::map<std::uint64_t, FreeSpaceBaseline> baselines_;
    std::set<std::uint64_t> unable_volumes_;
};

}  // namespace fhash::dedup
