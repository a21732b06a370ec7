#pragma once

#include <set>

#include "compare/part_size_search.hpp"
#include "compare/tally.hpp"
#include "entry/entry_spool.hpp"
#include "lists/bag.hpp"
#include "lists/digest_fit.hpp"
#include "lists/dpkg_lists.hpp"
#include "pipeline/pipeline.hpp"
#include "source/list_operand.hpp"
#include "walk/named_paths.hpp"

namespace fhash {

/// Checks the files of any number of lists and bags in one pipeline, so that short lists fill the
/// lanes between them. Verdicts come in order, but later than the calls that ask for them.
///
/// A list has no scope to walk and is checked in its own order, so it needs no join: each entry is
/// paired with whatever is found under its name.
class ListVerifier {
public:
    ListVerifier(Executor& executor, Tally& tally, Shard shard, NamedPaths& only);

    /// Adds the folders that the list is about to `folders`.
    void check_list(ListOperand& list, const ListRoot::Options& options,
                    std::set<std::string>& folders);
    /// The files in `root` against the bag in the folder `bag`, and any payload that it omits.
    void check_bag(const std::string& bag, const std::string& root, const Trust& trust);
    /// Gives the verdicts that are still due.
    void finish();
    bool failed() const { return pipeline_.failed(); }

private:
    struct Item {
        Verdict verdict;
        bool guessed = false;
        bool is_judged = false;
        bool may_be_tree = false;
        std::uint64_t detection = 0;  // the number of the Detection that it is evidence for, if any
        AlgorithmList candidates;     // if any, it is read only to see whether one of them fits
        std::function<void()> action;                    // in place of a verdict
        std::function<void(const Verdict&)> on_verdict;  // optional
        std::shared_ptr<PartSizeSearch> part_sizes;  // of its list, if it is an object of a bucket
    };

    /// A line whose name has turned out to be a folder's.
    struct TreeLine {
        std::string path;
        std::string place;
        Checksum checksum;
    };

    /// The input whose verdicts are being given.
    struct Current {
        std::string name;
        std::string other_folder;  // where its files may be instead
        const Algorithm* failed_guess = nullptr;
        bool matched = false;
        bool all_match = true;
        bool has_missing = false;
        PayloadOxum matches;
        // For its lines that may be of trees.
        bool has_files = false;
        bool has_verified = false;  // without them
        std::deque<TreeLine> trees;
        OwnFiles own_files;
    };

    /// A guess at a list's algorithm stands once a file matches. From the first that does not,
    /// verdicts are held back; if none does, some files are read by the other candidates.
    struct Detection {
        std::uint64_t number = 0;
        const Algorithm* guess = nullptr;
        /// Otherwise only the byte order is in doubt.
        bool may_be_other = false;
        const Algorithm* detected = nullptr;  // what fits instead
        DigestFit fit = DigestFit::none;
        bool is_open = false;
        bool is_refused = false;  // the detected one is too weak to take unasked, or we lack it
        std::vector<Item> held;
    };

    /// The objects that no likely part size has matched.
    struct Doubts {
        explicit Doubts(std::shared_ptr<PartSizeSearch> of_list) : search(std::move(of_list)) {}

        std::shared_ptr<PartSizeSearch> search;
        EntrySpool entries;
        std::deque<std::pair<EntrySpool::Handle, EntrySpool::Handle>> handles;
    };

    void begin(const std::string& name, const std::string& other_folder = "",
               bool is_typed = false);
    bool is_selected(const std::string& path);
    void check(const Listed& file, Location location, Access access = Access::listed);
    void end();
    void close_input();
    void deliver(Item& item);
    void give_verdict(Item& item);
    void explain(const Verdict& verdict);
    void note_namesake(const std::string& path);
    DpkgLists* dpkg_lists_for(const Input& input);

    // In list_verifier_bag.cpp.
    std::set<std::string> check_bag_files(const std::string& root, BagFiles& files);
    void check_unlisted(const std::string& root, const Scope& scope,
                        const std::function<bool(const std::string&)>& is_listed);
    void check_oxum(PayloadOxum oxum);

    // In list_verifier_catalog.cpp.
    void check_catalog(const Catalog& catalog, ListReader& reader, ListRoot& root);
    void check_stored(Listed file, ListRoot& root);

    // In list_verifier_buckets.cpp.
    bool hold_for_part_size(Item& item);
    void decide_part_sizes();

    // In list_verifier_trees.cpp.
    bool try_as_tree(Item& item);
    void check_trees();
    Verdict judge_tree(const TreeLine& line);

    // In list_verifier_detection.cpp.
    void detect_algorithm(Item item, const Algorithm* algorithm, bool may_be_other);
    void report_detected();
    bool hold_for_detection(Item& item);
    void finish_detection();
    void try_candidates();
    void resubmit(Item item);

    Executor& executor_;
    const Notify& notify_;
    Tally& tally_;
    Shard shard_;
    NamedPaths& only_;

    // Of the input that is being submitted.
    std::string name_;
    bool is_typed_ = false;  // one digest from the command line, rather than a list
    Selection selection_;
    bool has_unselected_ = false;
    bool may_have_trees_ = false;
    AlgorithmList usable_;
    Detection detection_;
    std::shared_ptr<PartSizeSearch> part_sizes_;
    std::optional<DpkgLists> dpkg_;

    std::vector<std::string> empty_lists_;
    bool has_had_files_ = false;

    Current current_;
    std::optional<Doubts> doubts_;
    std::vector<Current> with_trees_;
    bool has_explained_trees_ = false;
    Pipeline<Item, Delivered<Item>> pipeline_;
};

/// Nothing verified is never success: reports an error if the input just counted would pass so.
/// With `is_part`, it is no fault to have had nothing to check.
void demand_something_verified(const Tally& tally, const std::string& name, bool is_part,
                               const Notify& notify);

}  // namespace fhash
