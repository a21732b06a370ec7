#pragma once

#include "pipeline/executor.hpp"
#include "pipeline/read_request.hpp"

namespace fhash {

/// Answers a request for a regular file on this thread, for the odd file that no pipeline awaits.
ReadResult read_now(ReadContext& context, ReadRequest request);

/// Reads a file that should have this content: on every core, if that has checkpoints. No pipeline
/// may be running.
ReadResult read_expecting(Executor& executor, Location location, const Checksums& content);

}  // namespace fhash
