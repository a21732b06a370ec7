#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace fhash::coreutils {

/// Passes on each line of `fd`, byte for byte but without its LF, as soon as it has arrived.
/// A LineReader would decode the text and wait for a whole block, and so deadlock with a writer
/// that waits for the result of each line. A line that is too long gives an Error with code 0.
std::optional<Error> for_each_line(int fd, const std::function<void(std::string_view)>& take,
                                   const std::function<void()>& before_waiting);

}  // namespace fhash::coreutils
