#pragma once

#include <memory>

#include "entry/entry_writer.hpp"
#include "fs/output.hpp"
#include "manifest/header.hpp"
#include "text/json_object.hpp"

namespace fhash {

JsonObject scope_to_json(const Scope& scope);

/// Entries must come in order, and with digests of the header's algorithms.
std::unique_ptr<EntryWriter> manifest_writer(Output& output, const Header& header);
/// All that stands before the first entry. The writer begins with that.
void write_header(Output& output, const Header& header);

}  // namespace fhash
