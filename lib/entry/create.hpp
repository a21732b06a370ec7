// Making on a disk what an entry describes, in such a way that a later run can finish after a kill.
#pragma once

#include "entry/entry.hpp"
#include "fs/metadata.hpp"
#include "fs/rename.hpp"

namespace fhash {

Metadata metadata_of(const Entry& entry);

/// Where `job` writes the file before it gets its name. That is always the same, so the next run
/// finds what a kill has left.
Location temporary_beside(const Location& file, std::string_view job);

/// A folder has this mode, which nothing else has, until all is in it: its own may forbid that.
inline constexpr unsigned unfinished_folder_mode = 01700;
bool is_unfinished_folder(FileType type, unsigned mode);

/// Anything but a regular file, without its metadata. A folder that is to have a mode is left
/// unfinished. Nothing is overwritten.
[[nodiscard]] std::optional<Error> create_entry(const DirectoryEntry& place, const Entry& entry);

}  // namespace fhash
