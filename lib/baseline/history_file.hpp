// The files of a history and their lines. fhash-history(5) describes them.
#pragma once

#include "entry/entry.hpp"
#include "text/json_object.hpp"

namespace fhash {

/// Since version 2, a file begins so.
inline constexpr std::string_view history_opening = R"({"format":"fhash-history","version":)";
inline constexpr std::uint64_t newest_history_version = 3;

/// The changes of one generation. It is never rewritten, and its name says what it holds.
struct HistoryFile {
    /// 0 for the one file of version 1.
    std::uint64_t generation = 0;
    Digest digest;  // SHA-256
    std::uint64_t size = 0;

    static std::optional<HistoryFile> named(std::string_view name);
    /// Reads the file at `path`. Throws if it cannot.
    static HistoryFile of(const std::string& path, std::uint64_t generation);
    /// By generation.
    static std::vector<HistoryFile> all_in(const std::string& folder);

    std::string name() const;
    /// What it must be, as a record of the file in `folder`.
    Entry entry(const std::string& folder) const;
};

/// One change of one path: a line of the history, or of the damage record.
struct HistoryRecord {
    std::uint64_t generation = 0;
    Timestamp time;
    std::string status;
    std::optional<Entry> before;
    std::optional<Entry> after;
    /// `update --accept` named this very path.
    bool accepted = false;
    /// When the manifest that it was applied to had been created.
    Timestamp base_created;
};

/// Throws a Failure if the line is damaged.
HistoryRecord read_record(std::string_view line);
/// What `log --json` shows of it.
void write_record(const HistoryRecord& record, JsonObject& json);
/// All of it, as read_record() takes it. Its entries have digests by `algorithms`.
std::string record_line(const HistoryRecord& record, const AlgorithmList& algorithms);

}  // namespace fhash
