#include "baseline/known_rot.hpp"

#include "baseline/history.hpp"

namespace fhash {

KnownRot::KnownRot(const ScrubState& state, const ManifestCheck& check) {
    const Header& header = check.header;
    std::map<Digest, std::string> by_bad_content;
    for (auto [key, seen] : state.damage) {
        if (seen.generation > header.generation) seen.generation = 1;  // sum has begun anew
        // Without a history, there is no telling what was accepted.
        const std::uint64_t known_since =
            header.history.since > 0 ? header.history.since : header.generation;
        if (seen.expected.empty() || seen.generation < known_since) continue;
        files_[key] = seen;
        by_bad_content[seen.digest] = key;
    }
    if (files_.empty() || check.input.location().empty()) return;
    read_history(check.input.location(), header, header.history.start, say_nothing,
                 [&](const HistoryRecord& record) {
                     if (!record.after || record.after->checksums.empty()) return;
                     const auto origin = by_bad_content.find(record.after->checksums[0].digest);
                     auto known = files_.find(record.before                    ? record.before->path
                                              : origin != by_bad_content.end() ? origin->second
                                                                               : "");
                     if (known == files_.end() || record.generation <= known->second.generation)
                         return;
                     if (record.accepted) {
                         files_.erase(known);
                     } else {
                         files_.try_emplace(record.after->path, known->second);
                     }
                 });
}

bool KnownRot::overrules(const Entry& recorded) const {
    const auto known = files_.find(recorded.path);
    return known != files_.end() && !recorded.checksums.empty() &&
           recorded.checksums[0].digest != known->second.expected;
}

void KnownRot::amend(Entry& recorded) const {
    const auto known = files_.find(recorded.path);
    if (known == files_.end() || recorded.checksums.empty()) return;
    recorded.corrupt = true;
    if (!overrules(recorded)) return;
    recorded.checksums = {*recorded.checksums[0].algorithm, known->second.expected};
    recorded.size.reset();
}

}  // namespace fhash
