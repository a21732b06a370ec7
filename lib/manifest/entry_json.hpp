// One entry of a manifest, to and from JSON.
#pragma once

#include "entry/entry.hpp"
#include "text/json_fields.hpp"
#include "text/json_object.hpp"
#include "text/json_stream.hpp"

namespace fhash {

/// Adds the entry's members to `json`. Only a manifest has a use for the checkpoints.
void write_entry(const Entry& entry, JsonObject& json, bool with_checkpoints = false);

/// Reads the stream's next value, in any layout. The root's entry has the path ".".
Entry read_entry(JsonStream& stream, const AlgorithmList& algorithms, bool may_be_root = false);
/// The entry that is a member of a parsed object, unless that is absent or null.
std::optional<Entry> read_member_entry(const nlohmann::json& object, const std::string& key,
                                       const AlgorithmList& algorithms);

/// Several times as fast, but only for what write_entry makes of an ordinary entry. False, with
/// `entry` undefined, for any other text, valid or not.
bool read_plain_entry(std::string_view text, const AlgorithmList& algorithms, Entry& entry);

}  // namespace fhash
