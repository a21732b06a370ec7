#include "record/new_digests.hpp"

#include "base/text.hpp"

namespace fhash {

void add_new_digests(Decision& decision) {
    const Verdict& verdict = decision.report;
    if (!verdict.after || verdict.record_is_damaged) return;
    const Checksums& found = verdict.after->checksums;
    if (const Entry* const own = verdict.own_record(); decision.keeps_record && own != nullptr &&
                                                       verdict.vacated_record() == nullptr &&
                                                       own->checksums.match(found)) {
        decision.entry = *own;
        decision.keeps_record = false;
    }
    if (decision.entry && decision.entry->checksums.match(found)) decision.entry->checksums = found;
}

void expect_new_digests(const NextManifest& next, const AlgorithmList& algorithms, Tally& tally) {
    const auto lacks_some = [&](const Entry* record) {
        return record != nullptr && !record->checksums.empty() &&
               record->checksums.size() < algorithms.size();
    };
    std::uint64_t lacking = 0;
    next.for_each([&](Decision decision) {
        Verdict& verdict = decision.report;
        if (decision.keeps_record
                ? !lacks_some(verdict.own_record()) && !lacks_some(verdict.vacated_record())
                : !lacks_some(decision.entry ? &*decision.entry : nullptr))
            return;
        ++lacking;
        tally.add(std::move(verdict));
    });
    if (lacking > 0)
        throw Failure("nothing was written, since " + counted(lacking, "file") +
                      " did not give the recorded digest and can get no new one; try 'fhash "
                      "repair', or record a good file with --accept PATH");
}

}  // namespace fhash
