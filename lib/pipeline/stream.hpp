#pragma once

#include "pipeline/file_job.hpp"
#include "pipeline/read_context.hpp"

namespace fhash {

/// Hashes a pipe, a device or standard input to its end, on this thread.
void hash_stream(ReadContext& context, FileJob& job);

}  // namespace fhash
