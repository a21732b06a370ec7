#pragma once

#include <set>

#include "compare/tally.hpp"
#include "lists/bag.hpp"
#include "lists/list_root.hpp"
#include "ops/named_paths.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {

/// Checks the files of any number of lists and bags in one pipeline, so that short lists fill the
/// lanes between them. Verdicts come in order, but later than the calls that ask for them.
///
/// A list has no scope to walk and is checked in its own order, so it needs no join: each entry is
/// paired with whatever is found under its name.
class ListVerifier {
public:
    ListVerifier(Executor& executor, Tally& tally, Shard shard, NamedPaths& only);

    /// All of `input`, which is the file at `path`. Adds the folders that it is about to `folders`.
    void check_list(Input& input, const std::string& path, const ListOptions& options,
                    std::set<std::string>& folders);
    /// The files in `root` against the bag in the folder `bag`, and any payload that it omits.
    void check_bag(const std::string& bag, const std::string& root, const Trust& trust);
    /// Gives the verdicts that are still due.
    void finish() { pipeline_.finish(); }
    bool failed() const { return pipeline_.failed(); }

private:
    struct Item {
        Verdict verdict;
        bool guessed = false;
        std::string cut_short;         // the message, if the name may be a stump
        std::function<void()> action;  // in place of a verdict
    };

    /// The input whose verdicts are being given.
    struct Current {
        std::string name;
        const Algorithm* failed_guess = nullptr;
        bool matched = false;
    };

    void begin(const std::string& name);
    bool is_selected(const std::string& path);
    void check(const Listed& file, Location location, Access access = Access::listed);
    std::set<std::string> check_bag_files(const std::string& root, BagFiles& files);
    void check_unlisted(const std::string& root, const std::set<std::string>& listed);
    void end();
    void deliver(Item& item);

    Executor& executor_;
    const Notify& notify_;
    Tally& tally_;
    Shard shard_;
    NamedPaths& only_;

    // Of the input that is being submitted.
    std::string name_;
    Selection selection_;
    bool has_unselected_ = false;
    AlgorithmList usable_;

    Current current_;
    Pipeline<Item, Delivered<Item>> pipeline_;
};

/// Nothing verified is never success: reports an error if the input just counted would pass so.
/// With `is_part`, it is no fault to have had nothing to check.
void demand_something_verified(const Tally& tally, const std::string& name, bool is_part,
                               const Notify& notify);

}  // namespace fhash
