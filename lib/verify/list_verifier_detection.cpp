// The part of ListVerifier that keeps a wrong guess at the algorithm from blaming sound files.
#include <algorithm>

#include "lists/algorithm_names.hpp"
#include "verify/list_verifier.hpp"

namespace fhash {
namespace {

constexpr std::size_t most_held_verdicts = 1024;
constexpr std::size_t most_files_sampled = 8;
/// The SHA-256 of an fs-verity descriptor, which has this size, is the digest of another file.
constexpr std::uint64_t fsverity_descriptor_size = 256;

/// The pair as it was before the file was read.
Verdict unjudged(Entry listed, const Entry& found) {
    return {{std::move(listed),
             Entry{.path = found.path, .access = Access::listed, .location = found.location}}};
}

}  // namespace

void ListVerifier::detect_algorithm(Item item, const Algorithm* algorithm, bool may_be_other) {
    if (detection_.guess == nullptr)
        detection_ = {.number = detection_.number,
                      .guess = algorithm,
                      .may_be_other = may_be_other,
                      .is_open = true};
    if (detection_.held.size() >= most_held_verdicts) finish_detection();
    if (algorithm == detection_.guess) item.detection = detection_.number;
    resubmit(std::move(item));
}

/// Submits the item, by the detected algorithm if there is one.
void ListVerifier::resubmit(Item item) {
    auto& listed = item.verdict.before;
    const auto& found = item.verdict.after;
    if (item.detection != 0 && detection_.detected != nullptr && listed && found) {
        if (detection_.is_refused) return;
        const Digest digest = listed->checksums[0].digest;
        listed->checksums = {*detection_.detected,
                             detection_.fit == DigestFit::reversed ? reversed(digest) : digest};
        item.verdict = unjudged(std::move(*listed), *found);
        item.is_judged = false;
    }
    pipeline_.add(std::move(item));
}

/// False if its verdict is to be given now.
bool ListVerifier::hold_for_detection(Item& item) {
    const Verdict& verdict = item.verdict;
    if (!item.candidates.empty()) {
        for (std::size_t i = 0;
             verdict.before && verdict.after && i < verdict.after->checksums.size(); ++i) {
            const Checksum& found = verdict.after->checksums[i];
            const DigestFit fit = fit_of(verdict.before->checksums[0].digest, found);
            if (fit == DigestFit::none) continue;
            detection_.detected = found.algorithm;
            detection_.fit = fit;
        }
        return true;
    }
    if (!detection_.is_open) return false;
    const bool is_evidence = item.detection == detection_.number;
    if (is_evidence && verdict.status == Status::ok) {
        detection_.is_open = false;
        for (Item& earlier : std::exchange(detection_.held, {})) give_verdict(earlier);
        return false;
    }
    if (detection_.held.empty() && !(is_evidence && verdict.changes.content)) return false;
    detection_.held.push_back(std::move(item));
    return true;
}

void ListVerifier::finish_detection() {
    if (detection_.is_open) pipeline_.finish();
    if (!std::exchange(detection_.is_open, false) || detection_.held.empty()) return;
    try_candidates();
    if (detection_.detected != nullptr) report_detected();
    for (Item& item : std::exchange(detection_.held, {})) resubmit(std::move(item));
}

void ListVerifier::report_detected() {
    const Algorithm& detected = *detection_.detected;
    const std::string name(detected.name);
    std::string text = name_ + (is_typed_ ? ": the digest is " : ": its digests are ") + name;
    if (detection_.fit == DigestFit::other_length) {
        detection_.is_refused = true;
        return notify_(Severity::error, text + " of another length, which fhash lacks");
    }
    if (detection_.fit == DigestFit::reversed) text += " in little-endian order";
    if (&detected == detection_.guess) return notify_(Severity::note, text);
    text += ", not " + std::string(detection_.guess->name);
    // A forger could make any file fit, and so pass a check by the stronger algorithm.
    detection_.is_refused = is_mere_checksum(detected) && !is_mere_checksum(*detection_.guess);
    if (detection_.is_refused) {
        notify_(Severity::error, text + ", unless a file is forged; -a " + name +
                                     (is_typed_ ? " checks it" : " checks them"));
    } else {
        notify_(Severity::note, text + "; -a " + name + " saves reading files twice");
    }
}

/// Reads the smallest files that did not match.
void ListVerifier::try_candidates() {
    AlgorithmList candidates;
    if (detection_.may_be_other) {
        candidates = alternatives_to(*detection_.guess);
        if (const Algorithm& any_length = algorithm_named("blake3");
            &any_length != detection_.guess)
            candidates.add(any_length);
    }
    if (may_be_reversed(*detection_.guess)) candidates.add(*detection_.guess);
    AlgorithmList usable;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        try {
            executor_.context().choice(candidates[i]);
            usable.add(candidates[i]);
        } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): it lacks the --kernel
        }
    }
    std::multimap<std::uint64_t, Verdict> by_size;
    for (const Item& item : detection_.held) {
        const auto& listed = item.verdict.before;
        const auto& found = item.verdict.after;
        if (item.detection == 0 || !item.verdict.changes.content || !listed || !found) continue;
        if (detection_.guess != &fsverity_algorithm() || found->size != fsverity_descriptor_size)
            by_size.emplace(found->size.value_or(0), unjudged(*listed, *found));
    }
    for (std::size_t tried = 0; tried < most_files_sampled && !by_size.empty() && !usable.empty() &&
                                detection_.detected == nullptr;
         ++tried) {
        pipeline_.add({.verdict = std::move(by_size.extract(by_size.begin()).mapped()),
                       .candidates = usable});
        pipeline_.finish();
    }
}

}  // namespace fhash
