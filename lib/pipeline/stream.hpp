#pragma once

#include "pipeline/engine.hpp"
#include "pipeline/file_job.hpp"

namespace fhash {

/// Hashes a pipe, a device or standard input to its end, on this thread.
void hash_stream(Engine& engine, FileJob& job);

}  // namespace fhash
