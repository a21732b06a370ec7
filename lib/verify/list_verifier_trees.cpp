// The part of ListVerifier that checks the lines of `sum --tree`. They look like any others, so a
// line is tried as one only if it has failed as a file's.
#include "base/path.hpp"
#include "hash/batch.hpp"
#include "verify/list_verifier.hpp"
#include "walk/tree_digest.hpp"

namespace fhash {
namespace {

/// Takes off the slashes at its end. True if no file could have been named so.
bool names_a_folder(std::string& path) {
    const std::size_t size = path.size();
    while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    return path.size() < size || base_name(path) == "." || base_name(path) == "..";
}

}  // namespace

/// False if its verdict is to be given now. A folder waits, since its walk needs the executor.
bool ListVerifier::try_as_tree(Item& item) {
    Verdict& verdict = item.verdict;
    if (!verdict.before || !verdict.after || !item.candidates.empty()) return false;
    const Checksum& listed = verdict.before->checksums[0];
    Entry& found = *verdict.after;
    if (found.is_folder()) {
        current_.trees.push_back({found.path, found.location.path, listed});
        return true;
    }
    current_.has_files = true;
    if (!verdict.changes.content || found.access != Access::listed) return false;
    if (tree_digest_of_file(executor_.context(), found) == listed.digest) {
        found.checksums = verdict.before->checksums;
        verdict = {static_cast<const Pair&>(verdict)};
    }
    return false;
}

void ListVerifier::check_trees() {
    for (Current& input : std::exchange(with_trees_, {})) {
        current_ = std::move(input);
        tally_.begin_input();
        for (const TreeLine& line : std::exchange(current_.trees, {})) {
            if (tally_.should_stop()) return;
            Item item;
            item.verdict = judge_tree(line);
            give_verdict(item);
        }
        if (!current_.has_verified)
            demand_something_verified(tally_, current_.name, false, notify_);
    }
}

Verdict ListVerifier::judge_tree(const TreeLine& line) {
    const Algorithm& algorithm = *line.checksum.algorithm;
    const Digest digest = tree_digest(executor_, line.place, algorithm, {}, current_.own_files);
    Entry listed{.path = line.path, .type = FileType::dir};
    const bool was_folder = names_a_folder(listed.path);
    Entry found = listed;
    listed.checksums.add(line.checksum);
    Scheduler scheduler(executor_.context().choice(algorithm));

    Verdict verdict;
    if (digest.empty()) {
        verdict.status = Status::unreadable;
        found.error = "not all that is in it could be read";
    } else if (digest != line.checksum.digest) {
        verdict.status = Status::modified;
        // Among lines about files, it is likelier to be one more.
        verdict.changes.type = !was_folder && current_.has_files;
        verdict.changes.content = !verdict.changes.type;
        if (verdict.changes.type) listed.type = FileType::file;
        if (verdict.changes.content && !std::exchange(has_explained_trees_, true))
            notify_(Severity::note, current_.name +
                                        ": a folder is checked as by 'fhash sum --tree -a " +
                                        std::string(algorithm.name) + "', with nothing excluded");
    } else if (!was_folder && digest == hash_one(scheduler, {})) {
        verdict.status = Status::undecided;
        notify_(Severity::note, line.path +
                                    ": an empty folder has the digest of an empty file; a slash "
                                    "after its name in the list says which is meant");
    }
    if (!digest.empty()) found.checksums = {algorithm, digest};
    verdict.before = std::move(listed);
    verdict.after = std::move(found);
    return verdict;
}

}  // namespace fhash
