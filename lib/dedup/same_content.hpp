#pragma once

#include "pipeline/file_reader.hpp"

namespace fhash::dedup {

/// Fails unless their bytes are equal.
[[nodiscard]] std::optional<Error> compare_content(ReadContext& context, const OpenFile& a,
                                                   const OpenFile& b);

}  // namespace fhash::dedup
