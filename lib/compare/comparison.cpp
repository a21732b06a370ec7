#include "compare/comparison.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "compare/join.hpp"
#include "pipeline/read_now.hpp"
#include "pipeline/salvage_reader.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

bool is_touched(const Pair& pair) {
    return pair.before && pair.after && pair.before->mtime &&
           pair.before->mtime != pair.after->mtime;
}

/// Whether it is one byte throughout. By its digest, since the file may be known from a manifest
/// only; that byte is then taken for zero.
bool may_be_blank(const Entry& file, ReadContext& context) {
    if (!file.size || *file.size > gib) return true;
    std::uint8_t byte = 0;
    if (file.access != Access::none) {
        const auto opened = Resolver().open(file.location);
        if (!opened || !read_full_at(opened->fd.get(), {&byte, 1}, 0)) return true;
    }
    const ByteStream blank = [&, left = *file.size](std::span<std::uint8_t> buffer) mutable {
        buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), left));
        std::ranges::fill(buffer, byte);
        left -= buffer.size();
        return buffer.size();
    };
    Schedulers schedulers(context);
    return hash_stream(context, schedulers, blank, *file.size, *file.checksums[0].algorithm)
        .checksums.match(file.checksums);
}

bool has_wrong_checkpoints(const Pair& pair) {
    if (!pair.before || !pair.after || !pair.before->checksums[0].checkpoints) return false;
    const Checksum& recorded = pair.before->checksums[0];
    const Checksum* const found = pair.after->checksums.find(*recorded.algorithm);
    return found != nullptr && found->checkpoints && found->digest == recorded.digest &&
           *found != recorded;
}

void locate_by_checkpoints(Verdict& verdict) {
    if (verdict.status != Status::corrupt || !verdict.changes.content || !verdict.after ||
        !verdict.is_in_place() || verdict.borrows_record)
        return;
    const auto& checkpoints = verdict.after->checksums[0].checkpoints;
    if (!checkpoints || checkpoints->failed.none()) return;
    const Pieces pieces(checkpoints->size);
    Damage damage{.is_only_located = true};
    for (std::size_t i = 0; i < pieces.count(); ++i) {
        if (checkpoints->failed[i]) append_range(damage.ranges, {pieces.begin(i), pieces.end(i)});
    }
    verdict.damage = std::make_shared<const Damage>(std::move(damage));
}

Rule with_logs(Rule rule, const LogRecords& logs) {
    rule.logs = &logs;
    return rule;
}

}  // namespace

struct Comparison::Item : Pair {
    bool reads_before = false;
    bool reads_after = false;
    bool is_known = false;
    bool is_reading_optional = false;
};

struct Comparison::Findings {
    std::vector<Verdict> verdicts;
    Counts ok;
    std::string ok_lines;
    std::vector<std::size_t> ok_lines_before;  // each verdict

    std::size_t memory() const {
        std::size_t total = verdicts.capacity() * 2 * sizeof(Verdict) + ok_lines.capacity();
        for (const Verdict& verdict : verdicts) total += verdict.extra_memory();
        return total;
    }
};

Comparison::Comparison(Executor& executor, Options options, Tally& tally)
    : executor_(executor),
      options_(std::move(options)),
      tally_(tally),
      rule_with_logs_(with_logs(options_.rule, logs_)),
      own_damage_(options_.algorithms[0]),
      damage_(options_.damage != nullptr ? *options_.damage : own_damage_),
      tracer_(options_.algorithms, rule_with_logs_, damage_) {}

ReadRequest Comparison::request_to_read(Entry& entry) const {
    ReadRequest request = request_for(entry, options_.algorithms, options_.reads_xattrs);
    if (options_.consumer != nullptr) options_.consumer->attach(entry, request);
    return request;
}

void Comparison::on_read(Ticket& read) const {
    if (options_.consumer != nullptr) options_.consumer->on_read(read);
}

void Comparison::request(Item& item, Workspace& workspace, ReadRequests& requests) const {
    auto& before = item.before;
    auto& after = item.after;
    const auto read = [&](Entry& entry) {
        PartSizeSearch::prepare(item, workspace.resolver,
                                requests.emplace_back(request_to_read(entry)));
        return true;
    };
    if (before && before->is_unread()) item.reads_before = read(*before);
    if (!after || !after->is_unread()) return;

    const bool needs_content =
        (before && before->is_file()) ||
        (options_.reads_new_file && !options_.trusts_move && options_.reads_new_file(*after));
    if (after->access == Access::walked && (pass_.known_content || !needs_content)) {
        examine(*after, workspace.resolver, options_.reads_xattrs);
        // A new file is no trouble for being closed to us.
        if (!needs_content && after->mode) after->error.clear();
        if (pass_.known_content && after->is_unread())
            after->checksums = pass_.known_content(before ? &*before : nullptr, *after);
        item.is_known = !after->checksums.empty();
    }
    item.is_reading_optional = !needs_content && options_.describes_new_files;
    if (!(needs_content || item.is_reading_optional) || !after->is_unread()) return;
    item.reads_after = read(*after);
    if (!before) return;
    if (const auto expected = ExpectedContent::of(before->checksums)) {
        expected->mtime = before->mtime;
        if (pass_.expect) pass_.expect(*before, *expected);
        requests.back().expected = expected;
    }
}

