#pragma once

#include "copy/job.hpp"
#include "copy/proofs.hpp"
#include "fs/separate_copies.hpp"

namespace fhash::copy {

/// Gives the files that have been read back their names, and notes each that is then a separate,
/// proven copy.
class Publisher {
public:
    /// `source` is its name in messages. The others must outlive this.
    Publisher(std::string source, const Targets& targets, SeparateCopies& separate, Proofs& proofs)
        : source_(std::move(source)), targets_(targets), separate_(separate), proofs_(proofs) {}

    /// Unless the source's file `is_sound`, its drafts are discarded.
    void conclude(Job& job, bool is_sound);
    /// For a replica that has an error, or has read back wrong.
    static void fail(Target& target, const Job& job, const Replica& replica);

private:
    /// By their names in messages.
    using Copies = std::vector<std::pair<std::string, StoredFile>>;

    /// True if the target has the file under its name.
    bool put_in_place(Job& job, std::size_t index);
    bool link(Job& job, std::size_t index);
    bool is_separate(Target& target, const std::string& path, const FileStatus& status,
                     Copies& copies);

    std::string source_;
    const Targets& targets_;
    SeparateCopies& separate_;
    Proofs& proofs_;
};

}  // namespace fhash::copy
