#pragma once

#include <memory>

#include "entry/entry_writer.hpp"
#include "fs/output.hpp"

namespace fhash {

/// For any format but json. Only files that have a digest get a line. With `nul_terminated`, lines
/// end in NUL and names are not escaped. hashdeep's heading names `algorithm`.
std::unique_ptr<EntryWriter> list_writer(Output& output, Format format, const Algorithm& algorithm,
                                         bool nul_terminated);

}  // namespace fhash