void Comparison::conclude(Item& item, std::span<Ticket> reads, Findings& findings) const {
    auto& before = item.before;
    auto& after = item.after;
    if (before && item.reads_before) take_result(*before, reads.front());
    if (after && item.reads_after && item.is_reading_optional && reads.back().result.error) {
        after->location = std::move(reads.back().request.location);
    } else if (after && item.reads_after) {
        take_result(*after, reads.back());
    }
    if (!reads.empty()) part_sizes_.conclude(item, reads.front().request);
    if (before && before->access == Access::gone) before.reset();
    if (after && after->access == Access::gone) after.reset();
    if (!before && !after) return;

    Verdict verdict = judge(std::move(static_cast<Pair&>(item)), options_.rule);
    if (verdict.before && options_.logs &&
        (verdict.changes.content || verdict.status == Status::missing) &&
        options_.rule.by_path.of(verdict.before->path, false).watch == Watch::growing &&
        options_.logs->still_begins_with(*verdict.before, executor_.context())) {
        verdict.has_only_grown = true;
        verdict = judge(std::move(verdict), options_.rule);
    }
    verdict.unread = item.is_known;
    if (item.reads_after && has_wrong_checkpoints(verdict))
        executor_.context().notify()(Severity::note,
                                     verdict.subject().path +
                                         ": is intact, but slow to check as its checkpoints are "
                                         "wrong; 'fhash sum -o' rewrites them");
    if (options_.parity != nullptr && verdict.before && verdict.after &&
        verdict.status != Status::unreadable && same_content(*verdict.before, *verdict.after))
        verdict.on_parity = options_.parity->judge_parity_of(*verdict.before, *verdict.after);
    if (options_.named != nullptr) options_.named->notice(verdict.subject().path);
    if (verdict.status != Status::ok || pass_.admit || !verdict.after || verdict.on_parity ||
        is_touched(verdict) || damage_.concerns(verdict.subject().path) ||
        (options_.keeps && options_.keeps(verdict))) {
        findings.verdicts.push_back(std::move(verdict));
        findings.ok_lines_before.push_back(findings.ok_lines.size());
    } else {
        findings.ok.add(verdict);
        if (const auto& format = tally_.options().format_ok) findings.ok_lines += format(verdict);
    }
}

bool Comparison::deliver(Findings& findings, EntrySource& before, const EntrySource& after) {
    tally_.add_ok(findings.ok);
    std::size_t printed = 0;
    const auto print_up_to = [&](std::size_t end) {
        if (end > printed)
            tally_.options().print_ok(
                std::string_view(findings.ok_lines).substr(printed, end - printed));
        printed = end;
    };
    for (std::size_t i = 0; i < findings.verdicts.size(); ++i) {
        print_up_to(findings.ok_lines_before[i]);
        take(std::move(findings.verdicts[i]), before, after);
        if (must_stop()) return false;
    }
    print_up_to(findings.ok_lines.size());
    return true;
}

void Comparison::judge_again(Verdict& verdict) const {
    const Verdict again = judge(Pair(verdict), rule_with_logs_);
    verdict.status = again.status;
    verdict.changes = again.changes;
    verdict.change = again.change;
    verdict.record_is_damaged = again.record_is_damaged;
}

void Comparison::allow_for_rotation(Verdict& verdict, EntrySource& before) {
    if (verdict.status == Status::ok || verdict.status == Status::unreadable || !verdict.after ||
        !options_.logs || !LogRecords::may_be_copy(*verdict.after, options_.rule.by_path))
        return;
    logs_.load(before, options_.rule.by_path);
    const Entry& copy = *verdict.after;
    if (!verdict.before || verdict.changes.content) {
        const auto younger =
            logs_.younger_than(copy.path, verdict.before ? verdict.before->mtime : std::nullopt);
        verdict.has_only_grown = std::any_of(younger.begin(), younger.end(), [&](const Entry* log) {
            return options_.logs->was_rotated_to(copy.location, *log, executor_.context());
        });
    }
    judge_again(verdict);
}

void Comparison::apply_known_damage(Verdict& verdict) {
    if (!verdict.before || !verdict.after || verdict.after->checksums.empty() || damage_.empty())
        return;
    if (verdict.changes.content) {
        verdict.evidence = damage_.evidence_on(&*verdict.before, *verdict.after);
    } else if (damage_.is_still(KnownDamage::State::corrupt, *verdict.after)) {
        verdict.after->corrupt = true;  // something that knew no better has recorded the rot
    } else {
        return damage_.settle(verdict.after->path);
    }
    judge_again(verdict);
}

