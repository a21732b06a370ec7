#include "record/next_manifest.hpp"

#include "base/text.hpp"
#include "compare/join.hpp"
#include "entry/content.hpp"
#include "manifest/entry_json.hpp"
#include "manifest/manifest_writer.hpp"

namespace fhash {
namespace {

std::string json_of(const Entry* entry) {
    JsonObject json;
    if (entry != nullptr) write_entry(*entry, json);
    return json.close();
}

/// Digests by a new algorithm are a change of the header.
bool changes_entries(const Decision& decision) {
    if (decision.keeps_record) return false;
    const Entry* const record = decision.report.own_record();
    std::optional<Entry> next = decision.entry;
    if (record != nullptr && next && next->checksums.match(record->checksums))
        next->checksums = checksums_by(record->checksums.algorithms(), next->checksums);
    return decision.report.vacated_record() != nullptr ||
           json_of(record) != json_of(next ? &*next : nullptr);
}

bool accepts_file(const Decision& decision) {
    return decision.accepted && decision.report.subject().is_file();
}

std::string_view status_in_history(const Decision& decision) {
    const Verdict& verdict = decision.report;
    if (verdict.status != Status::ok) return status_name(verdict.status);
    if (!verdict.is_in_place()) return status_name(verdict.after ? Status::added : Status::missing);
    return accepts_file(decision) ? "accepted" : "touched";
}

}  // namespace

/// The decisions as a source: an entry to put in, or one that is Access::gone for a path to leave
/// out.
class NextManifest::Edits final : public EntrySource {
public:
    explicit Edits(const NextManifest& next) : next_(next), verdicts_(next.verdicts_) {}

