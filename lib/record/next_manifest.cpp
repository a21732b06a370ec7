#include "record/next_manifest.hpp"

#include "compare/join.hpp"
#include "lists/sorted_list.hpp"
#include "manifest/entry_json.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {
namespace {

/// The plan as a source: an entry to put in, or one that is Access::gone for a path to leave out.
class Edits final : public EntrySource {
public:
    Edits(const MoveTracer& verdicts, const UpdatePlan& plan, const std::set<std::string>& kept)
        : verdicts_(verdicts), plan_(plan), kept_(kept) {}

    Entries next_batch() override {
        Entries batch;
        while (batch.size() < batch_size) {
            while (!put_ && next_verdict_ < verdicts_.verdict_count())
                put_ = plan_.decide(verdicts_.verdict(next_verdict_++)).entry;
            if (!dropped_ && next_recorded_ < verdicts_.recorded_count())
                dropped_ = verdicts_.recorded(next_recorded_++);
            if (!put_ && !dropped_) break;
            const int order = put_ && dropped_ ? compare_order(*put_, *dropped_) : put_ ? -1 : 1;
            if (put_ && order <= 0) {
                batch.push_back(*std::exchange(put_, std::nullopt));
                batch.back().access = Access::none;
            } else if (dropped_ && !kept_.contains(dropped_->order_key())) {
                batch.push_back(
                    {.path = dropped_->path, .type = dropped_->type, .access = Access::gone});
            }
            if (order >= 0) dropped_.reset();
        }
        return batch;
    }

private:
    const MoveTracer& verdicts_;
    const UpdatePlan& plan_;
    const std::set<std::string>& kept_;
    std::size_t next_verdict_ = 0;
    std::size_t next_recorded_ = 0;
    std::optional<Entry> put_;
    std::optional<Entry> dropped_;
};

void write_edited(Executor& executor, EntrySource& old, EntrySource& edits, EntryWriter& writer) {
    Pipeline<Pair, EntryText> pipeline(executor,
                                       {.conclude =
                                            [&](Pair& pair, std::span<Ticket>, EntryText& text) {
                                                const Entry& entry = pair.subject();
                                                if (entry.access == Access::gone) return;
                                                if (const auto error = writer.format(entry, text))
                                                    throw Failure(entry.path, *error);
                                            },
                                        .deliver = [&](EntryText& text) { writer.write(text); }});
    Join join(old, edits);
    while (auto segment = join.next())
        pipeline.submit([segment = *segment] { return segment.take<Pair>(); }, segment->size());
    pipeline.finish();
    writer.finish();
}

std::string json_of(const Entry& entry) {
    JsonObject json;
    write_entry(entry, json);
    return json.close();
}

std::string_view status_in_history(const Verdict& verdict, bool accepted) {
    if (verdict.status != Status::ok) return status_name(verdict.status);
    if (!verdict.is_in_place()) return status_name(verdict.after ? Status::added : Status::missing);
    return accepted ? "accepted" : "touched";
}

}  // namespace

void record_change(HistoryWriter& history, const Verdict& verdict,
                   const std::optional<Entry>& entry, bool accepted) {
    const auto& before = verdict.before;
    if (verdict.overwritten)
        history.add(status_name(Status::missing), *verdict.overwritten, std::nullopt);
    if (before.has_value() == entry.has_value() && !accepted &&
        (!before || json_of(*before) == json_of(*entry)))
        return;
    const std::string_view status = status_in_history(verdict, accepted);
    history.add(status, before, entry, accepted);
}

void write_next_manifest(Executor& executor, EntrySource& old, const MoveTracer& verdicts,
                         const UpdatePlan& plan, const std::set<std::string>& kept,
                         EntryWriter& writer) {
    Edits edits(verdicts, plan, kept);
    write_edited(executor, old, edits, writer);
}

void copy_manifest(Executor& executor, EntrySource& entries, EntryWriter& writer) {
    ListSource nothing({}, {});
    write_edited(executor, entries, nothing, writer);
}

}  // namespace fhash