bool Comparison::must_wait(const Verdict& verdict, EntrySource& before) {
    if (options_.keeps && options_.keeps(verdict)) return true;
    if (verdict.status == Status::ok || tally_.fails_whatever_becomes_of(verdict)) return false;
    if (!verdict.is_in_place()) return true;
    if (!verdict.changes.content) return false;
    // Another file may have moved here. Rot is news that should not wait where that cannot be.
    if (verdict.status != Status::corrupt || is_touched(verdict)) return true;
    if (!stamps_) stamps_.emplace(before);
    return stamps_->may_have_several(verdict.subject());
}

void Comparison::take(Verdict verdict, EntrySource& before, const EntrySource& after) {
    allow_for_rotation(verdict, before);
    apply_known_damage(verdict);
    if (verdict.status != Status::ok && !options_.header_error.empty())
        throw Failure(options_.header_error);
    unreadable_folders_.correct(verdict);
    if (!verdict.is_in_place() &&
        (verdict.before ? after : before).may_have_lost(verdict.subject())) {
        ++unchecked_;
        return;
    }
    if (pass_.admit && !pass_.admit(verdict)) return;
    if (must_wait(verdict, before)) return tracer_.hold(verdict);
    tracer_.remember(verdict);
    if (verdict.changes.content && !verdict.record_is_damaged) {
        damage_.note(verdict);
        save_damage();
    }
    report(std::move(verdict));
}

void Comparison::report(Verdict verdict) {
    part_sizes_.decide(verdict, executor_.context().notify());
    locate_by_checkpoints(verdict);
    if (options_.parity != nullptr && options_.diagnoses) options_.parity->diagnose(verdict);
    const auto on_parity = verdict.on_parity;
    tally_.add(std::move(verdict));
    if (on_parity) tally_.add(*on_parity);
}

bool Comparison::must_stop() const {
    return tally_.should_stop() || (pass_.must_stop && pass_.must_stop());
}

void Comparison::save_damage() const {
    if (options_.save_damage && damage_.has_changed()) options_.save_damage();
}

bool Comparison::compare(EntrySource& before, EntrySource& after, Pass pass) {
    pass_ = std::move(pass);
    Pipeline<Item, Findings> pipeline(executor_,
                                      {.request = std::bind_front(&Comparison::request, this),
                                       .conclude = std::bind_front(&Comparison::conclude, this),
                                       .deliver =
                                           [&](Findings& findings) {
                                               if (!deliver(findings, before, after))
                                                   pipeline.stop();
                                           },
                                       .on_read = std::bind_front(&Comparison::on_read, this)});
    pipeline.on_tick = [&] {
        save_damage();
        if (must_stop()) pipeline.stop();
    };
    Join join(before, after);
    while (auto segment = pipeline.stopped() ? std::nullopt : join.next()) {
        pipeline.submit([segment = *segment] { return segment.take<Item>(); }, segment->size());
    }
    return pipeline.finish();
}

void Comparison::read_new_files() {
    using Candidate = std::pair<std::uint32_t, Entry>;
    Pipeline<Candidate, Delivered<Candidate>> pipeline(
        executor_, {.request =
                        [&](Candidate& file, Workspace&, ReadRequests& requests) {
                            requests.push_back(request_to_read(file.second));
                        },
                    .conclude =
                        [](Candidate& file, std::span<Ticket> reads, Delivered<Candidate>& out) {
                            take_result(file.second, reads.front());
                            out.push_back(std::move(file));
                        },
                    .deliver =
                        [&](Delivered<Candidate>& files) {
                            for (const auto& [number, entry] : files)
                                tracer_.set_found(number, entry);
                        },
                    .on_read = std::bind_front(&Comparison::on_read, this)});
    if (options_.trusts_move) tracer_.trust_moves(options_.trusts_move);
    tracer_.for_each_unread(options_.reads_new_file, [&](std::uint32_t number, Entry entry) {
        pipeline.add({number, std::move(entry)});
    });
    pipeline.finish();
}

const MoveTracer& Comparison::trace_moves(EntrySource& records) {
    read_new_files();
    if (options_.is_copied) tracer_.mark_copied(options_.is_copied);
    // Tracing is the peak of memory, and has no use for the threads' buffers.
    constexpr std::size_t many_entries = 100'000;
    if (tracer_.size() > many_entries) executor_.reset();
    tracer_.trace(records,
                  [&](const Entry& file) { return may_be_blank(file, executor_.context()); });
    save_damage();
    return tracer_;
}

void Comparison::finish(EntrySource& records) {
    if (tally_.should_stop()) return;
    const MoveTracer& traced = trace_moves(records);
    const Notify& notify = executor_.context().notify();
    Severity severity = Severity::note;
    for (std::size_t i = 0; i < traced.verdict_count(); ++i) {
        Verdict verdict = traced.verdict(i);
        if (verdict.is_respelt && verdict.before) {
            notify(severity, "'" + verdict.before->path + "' is taken for '" +
                                 verdict.subject().path + "', another system's spelling of it" +
                                 (severity == Severity::note ? "; -v names any others" : ""));
            severity = Severity::detail;
        }
        report(std::move(verdict));
    }
    if (unchecked_ > 0)
        notify(Severity::error,
               counted(unchecked_, "path") + " could not be checked, as the records are damaged");
}

}  // namespace fhash
