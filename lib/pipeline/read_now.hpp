#pragma once

#include "pipeline/executor.hpp"
#include "pipeline/read_request.hpp"
#include "pipeline/stability.hpp"

namespace fhash {

/// Answers a request for a regular file on this thread, for the odd file that no pipeline awaits.
ReadResult read_now(ReadContext& context, ReadRequest request);

/// Reads a file that should have this content: on every core, if that has checkpoints. No pipeline
/// may be running.
ReadResult read_expecting(Executor& executor, Location location, const Checksums& content);

/// The digests of about `size` bytes that are not read from a disk, and so are no progress. The
/// schedulers must have nothing else to do.
Pass hash_stream(ReadContext& context, Schedulers& schedulers, const ByteStream& stream,
                 std::uint64_t size, const AlgorithmList& algorithms);

}  // namespace fhash
