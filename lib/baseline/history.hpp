// MANIFEST.history: a JSON line for each entry that a generation adds, replaces, moves or drops.
//
// Lines are made durable before the manifest that they lead to, and that manifest says how many
// bytes are its own. So whatever a killed run has appended is known for what it is.
#pragma once

#include <functional>

#include "base/notice.hpp"
#include "entry/entry.hpp"
#include "manifest/header.hpp"
#include "text/json_object.hpp"

namespace fhash {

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
void write_record(const HistoryRecord& record, JsonObject& json);

std::string history_path(const std::string& manifest);

/// Gives the records that led to the manifest with this header, from byte `start` on, oldest first.
/// A line that is damaged is reported as an error.
void read_history(const std::string& manifest, const Header& header, std::uint64_t start,
                  const Notify& notify, const std::function<void(const HistoryRecord&)>& take);

/// Appends the records of one step. Hold the manifest's lock. Any failure throws.
class HistoryWriter {
public:
    /// `old` is the header of the manifest that is being replaced by one of `generation`.
    HistoryWriter(const std::string& manifest, const Header& old, std::uint64_t generation);

    void add(std::string_view status, const std::optional<Entry>& before,
             const std::optional<Entry>& after, bool accepted = false);
    /// Makes the records durable, and returns what the new manifest is to say of them.
    HistoryExtent commit();

private:
    void drop_unfinished_step(const Header& old);
    void open_for_appending();
    void flush();
    void check(const std::optional<Error>& error) const;

    std::string manifest_;
    std::string path_;
    std::string base_;
    std::string algorithms_;
    std::uint64_t generation_;
    Timestamp time_ = creation_time();
    HistoryExtent extent_;
    Fd file_;
    bool is_new_ = false;
    std::string buffer_;
};

}  // namespace fhash
