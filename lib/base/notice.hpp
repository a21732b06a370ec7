#pragma once

#include <functional>
#include <string>

namespace fhash {

/// An error does not end the run, but the run then exits 2.
enum class Severity { detail, note, warning, error };

/// How the library tells the user something. The text may hold any bytes of a file's name.
using Notify = std::function<void(Severity, const std::string&)>;

inline void say_nothing(Severity /*severity*/, const std::string& /*text*/) {}

}  // namespace fhash
