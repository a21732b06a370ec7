#pragma once

#include "pipeline/read_context.hpp"
#include "pipeline/read_request.hpp"

namespace fhash {

/// Answers a request for a regular file on this thread, for the odd file that no pipeline awaits.
ReadResult read_now(ReadContext& context, ReadRequest request);

}  // namespace fhash
