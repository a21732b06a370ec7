#pragma once

#include "pipeline/executor.hpp"
#include "walk/tree.hpp"

namespace fhash {

/// The names, sizes and times in a tree, in any order and in eight bytes. Before a source may be
/// erased, a second one shows that nothing has been written to it since it was read.
class Fingerprint {
public:
    enum class Covers { files, everything };

    /// Of the tree as it is now. It reads no file.
    static Fingerprint of(Executor& executor, Tree tree, Covers covers);

    void add(std::string_view path, const FileStatus& status);
    void add(const Fingerprint& part) { sum_ += part.sum_; }
    bool operator==(const Fingerprint&) const = default;

private:
    std::uint64_t sum_ = 0;
};

}  // namespace fhash