    Entries next_batch() override {
        Entries batch;
        while (batch.size() < batch_size) {
            while (!put_ && next_verdict_ < verdicts_.verdict_count()) {
                next_.decide_(verdicts_.verdict(next_verdict_++), [&](Decision decision) {
                    if (decision.entry) put_ = std::move(decision.entry);
                });
            }
            if (!dropped_ && next_recorded_ < verdicts_.recorded_count())
                dropped_ = verdicts_.recorded(next_recorded_++);
            if (!put_ && !dropped_) break;
            const int order = put_ && dropped_ ? compare_order(*put_, *dropped_) : put_ ? -1 : 1;
            if (put_ && order <= 0) {
                batch.push_back(*std::exchange(put_, std::nullopt));
                batch.back().access = Access::none;
            } else if (dropped_ && !std::binary_search(next_.kept_.begin(), next_.kept_.end(),
                                                       text_key(dropped_->order_key()))) {
                batch.push_back(
                    {.path = dropped_->path, .type = dropped_->type, .access = Access::gone});
            }
            if (order >= 0) dropped_.reset();
        }
        return batch;
    }

private:
    const NextManifest& next_;
    const MoveTracer& verdicts_;
    std::size_t next_verdict_ = 0;
    std::size_t next_recorded_ = 0;
    std::optional<Entry> put_;
    std::optional<Entry> dropped_;
};

NextManifest::NextManifest(Executor& executor, const MoveTracer& verdicts,
                           std::optional<Verdict> top, Decide decide, KnownDamage& damage)
    : executor_(executor),
      verdicts_(verdicts),
      top_(std::move(top)),
      decide_(std::move(decide)),
      damage_(damage) {
    for_each([&](const Decision& decision) { survey(decision); });
    std::sort(kept_.begin(), kept_.end());
    std::sort(moved_.begin(), moved_.end());
}

void NextManifest::for_each(const DecisionSink& take) const {
    if (top_) decide_(*top_, take);
    for (std::size_t i = 0; i < verdicts_.verdict_count(); ++i) decide_(verdicts_.verdict(i), take);
}

void NextManifest::survey(const Decision& decision) {
    const Verdict& verdict = decision.report;
    const Entry* const vacated = verdict.vacated_record();
    if (vacated != nullptr) moved_.push_back(text_key(vacated->path));
    missing_ += verdict.status == Status::missing ? 1 : 0;
    accepts_a_file_ |= accepts_file(decision);
    keeps_a_damaged_record_ |= verdict.record_is_damaged;
    differs_ = differs_ || changes_entries(decision);
    if (!decision.keeps_record) {
        dropped_ += verdict.status == Status::missing || verdict.overwritten ? 1 : 0;
        return;
    }
    for (const Entry* record : {verdict.own_record(), vacated}) {
        if (record != nullptr) kept_.push_back(text_key(record->order_key()));
    }
}

void NextManifest::guard_deletions(const TreeCheck& check, MountGuard guard,
                                   std::optional<std::uint64_t> most) const {
    guard.has_moved = [&](const std::string& path) {
        return std::binary_search(moved_.begin(), moved_.end(), text_key(path));
    };
    if (const std::string problem = missing_ > 0 ? guard.find_unmounted_folder(check) : "";
        !problem.empty())
        throw Failure(problem);
    if (dropped_ > most.value_or(dropped_))
        throw Failure(
            with_commas(dropped_) + " entries would be dropped, and --max-delete allows " +
            with_commas(most.value_or(0)) + "; nothing was written, and 'fhash verify' names them");
}

void NextManifest::settle_damage(bool is_draft) const {
    if (damage_.empty()) return;
    for_each([&](const Decision& decision) {
        const Verdict& verdict = decision.report;
        if (decision.keeps_record) return;
        if (const Entry* const vacated = verdict.vacated_record()) damage_.settle(vacated->path);
        if (verdict.refused || verdict.status == Status::unreadable) return;
        damage_.settle(verdict.subject().path);
        if (verdict.after) damage_.accept(*verdict.after, decision.accepted && !is_draft);
    });
}

HistoryExtent NextManifest::write_history(const BaselineFolder& folder, const Header& old,
                                          const Provenance& provenance) const {
    HistoryWriter history(folder, old, provenance);
    for_each([&](const Decision& decision) {
        const Verdict& verdict = decision.report;
        if (!changes_entries(decision) && !accepts_file(decision)) return;
        const Entry* before = verdict.own_record();
        if (const Entry* const vacated = verdict.vacated_record()) {
            if (before != nullptr) history.add(status_name(Status::missing), *before, std::nullopt);
            before = vacated;
        }
        history.add(status_in_history(decision),
                    before != nullptr ? std::optional(*before) : std::nullopt, decision.entry,
                    accepts_file(decision));
    });
    return history.commit();
}

void NextManifest::write(EntrySource& old, Header header, Output& output) const {
    if (top_) {
        decide_(*top_, [&](Decision decision) {
            if (!decision.keeps_record) header.top = std::move(decision.entry);
        });
    }
    const auto writer = manifest_writer(output, header);
    const auto format = [&](Pair& pair, std::span<Ticket>, EntryText& text) {
        Entry& entry =
            pair.after ? *pair.after : *pair.before;  // NOLINT(bugprone-unchecked-optional-access)
        if (entry.access == Access::gone) return;
        if (!entry.checksums.empty() && entry.checksums.algorithms() != header.algorithms) {
            entry.checksums = checksums_by(header.algorithms, entry.checksums);
            if (entry.checksums.empty())
                throw Failure(entry.path + ": its record must stay, and has no digest by " +
                              header.algorithms.names() +
                              "; nothing was written. Repair or accept it first");
        }
        if (const auto error = writer->format(entry, text)) throw Failure(entry.path, *error);
    };
    Pipeline<Pair, EntryText> pipeline(
        executor_, {.conclude = format, .deliver = [&](EntryText& text) { writer->write(text); }});
    Edits edits(*this);
    Join join(old, edits);
    while (auto segment = join.next())
        pipeline.submit([segment = *segment] { return segment.take<Pair>(); }, segment->size());
    pipeline.finish();
    writer->finish();
}

}  // namespace fhash
