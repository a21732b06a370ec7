// A manifest names the file with its last changes, and each file names the one before it. So a
// history is checked as its manifest is, and what a killed or discarded run has left is no part of
// it.
#pragma once

#include "baseline/folder.hpp"
#include "baseline/history_file.hpp"
#include "baseline/provenance.hpp"
#include "fs/output.hpp"
#include "manifest/header.hpp"
#include "pipeline/read_context.hpp"

namespace fhash {

/// The name on the first line: "" in the oldest file, and nothing if the line is not as written.
std::optional<std::string> previous_history_file(const Location& location);

class History {
public:
    struct Link {
        HistoryFile file;
        /// As it is now: without a size if it is missing, with an error if it is unreadable.
        Entry found;

        bool is_missing() const { return found.access == Access::gone; }
        bool is_intact() const { return found.checksums.match({sha256(), file.digest}); }
    };

    /// Reads the files for their digests.
    History(ReadContext& context, const BaselineFolder& folder, const Header& header);

    /// The manifest has a history, but was copied without it.
    bool is_absent() const { return is_absent_; }
    const std::string& folder() const { return folder_; }
    /// Oldest first.
    const std::vector<Link>& links() const { return links_; }

    struct Query {
        /// Only the records that lead from this generation to the manifest.
        std::optional<std::uint64_t> after_generation;
        /// Not those that only add or touch a file.
        bool only_losses = false;
        /// Optional. It is called before the records of each generation that has one.
        std::function<void(const Provenance&)> take_provenance;
    };
    /// Gives the records, oldest first. Whatever is damaged or missing is reported as an error.
    void read(const Query& query, const Notify& notify,
              const std::function<void(const HistoryRecord&)>& take) const;

private:
    Link examine(ReadContext& context, const HistoryFile& file) const;

    std::string folder_;
    HistoryExtent extent_;
    std::string first_;  // the file of version 1
    std::vector<Link> links_;
    bool is_absent_ = false;
};

/// Writes the changes of one generation. Hold the manifest's lock. Any failure throws.
class HistoryWriter {
public:
    /// `old` is the header of the manifest that is being replaced.
    HistoryWriter(const BaselineFolder& folder, const Header& old, Provenance provenance);

    void add(std::string_view status, const std::optional<Entry>& before,
             std::optional<Entry> after, bool accepted = false);
    /// Makes the records durable, and returns what the new manifest is to say of them.
    HistoryExtent commit();

private:
    Output& output();

    BaselineFolder folder_;
    const Header& old_;
    Provenance provenance_;
    HistoryExtent extent_;
    Timestamp time_ = creation_time();
    std::optional<Output> output_;
};

}  // namespace fhash
