#include "repair/parity_repair.hpp"

#include <set>

namespace fhash::repair {

ParityRepair::ParityRepair(const TreeCheck& check, bool dry_run)
    : check_(check),
      dry_run_(dry_run),
      keeper_(check.baseline.executor(), check.baseline.folder(), check.baseline.header().parity,
              true),
      judge_(check, keeper_.store()) {}

void ParityRepair::check_mended(const Verdict& verdict) {
    Entry mended = verdict.before.value_or(Entry());
    mended.path = verdict.subject().path;
    if (!verdict.is_of_history)
        mended.location =
            verdict.after ? verdict.after->location : Location::below(check_.root, mended.path);
    const auto finding = verdict.is_of_history ? judge_.judge_record(mended, mended)
                                               : judge_.judge_parity_of(mended, mended);
    if (finding) add(*finding);
}

void ParityRepair::audit(const Entry* manifest) {
    for (Verdict& verdict : judge_.audit(manifest)) {
        if (!verdict.parity_of) continue;  // what is not ours is not ours to remove
        verdict.parity_of->checksums.empty() ? rest_.push_back(std::move(verdict)) : add(verdict);
    }
}

void ParityRepair::remake(std::vector<Verdict> findings, const Report& report) {
    Entries owners;
    for (const Verdict& finding : findings) owners.push_back(*finding.parity_of);
    std::set<std::string> failed;
    if (!dry_run_) {
        for (const Entry& entry : keeper_.make_for(std::move(owners), true))
            failed.insert(entry.path);
    }
    for (Verdict& finding : findings) {
        const bool is_repaired = !failed.contains(finding.parity_of->path);
        report(std::move(finding), is_repaired);
    }
}

void ParityRepair::repair_files(const Report& report) {
    if (of_files_.empty()) return;
    if (!dry_run_) keeper_.create();
    std::vector<Verdict> batch;
    of_files_.for_each([&](Verdict finding) {
        batch.push_back(std::move(finding));
        if (batch.size() == 32 * batch_size) remake(std::exchange(batch, {}), report);
    });
    remake(std::move(batch), report);
    if (!dry_run_) keeper_.store().commit();
}

void ParityRepair::repair_rest(const Report& report) {
    if (!rest_.empty() && !dry_run_) {
        keeper_.create();
        keeper_.complete(check_.baseline.path(), check_.root);
        keeper_.store().mend_packs();
    }
    for (Verdict& verdict : rest_) report(std::move(verdict), true);
}

}  // namespace fhash::repair
