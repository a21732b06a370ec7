#pragma once

#include <set>

#include "compare/tally.hpp"
#include "lists/list_root.hpp"
#include "lists/listed.hpp"
#include "manifest/header.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {

/// Checks the files of any number of lists and bags in one pipeline, so that short lists fill the
/// lanes between them. Verdicts come in order, but later than the calls that ask for them.
class ListVerifier {
public:
    ListVerifier(ReadContext& context, Tally& tally, Shard shard);

    /// All of `input`, which is the file at `path`. Adds the folders that it is about to `folders`.
    void check_list(Input& input, const std::string& path, const ListOptions& options,
                    std::set<std::string>& folders);
    /// Gives the verdicts that are still due.
    void finish() { pipeline_.finish(); }
    bool stopped() const { return pipeline_.stopped(); }
    const Notify& notify() const { return context_.notify(); }

    // The steps of checking one input. What is not in the shard is passed over.
    void begin(std::string name);
    void check(Listed file, Location location, FileJob::Source source = FileJob::Source::listed);
    void add(Verdict verdict);
    void end();

private:
    struct Job : FileJob {
        /// Only the last of a file's jobs has it; the others leave their results for that one.
        std::optional<Listed> file;
        std::function<void()> action;  // in place of a file
    };

    /// The input whose verdicts are being given.
    struct Current {
        std::string name;
        std::vector<FileResult> results;
        const Algorithm* failed_guess = nullptr;
        bool matched = false;
    };

    void in_turn(std::function<void()> action);
    void deliver(Job& job);
    void conclude(const Listed& file);

    ReadContext& context_;
    Tally& tally_;
    Shard shard_;
    bool has_other_shards_ = false;
    Current current_;
    Pipeline<Job> pipeline_;
};

/// Nothing verified is never success: reports an error if the input just counted would pass so.
/// With `has_other_shards`, it is no fault to have had nothing to check.
void demand_something_verified(const Tally& tally, const std::string& name, bool has_other_shards,
                               const Notify& notify);

}  // namespace fhash
