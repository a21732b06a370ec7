#pragma once

#include <deque>

#include "compare/tally.hpp"
#include "entry/entry_spool.hpp"
#include "source/operand.hpp"
#include "walk/tree.hpp"

namespace fhash::copy {

/// Entries in little memory, in the order of adding.
class EntryList {
public:
    void add(const Entry& entry) { handles_.push_back(spool_.add(entry)); }
    std::size_t size() const { return handles_.size(); }
    Entry operator[](std::size_t index) const { return spool_.get(handles_[index]); }

private:
    EntrySpool spool_;
    std::deque<EntrySpool::Handle> handles_;
};

/// What is to be copied, and what a manifest, bag or MHL at its top or above it says of it.
class SourceTree {
public:
    /// Walks it. Throws unless it is a folder with a file in it, and its records can be used.
    SourceTree(Executor& executor, const std::string& folder);

    const std::string& root() const { return root_; }
    /// With their metadata, in path order. A file with a `target` is a hard link to an earlier one.
    const EntryList& entries() const { return entries_; }
    /// Null if it has no manifest.
    const Header* header() const { return manifest_ != nullptr ? &manifest_->header() : nullptr; }
    /// Those that its records have.
    const AlgorithmList& algorithms() const { return algorithms_; }

    bool has_manifest_folder() const;
    /// How many temporary files of fhash it has, which are reported and not copied.
    std::uint64_t leftovers() const { return leftovers_; }
    /// How many MHL files at its top could not be read, which is reported.
    std::uint64_t unreadable_records() const { return unreadable_records_; }
    /// The text_key() of each path, sorted.
    std::vector<std::uint64_t> take_path_keys();
    bool has_records() const { return !records_.empty(); }
    /// Call in path order for each file that has been read. False if only judge() can tell whether
    /// it is sound.
    bool is_as_recorded(const Entry& file);
    /// Holds all that was read against the records, and gives the verdicts that are not ok.
    void judge(const EntryList& found, const VerdictSink& take);
    /// Whether a second walk finds another file, or a written one.
    bool has_changed();

private:
    struct Record {
        std::unique_ptr<Operand> operand;
        /// That whose paths it has, and the way from there to the source: "" or "a/b/".
        std::shared_ptr<Operand> folder;
        std::string prefix;
        std::unique_ptr<EntrySource> entries;
        Entries batch;
        std::size_t next = 0;

        std::unique_ptr<EntrySource> files() const;
        const Entry* find(const std::string& path);
    };

    void open_records_in(const std::string& folder);
    void expect_free_names(const std::string& folder) const;
    /// Returns a fingerprint of the names, sizes and times.
    std::uint64_t walk(const Notify& notify, const std::function<void(Entry&, FileId)>& visit);

    Executor& executor_;
    std::string root_;
    const Baseline* manifest_ = nullptr;
    std::vector<Record> records_;
    AlgorithmList algorithms_;
    OwnFiles own_files_;
    EntryList entries_;
    std::vector<std::uint64_t> path_keys_;
    std::uint64_t leftovers_ = 0;
    std::uint64_t unreadable_records_ = 0;
    std::uint64_t fingerprint_ = 0;
};

}  // namespace fhash::copy
