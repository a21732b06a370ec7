// The part of ListVerifier that keeps a wrong guess at the algorithm from blaming sound files.
#include <algorithm>

#include "lists/algorithm_names.hpp"
#include "verify/list_verifier.hpp"

namespace fhash {
namespace {

constexpr std::size_t most_held_verdicts = 1024;
constexpr std::size_t most_files_on_trial = 8;
/// The SHA-256 of an fs-verity descriptor, which has this size, is the digest of another file.
constexpr std::uint64_t fsverity_descriptor_size = 256;

/// The pair as it was before the file was read.
Verdict unjudged(Entry listed, const Entry& found) {
    return {{std::move(listed),
             Entry{.path = found.path, .access = Access::listed, .location = found.location}}};
}

}  // namespace

void ListVerifier::put_on_trial(Item item, const Algorithm* algorithm) {
    if (trial_.guess == nullptr)
        trial_ = {.number = trial_.number, .guess = algorithm, .is_open = true};
    if (trial_.held.size() >= most_held_verdicts) conclude_trial();
    if (algorithm == trial_.guess) item.trial = trial_.number;
    resubmit(std::move(item));
}

/// Submits the item, by the rival if one has won.
void ListVerifier::resubmit(Item item) {
    auto& listed = item.verdict.before;
    const auto& found = item.verdict.after;
    if (item.trial != 0 && trial_.winner != nullptr && listed && found) {
        if (trial_.is_refused) return;
        listed->checksums = {*trial_.winner, listed->checksums[0].digest};
        item.verdict = unjudged(std::move(*listed), *found);
        item.is_judged = false;
    }
    pipeline_.add(std::move(item));
}

/// False if its verdict is to be given now.
bool ListVerifier::hold_for_trial(Item& item) {
    const Verdict& verdict = item.verdict;
    if (!item.rivals.empty()) {
        for (std::size_t i = 0;
             verdict.before && verdict.after && i < verdict.after->checksums.size(); ++i) {
            const Checksum& found = verdict.after->checksums[i];
            if (found.digest == verdict.before->checksums[0].digest)
                trial_.winner = found.algorithm;
        }
        return true;
    }
    if (!trial_.is_open) return false;
    const bool is_on_trial = item.trial == trial_.number;
    if (is_on_trial && verdict.status == Status::ok) {
        trial_.is_open = false;
        for (Item& earlier : std::exchange(trial_.held, {})) give_verdict(earlier);
        return false;
    }
    if (trial_.held.empty() && !(is_on_trial && verdict.changes.content)) return false;
    trial_.held.push_back(std::move(item));
    return true;
}

void ListVerifier::conclude_trial() {
    if (trial_.is_open) pipeline_.finish();
    if (!std::exchange(trial_.is_open, false) || trial_.held.empty()) return;
    try_rivals();
    if (const Algorithm* const winner = trial_.winner) {
        const std::string name(winner->name);
        const std::string text = name_ + (is_typed_ ? ": the digest is " : ": its digests are ") +
                                 name + ", not " + std::string(trial_.guess->name);
        // A forger could make any file fit, and so pass a check by the stronger algorithm.
        trial_.is_refused = is_mere_checksum(*winner) && !is_mere_checksum(*trial_.guess);
        if (trial_.is_refused) {
            notify_(Severity::error, text + ", unless a file is forged; -a " + name +
                                         (is_typed_ ? " checks it" : " checks them"));
        } else {
            notify_(Severity::note, text + "; -a " + name + " saves reading files twice");
        }
    }
    for (Item& item : std::exchange(trial_.held, {})) resubmit(std::move(item));
}

/// Reads the smallest files that did not match.
void ListVerifier::try_rivals() {
    const AlgorithmList rivals = rivals_of(*trial_.guess);
    AlgorithmList usable;
    for (std::size_t i = 0; i < rivals.size(); ++i) {
        try {
            executor_.context().choice(rivals[i]);
            usable.add(rivals[i]);
        } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): it lacks the --kernel
        }
    }
    std::multimap<std::uint64_t, Verdict> by_size;
    for (const Item& item : trial_.held) {
        const auto& listed = item.verdict.before;
        const auto& found = item.verdict.after;
        if (item.trial == 0 || !item.verdict.changes.content || !listed || !found) continue;
        if (trial_.guess != &fsverity_algorithm() || found->size != fsverity_descriptor_size)
            by_size.emplace(found->size.value_or(0), unjudged(*listed, *found));
    }
    for (std::size_t tried = 0; tried < most_files_on_trial && !by_size.empty() &&
                                !usable.empty() && trial_.winner == nullptr;
         ++tried) {
        pipeline_.add(
            {.verdict = std::move(by_size.extract(by_size.begin()).mapped()), .rivals = usable});
        pipeline_.finish();
    }
}

}  // namespace fhash
