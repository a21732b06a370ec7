#pragma once

#include "entry/scope.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

/// The names, sizes and mtimes of a tree's files, in any order and in eight bytes.
class Fingerprint {
public:
    /// Of the real folder `root`, as it is now. It reads no file.
    static Fingerprint of(Executor& executor, const std::string& root, const WalkOptions& walk);

    void add(std::string_view path, const FileStatus& status);
    bool operator==(const Fingerprint&) const = default;

private:
    std::uint64_t sum_ = 0;
};

}  // namespace fhash
