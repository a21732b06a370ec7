#pragma once

#include <optional>

#include "entry/glob.hpp"

namespace fhash {

/// What logrotate does to one log. The defaults are for one that its configuration does not name.
struct Rotation {
    enum class Method { unknown, rename, copy };

    std::optional<std::size_t> copies;
    Method method = Method::unknown;
    bool rotates_empty_log = false;
};

/// logrotate's configuration, as far as it tells which copies of a log there should be.
class LogRetention {
public:
    /// From logrotate.conf and logrotate.d below `root`. What cannot be read says nothing.
    static LogRetention of_system(const std::string& root);

    /// Takes one more file of the configuration.
    void add(std::string_view text);
    /// `log` is relative to the root.
    Rotation of(std::string_view log) const;

private:
    Rotation usual_{.method = Rotation::Method::rename, .rotates_empty_log = true};
    std::vector<std::pair<GlobList, Rotation>> blocks_;
};

}  // namespace fhash
