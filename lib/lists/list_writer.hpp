#pragma once

#include <memory>

#include "entry/entry_writer.hpp"
#include "fs/output.hpp"

namespace fhash {

/// For any format but json and bagit. A file gets a line for each of its digests by `algorithms`,
/// or in hashdeep's format a column. With `nul_terminated`, lines end in NUL and names are not
/// escaped.
std::unique_ptr<EntryWriter> list_writer(Output& output, Format format,
                                         const AlgorithmList& algorithms, bool nul_terminated);

}  // namespace fhash
