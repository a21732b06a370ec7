#include "base/error.hpp"

#include <cerrno>
#include <system_error>

namespace fhash {

Error Error::system(int code) { return {code, std::generic_category().message(code)}; }

Error Error::last() { return system(errno); }

bool Error::is_absence() const { return code == ENOENT || code == ENOTDIR; }

}  // namespace fhash
