#pragma once

#include "entry/scope.hpp"

namespace fhash {

/// Whether a walk of a scope would give a path, if that were there. It knows nothing of mounts.
class Coverage {
public:
    explicit Coverage(Scope scope) : scope_(std::move(scope)), excludes_(scope_.walk.excludes) {}

    bool holds(std::string_view path, FileType type) const;
    bool holds(std::string_view path, bool is_folder) const {
        return holds(path, is_folder ? FileType::dir : FileType::file);
    }
    /// The nearest operand that is the path or lies above it; "" if there is none.
    std::string_view operand_of(std::string_view path) const;

private:
    Scope scope_;
    GlobList excludes_;
};

}  // namespace fhash
