#pragma once

#include <future>
#include <unordered_set>

#include "baseline/parity_keeper.hpp"
#include "copy/copy.hpp"
#include "copy/source_tree.hpp"
#include "fs/lock.hpp"
#include "fs/rename.hpp"

namespace fhash::copy {

/// A folder that is copied into. Each failure is reported and counted here. For one thread, but
/// for what is const.
class Target {
public:
    /// Before the long work: locks the folder, and sees that the source fits in. Throws if it
    /// cannot be a copy.
    Target(Executor& executor, const std::string& folder, const CopyRequest& request,
           const SourceTree& source);
    Target(const Target&) = delete;

    const std::string& root() const { return root_; }
    Location place_of(const std::string& path) const { return Location::below(root_, path); }
    const CopyOutcome& outcome() const { return outcome_; }
    /// Those by which its files are read back.
    const AlgorithmList& algorithms() const { return algorithms_; }
    ParityKeeper* parity() const { return parity_.get(); }
    bool has_hard_links() const { return has_hard_links_; }
    bool has_user_xattrs() const { return has_user_xattrs_; }
    bool needs_sync_of_each_file() const { return needs_sync_of_each_file_; }
    /// False if it has been given up, or cannot have that path.
    bool takes(const std::string& path) const;

    /// Call for each entry, in path order. For a regular file, it only makes way.
    void make(const Entry& entry);
    /// Begins to make all that has been written durable, on another thread.
    void begin_sync();
    void end_sync();
    /// Gives a draft its name. False if that has failed, and the draft is gone.
    bool publish(const std::string& path);
    void discard(const std::string& path);
    /// Gives another name to the file at `file.target`.
    bool link(const Entry& file);
    Result<FileStatus> status(const std::string& path) { return resolver_.status(place_of(path)); }
    void count(bool was_there) { ++(was_there ? outcome_.already_there : outcome_.copied); }
    /// Gives the folders their modes and times, syncs, and unlocks.
    void finish(const EntryList& entries);

    void fail(const std::string& path, const Error& error);
    void report_different(const std::string& path, const std::string& text);
    bool lost_attributes = false;

private:
    void open_manifest(const CopyRequest& request, const SourceTree& source);
    void check_names(const EntryList& entries);
    void check_room(const EntryList& entries);
    void make_folder(const Entry& folder);
    void reopen_folder_of(const std::string& path);
    void make_link_or_node(const Entry& entry);
    void give_up(const std::string& reason);
    Result<DirectoryEntry> entry_at(const Location& location);

    Executor& executor_;
    const Notify& notify_;
    std::string root_;
    CopyOutcome outcome_;
    AlgorithmList algorithms_;
    std::optional<ReplaceLock> lock_;
    std::unique_ptr<ParityKeeper> parity_;
    bool has_hard_links_ = false;
    bool has_user_xattrs_ = false;
    bool needs_sync_of_each_file_ = false;
    std::future<std::optional<Error>> synced_;
    Resolver resolver_;
    /// Keys of the paths that it cannot have, with all below them; and of the folders to finish.
    std::unordered_set<std::uint64_t> refused_;
    std::vector<std::uint64_t> unfinished_;
    /// Of the folders that are there already, and read-only as in the source.
    std::unordered_set<std::uint64_t> read_only_;
};

}  // namespace fhash::copy
