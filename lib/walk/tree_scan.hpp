#pragma once

#include "entry/entry.hpp"
#include "entry/scope.hpp"
#include "pipeline/file_job.hpp"
#include "walk/walker.hpp"

namespace fhash {

/// A path in the tree, on its way through the pipeline.
struct ScanJob : FileJob {
    /// All but a regular file is described in full. A file has only its path until examined or
    /// read.
    std::optional<Entry> found;

    /// Has the pipeline hash what was found, if it has content.
    void read_with(const Algorithm& chosen);
    /// Moves the pipeline's result into `found`, which is emptied if the file has gone.
    void take_result();
};

/// Walks a manifest's scope below its root, in the order of a manifest.
class TreeScan {
public:
    /// With `reads_pipes`, a followed operand is read whatever it is; without, if it is a disk.
    TreeScan(std::string root, const Scope& scope, OwnFiles own_files, Notify notify,
             bool reads_pipes = false);

    /// The caller still gets some entries before `order_key`, which it must drop.
    void skip_to(const std::string& order_key) { walker_.skip_to(root_ + order_key); }
    /// False at the end. An operand that does not exist comes with `result.error`, and no entry.
    bool next(ScanJob& job);
    /// One path, without a walk. No entry if it does not exist.
    ScanJob look_at(const std::string& path);
    /// Completes a file's entry with everything but its digest.
    void examine(ScanJob& job);

private:
    Location locate(const std::string& path) const;
    bool is_followed(std::string_view path) const;
    void describe(ScanJob& job, const FileStatus& status);

    std::string root_;  // with a slash at its end
    const Scope& scope_;
    bool reads_pipes_;
    Walker walker_;
};

}  // namespace fhash
