#pragma once

#include "compare/tally.hpp"
#include "copy/entry_list.hpp"
#include "source/operand.hpp"

namespace fhash::copy {

/// The manifests, bags and MHL files that say what a source should hold.
///
/// Those at its top or above it are open all along, so that a file is judged before it gets its
/// name. There may be thousands deeper in it, and those are opened one by one when all is read.
class SourceRecords {
public:
    /// Throws if a manifest, bag or MHL history at `root` or above it cannot be used.
    SourceRecords(Executor& executor, std::string root);

    /// Call for each entry of the source, before any is read.
    void look_at(const Entry& entry);

    /// The source's own manifest.json, or null.
    const Baseline* manifest() const { return manifest_; }
    /// Those that the files must be read by.
    const AlgorithmList& algorithms() const { return algorithms_; }
    /// How many could not be read, which is reported.
    std::uint64_t unreadable() const { return unreadable_; }
    bool has_open_ones() const { return !open_.empty(); }

    /// Call in path order for each file that has been read. False if only judge() can tell whether
    /// it is sound.
    bool is_as_recorded(const Entry& file);
    /// Holds all that was read against the records, and gives the verdicts that are not ok.
    void judge(const EntryList& found, const VerdictSink& take);

private:
    struct Record {
        std::unique_ptr<Operand> operand;
        /// That whose paths it has.
        std::unique_ptr<Operand> folder;
        /// The way from there down to the source, or from the source down to there: "" or "a/b/".
        std::string to_source;
        std::string from_source;
        std::unique_ptr<EntrySource> entries;
        Entries batch;
        std::size_t next = 0;

        std::unique_ptr<EntrySource> files() const;
        const Entry* find(const std::string& path);
    };

    /// Nothing if it is of another tree.
    std::optional<Record> open(const std::string& path) const;
    /// False if it has no file of the source.
    bool take_algorithms(const Record& record);
    void keep_open(const std::string& path);
    void judge(Record& record, const EntryList& found, const VerdictSink& take) const;

    Executor& executor_;
    std::string root_;
    const Baseline* manifest_ = nullptr;
    std::vector<Record> open_;
    std::vector<std::string> deeper_;
    AlgorithmList algorithms_;
    std::uint64_t unreadable_ = 0;
};

}  // namespace fhash::copy
