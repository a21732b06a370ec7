#include "ops/verify.hpp"

#include <unordered_set>

#include "pipeline/pipeline.hpp"

namespace fhash {
namespace {

/// A new file matters only as the possible new place of a missing one, so only those are read
/// that have a missing file's size.
void hash_possible_moves(ReadContext& context, TreeScan& scan, const Algorithm& algorithm,
                         Unmatched& unmatched) {
    std::unordered_set<std::optional<std::uint64_t>> sizes;
    for (const Entry& entry : unmatched.missing) {
        if (!entry.digest.empty()) sizes.insert(entry.size);
    }
    if (sizes.empty()) return;

    struct Candidate : ScanJob {
        Candidate(ScanJob job, Entry& entry) : ScanJob(std::move(job)), stray(&entry) {}
        Entry* stray;
    };
    Pipeline<Candidate> pipeline(context, [](Candidate& job) {
        job.take_result();
        if (job.found) *job.stray = std::move(*job.found);
    });
    for (Entry& entry : unmatched.added) {
        if (!entry.is_file()) continue;
        Candidate job(scan.look_at(entry.path), entry);
        if (!job.found || !(sizes.contains(job.found->size) || sizes.contains(std::nullopt)))
            continue;
        job.read_with(algorithm);
        pipeline.submit(std::move(job));
    }
    pipeline.finish();
}

}  // namespace

bool Judge::add(Pairing& pairing) {
    pairing.take_result();
    if (pairing.recorded && pairing.found) {
        Verdict verdict = judge(*pairing.recorded, *pairing.found);
        verdict.implied = pairing.hidden;
        const bool well = verdict.status == Status::ok;
        tally_.add(std::move(verdict));
        return well;
    }
    if (!pairing.recorded && !pairing.found) return true;  // it came and went
    (pairing.recorded ? unmatched.missing : unmatched.added)
        .push_back(std::move(pairing.recorded ? *pairing.recorded : *pairing.found));
    // Whatever it turns out to be, it is a failure, unless some of the possibilities are ignored.
    if (tally_.fails_fast() && !tally_.ignores(Status::moved) &&
        !tally_.ignores(Status::modified) &&
        !tally_.ignores(pairing.recorded ? Status::missing : Status::added)) {
        finish();
    }
    return false;
}

void Judge::finish() {
    for (const Unmatched::Match& match : unmatched.match()) tally_.add(match.verdict());
    unmatched = {};
}

void verify_manifest(ReadContext& context, const ManifestCheck& check, Tally& tally) {
    const Header& header = check.manifest.header();
    TreeScan scan(check.root, header.scope, check.own_files, context.notify());
    Judge judge(tally);
    {
        Merge merge(check.manifest, scan, check.shard);
        Pipeline<Pairing> pipeline(context, [&](Pairing& pairing) {
            judge.add(pairing);
            if (tally.should_stop()) pipeline.stop();
        });
        while (auto pairing = merge.next()) {
            if (pairing->recorded && pairing->recorded->is_file())
                pairing->read_with(*header.algorithm);
            pipeline.submit(std::move(*pairing));
            if (pipeline.stopped()) return;
        }
        pipeline.finish();
        if (pipeline.stopped()) return;
    }
    hash_possible_moves(context, scan, *header.algorithm, judge.unmatched);
    judge.finish();
}

}  // namespace fhash
