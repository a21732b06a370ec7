#pragma once

#include <optional>

#include "entry/glob.hpp"

namespace fhash {

/// How many rotated copies of each log logrotate keeps.
class LogRetention {
public:
    /// From logrotate.conf and logrotate.d below `root`. What cannot be read says nothing.
    static LogRetention of_system(const std::string& root);

    /// Takes one more file of the configuration.
    void add(std::string_view text);
    /// `log` is relative to the root.
    std::optional<std::size_t> copies_of(std::string_view log) const;

private:
    std::optional<std::size_t> usual_;
    std::vector<std::pair<GlobList, std::optional<std::size_t>>> blocks_;
};

}  // namespace fhash
