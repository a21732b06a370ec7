#pragma once

#include "base/path.hpp"
#include "fs/resolver.hpp"

namespace fhash::dedup {

/// The real paths of a walk's files. It asks the disk only about the part that may hold links, and
/// only when that changes.
class RealPaths {
public:
    Result<std::string> of(const Location& location) {
        if (location.follows_last()) return real_path(location.path);
        const std::string_view path = location.path;
        const std::string_view named = path.substr(0, location.followed);
        if (named != named_ || !real_) {
            named_ = named;
            real_ = real_path(named.empty() ? "." : named_);
        }
        if (!real_) return real_;
        return join_path(*real_, path.substr(named.size()));
    }

private:
    std::string named_;
    Result<std::string> real_ = Error();
};

}  // namespace fhash::dedup
