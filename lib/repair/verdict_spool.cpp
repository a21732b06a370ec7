#include "repair/verdict_spool.hpp"

namespace fhash::repair {

void VerdictSpool::add(const Verdict& verdict) {
    const auto put = [&](const auto& entry) {
        return entry ? entries_.add(*entry) : EntrySpool::Handle();
    };
    slots_.push_back({put(verdict.before), put(verdict.after), put(verdict.overwritten),
                      put(verdict.parity_of), verdict.status, verdict.changes, verdict.change,
                      verdict.is_respelt, verdict.borrows_record});
}

void VerdictSpool::for_each(const VerdictSink& take) const {
    const auto shared = [&](EntrySpool::Handle handle) {
        return handle.size > 0 ? std::make_shared<const Entry>(entries_.get(handle)) : nullptr;
    };
    for (const Slot& slot : slots_) {
        Verdict verdict{.status = slot.status,
                        .changes = slot.changes,
                        .change = slot.change,
                        .borrows_record = slot.borrows_record};
        verdict.is_respelt = slot.is_respelt;
        if (slot.before.size > 0) verdict.before = entries_.get(slot.before);
        if (slot.after.size > 0) verdict.after = entries_.get(slot.after);
        verdict.overwritten = shared(slot.overwritten);
        verdict.parity_of = shared(slot.parity_of);
        take(std::move(verdict));
    }
}

}  // namespace fhash::repair
