// The one table that says whether a change of content is rot or an edit. fhash-update(1) has it in
// words. Proof makes a change rot, which repair may undo; a guess only holds it.
#pragma once

#include "entry/entry.hpp"

namespace fhash {

enum class ChangeKind : std::uint8_t {
    edit,
    /// It could be damage. The record stays until the user names the file or a folder above it.
    held,
    /// Something says that it is rot, but cannot prove it. Only the file's own name accepts it.
    suspect,
    rot,
};

/// What is known of a change beside its two entries.
struct Evidence {
    /// The new digest has been seen as this record's rot, under any name.
    bool is_known_rot = false;
    /// The same by a source that nothing vouches for, or the record has a mark but no bad digest.
    bool is_alleged_rot = false;
    /// The file was corrupt or held when it was last looked at.
    bool was_damaged = false;
    /// Most other files of its folder have new mtimes and their old content, as after `cp -r`.
    bool folder_lost_mtimes = false;
    /// It is another recorded file, intact, that has been given this name.
    bool has_moved_here = false;
    /// It has moved, and could as well be another file with that size and mtime.
    bool has_rivals = false;
};

/// For two files with different content, after moves have been traced.
ChangeKind rot_or_edit(const Entry& recorded, const Entry& found, const Evidence& evidence);

/// The size is as recorded, or cut to whole blocks, as by a crash or an interrupted copy.
bool is_same_or_cut(std::uint64_t recorded_size, std::uint64_t found_size);

}  // namespace fhash
