// One entry of a manifest, to and from JSON.
#pragma once

#include "entry/entry.hpp"
#include "text/json_object.hpp"
#include "text/json_stream.hpp"

namespace fhash {

JsonObject entry_to_json(const Entry& entry);

/// Reads the stream's next value.
Entry read_entry(JsonStream& stream, const Algorithm& algorithm);

}  // namespace fhash
