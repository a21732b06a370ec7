#pragma once

#include <array>
#include <bitset>
#include <functional>
#include <string>
#include <vector>

#include "entry/entry.hpp"

namespace fhash {

enum class Status : std::uint8_t {
    ok,
    modified,
    corrupt,
    metadata,
    missing,
    added,
    moved,
    unreadable
};

inline constexpr std::array<std::string_view, 8> status_names{
    "ok", "modified", "corrupt", "metadata", "missing", "added", "moved", "unreadable"};

inline std::string_view status_name(Status status) {
    return status_names[static_cast<std::size_t>(status)];
}

class StatusSet {
public:
    void add(Status status) { bits_.set(static_cast<std::size_t>(status)); }
    bool has(Status status) const { return bits_[static_cast<std::size_t>(status)]; }

private:
    std::bitset<status_names.size()> bits_;
};

struct Change {
    std::string what;  // "mode", "uid", "gid", "type", "target" or "xattr NAME"
    std::string before;
    std::string after;
    bool is_metadata = true;
};

/// The one thing that is said about one path.
struct Verdict {
    Status status = Status::ok;
    std::string path;
    FileType type = FileType::file;
    std::string from;   // where it was before it moved
    std::string error;  // why it is unreadable
    std::vector<Change> changes;
    /// Its folder's verdict says it all: that moved, or could not be read.
    bool implied = false;
};

using VerdictSink = std::function<void(Verdict)>;

/// Compares what was recorded with what is there now. What only one side knows is no difference.
Verdict judge(const Entry& recorded, const Entry& found);

}  // namespace fhash
