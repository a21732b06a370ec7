// What is a finding, path by path. fhash-rules(5) describes the language.
#pragma once

#include <memory>

#include "base/error.hpp"
#include "entry/glob.hpp"
#include "fs/status.hpp"

namespace fhash {

enum class Watch : std::uint8_t { all, content, perms, growing, skip };

struct PathRule {
    Watch watch = Watch::all;
    bool is_volatile = false;
    bool flags = false;
    bool nlink = false;
    bool mtime = false;
    /// Only a person accepts a change.
    bool manual = false;

    bool operator==(const PathRule&) const = default;
};

/// Cheap to copy, and safe from any thread.
class Rules {
public:
    static constexpr std::string_view content_only = "/** content";

    Rules() = default;
    /// Blank lines and comments are dropped. Throws a Failure that names `source` and the line.
    Rules(const std::vector<std::string>& lines, const std::string& source);

    /// These, and then `more`.
    Rules followed_by(const std::vector<std::string>& more) const;

    bool empty() const { return lines().empty(); }
    /// With single spaces between pattern and words.
    const std::vector<std::string>& lines() const;
    /// The pattern of each line. There must be some.
    const std::vector<GlobList::Glob>& globs() const;
    PathRule of(std::string_view path, bool is_folder) const;
    /// It is skipped, and if it is a folder, no later rule names anything in it.
    bool prunes(std::string_view path, bool is_folder) const;
    /// The same two where the type is known. A link is watched if a folder in its place would be,
    /// or something in that, since it decides what is found there.
    PathRule of(std::string_view path, FileType type) const;
    bool prunes(std::string_view path, FileType type) const;
    /// Whether a +manual rule names its way through the folder.
    bool leads_to_manual(std::string_view folder) const;

    bool operator==(const Rules& other) const { return lines() == other.lines(); }

private:
    struct Table;
    std::shared_ptr<const Table> table_;
};

bool has_compressed_name(std::string_view path);
/// The name of the log that this one is a rotated copy of, as "a.log" for "a.log.2.gz" or
/// "a.log-202601"; else the name itself.
std::string_view unrotated_name(std::string_view name);
/// The same, but also for "a.log.old" and "a.log.gz", which need not be copies at all.
std::string_view family_name(std::string_view name);

}  // namespace fhash
