// Learning all about an entry but its content.
#pragma once

#include "entry/entry.hpp"
#include "entry/rules.hpp"

namespace fhash {

/// If the entry has vanished, it becomes Access::gone.
void set_error(Entry& entry, const Error& error);

/// Completes an entry that was found, or else gives it an error.
void examine(Entry& entry, Resolver& resolver, bool with_xattrs);
/// The same, where the status is at hand.
void describe(Entry& entry, const FileStatus& status, Resolver& resolver, bool with_xattrs);

/// Before either: makes the entry ask for what the rule watches.
void prepare_for(const PathRule& rule, Entry& entry);
/// Completes a file whose content is not watched, so that nobody reads it.
void complete_for(const PathRule& rule, Entry& entry, Resolver& resolver, bool with_xattrs);

/// The root folder itself, as ".".
Entry examine_root(const std::string& root, bool with_xattrs, const Rules& rules = {});

}  // namespace fhash
