// The files go in rounds: write each under a temporary name, sync, read back, name. One sync serves
// thousands of files, and runs while the next round is written. A kill loses two rounds at most.
#include "copy/copy.hpp"

#include "base/path.hpp"
#include "base/raw_bytes.hpp"
#include "copy/draft.hpp"
#include "copy/proofs.hpp"
#include "copy/separate_targets.hpp"
#include "copy/target.hpp"
#include "entry/content.hpp"
#include "lists/mhl_history.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {
namespace copy {
namespace {

/// One file in one target.
struct Replica {
    enum class State : std::uint8_t {
        absent,
        /// Under its temporary name.
        draft,
        /// Something had the name before.
        existing,
        /// It is to be a hard link.
        link,
    };

    State state = State::absent;
    std::optional<FileStatus> status;  // once it has been read back
    std::optional<Error> error;
    bool is_equal = false;
};

struct Job {
    Entry file;
    std::string linked_to;
    std::optional<FileStatus> status;
    std::shared_ptr<DraftWriter> writer;
    std::vector<Replica> replicas;
    std::size_t number = 0;  // among the files that were read
};

using Jobs = std::vector<Job>;

bool is_round_full(std::size_t files, std::uint64_t bytes) {
    constexpr std::size_t enough_for_the_lanes = 32;
    return files >= 6000 || bytes >= (files >= enough_for_the_lanes ? gib : 16 * gib);
}

/// A chain of MHL generations grows with each copy that is checked.
bool continues_history(const Entry& chain, const Location& copy) {
    if (base_name(chain.path) != mhl_chain_name) return false;
    try {
        Input ours(chain.location.path);
        Input theirs(copy.path);
        const auto first = read_mhl_chain(ours);
        const auto later = read_mhl_chain(theirs);
        return later.size() > first.size() &&
               std::equal(first.begin(), first.end(), later.begin(),
                          [](const MhlLink& a, const MhlLink& b) { return a.c4 == b.c4; });
    } catch (const Failure&) {
        return false;
    }
}

ReadOptions from_the_disk(ReadOptions options) {
    options.bypass_cache = true;
    return options;
}

class Copier {
public:
    Copier(Executor& executor, const CopyRequest& request)
        : executor_(executor),
          notify_(executor.context().notify()),
          request_(request),
          source_(executor, request.source),
          separate_(request.assume_separate),
          proofs_(std::make_shared<Proofs>(request.targets.size())),
          algorithms_(source_.algorithms()),
          disk_context_(from_the_disk(executor.context().options()), notify_) {}

    CopyResult run() {
        open_targets();
        const EntryList& entries = source_.entries();
        Jobs round;
        std::uint64_t bytes = 0;
        for (std::size_t i = 0; i < entries.size() && has_live_target(); ++i) {
            Entry entry = entries[i];
            if (!entry.error.empty()) {
                report_unreadable(entry);
            } else if (!entry.is_file()) {
                for (const auto& target : targets_) target->make(entry);
            } else {
                bytes += entry.size.value_or(0);
                std::string linked_to = std::exchange(entry.target, {});
                round.push_back({std::move(entry), std::move(linked_to)});
                if (!is_round_full(round.size(), bytes)) continue;
                copy_round(std::exchange(round, {}));
                bytes = 0;
            }
        }
        copy_round(std::move(round));
        copy_round({});
        settle_doubts();
        if (has_live_target() && source_.has_changed()) {
            ++result_.findings;
            notify_(Severity::warning, request_.source + ": has changed while it was copied");
        }
        result_.findings += source_.leftovers();
        result_.leaves_manifest_folder = source_.has_manifest_folder();
        const auto paths = std::make_shared<std::vector<std::uint64_t>>(source_.take_path_keys());
        for (std::size_t i = 0; i < targets_.size(); ++i) {
            targets_[i]->finish(entries);
            CopyOutcome& outcome = result_.targets.emplace_back(targets_[i]->outcome());
            outcome.proven = std::bind_front(&Proofs::content_of, proofs_, i);
            outcome.is_copied = [paths](std::string_view path) {
                return std::ranges::binary_search(*paths, text_key(path));
            };
        }
        return std::move(result_);
    }

private:
    void open_targets() {
        std::vector<std::string> others{request_.source};
        const unsigned mode =
            (status_of(source_.root()).or_fail(request_.source).mode & 0777U) | 0700U;
        for (const std::string& folder : request_.targets) {
            try {
                make_separate_folder(folder, others, mode, separate_);
                others.push_back(folder);
                auto target = std::make_unique<Target>(executor_, folder, request_, source_);
                add_algorithms(target->algorithms());
                if (request_.wants_mhl) add_mhl_algorithms(folder);
                targets_.push_back(std::move(target));
            } catch (const Failure& failure) {
                notify_(Severity::error, failure.what());
                result_.targets.push_back({.folder = folder, .was_given_up = true});
            }
        }
    }

    void add_algorithms(const AlgorithmList& more) {
        for (std::size_t i = 0; i < more.size(); ++i) algorithms_.add(more[i]);
    }

    void add_mhl_algorithms(const std::string& folder) {
        add_algorithms(read_mhl_folder(folder, {}, say_nothing).algorithms);
        add_algorithms(algorithm_named(request_.key ? "sha512" : "xxh128"));
    }

    bool has_live_target() const {
        return std::ranges::any_of(targets_,
                                   [](const auto& one) { return !one->outcome().was_given_up; });
    }

    void report_unreadable(const Entry& entry) {
        ++result_.unreadable;
        notify_(Severity::error, join_path(request_.source, entry.path) + ": " + entry.error);
    }

    /// Writes these, and completes the round before them.
    void copy_round(Jobs next) {
        write_drafts(next);
        for (const auto& target : targets_) {
            target->end_sync();
            if (!next.empty()) target->begin_sync();
        }
        Jobs jobs = std::exchange(syncing_, std::move(next));
        if (jobs.empty()) return;
        read_back(jobs);
        for (Job& job : jobs) {
            // A link goes after its other name, which may have been put off.
            if (job.file.error.empty() && (!source_.is_as_recorded(job.file) ||
                                           (source_.has_records() && !job.linked_to.empty()))) {
                put_off(job);
            } else {
                conclude(job, job.file.error.empty());
            }
        }
    }

    /// On any thread.
    void plan(Job& job, Resolver& resolver, ReadRequests& requests) const {
        job.replicas.resize(targets_.size());
        job.writer = std::make_shared<DraftWriter>();
        for (std::size_t i = 0; i < targets_.size(); ++i) {
            const Target& target = *targets_[i];
            if (!target.takes(job.file.path)) continue;
            Replica& replica = job.replicas[i];
            const Location place = target.place_of(job.file.path);
            if (resolver.status(place)) {
                replica.state = Replica::State::existing;
            } else if (!job.linked_to.empty() && target.has_hard_links()) {
                replica.state = Replica::State::link;
            } else {
                replica.state = Replica::State::draft;
                job.writer->drafts.push_back(
                    {i, draft_of(place), target.needs_sync_of_each_file()});
            }
        }
        if (job.file.size >= mib) {
            const auto status = resolver.status(job.file.location);
            job.writer->is_sparse = status && status->allocated < status->size;
        }
        ReadRequest& request = requests.emplace_back(request_for(job.file, algorithms_, true));
        if (!job.writer->drafts.empty()) request.sink = job.writer;
    }

    void write_drafts(Jobs& jobs) {
        using Item = std::reference_wrapper<Job>;
        Pipeline<Item, Delivered<Item>> pipeline(
            executor_,
            {.request = [&](Job& job, Workspace& workspace,
                            ReadRequests& requests) { plan(job, workspace.resolver, requests); },
             .conclude =
                 [](Job& job, std::span<Ticket> reads, Delivered<Item>&) {
                     job.status = reads.front().result.status;
                     take_result(job.file, reads.front());
                 },
             .deliver = [](Delivered<Item>&) {},
             .on_read =
                 [](Ticket& read) {
                     if (read.request.sink)
                         static_cast<DraftWriter&>(*read.request.sink).finish(read.result);
                 }});
        for (Job& job : jobs) pipeline.add(job);
        pipeline.finish();
        for (Job& job : jobs) {
            for (const DraftWriter::Draft& draft : job.writer->drafts) {
                job.replicas[draft.target].error = draft.error;
                targets_[draft.target]->lost_attributes |= draft.lost_attributes;
            }
            job.writer.reset();
            job.file.xattrs.clear();
            job.number = proofs_->add_file(job.file);
            if (!job.file.error.empty()) report_unreadable(job.file);
            result_.files += 1;
            result_.bytes += job.file.size.value_or(0);
        }
    }

    void read_back(Jobs& jobs) {
        using Item = std::pair<Job*, std::size_t>;
        Executor executor(disk_context_);
        Pipeline<Item, Delivered<Item>> pipeline(
            executor, {.request =
                           [&](Item& item, Workspace&, ReadRequests& requests) {
                               const auto [job, index] = item;
                               const Target& target = *targets_[index];
                               const bool is_draft =
                                   job->replicas[index].state == Replica::State::draft;
                               const Location place = target.place_of(job->file.path);
                               ReadRequest& request = requests.emplace_back(
                                   ReadRequest{.location = is_draft ? draft_of(place) : place,
                                               .access = is_draft ? Access::walked : Access::listed,
                                               .algorithms = target.algorithms(),
                                               .expected = ExpectedContent::of(checksums_by(
                                                   target.algorithms(), job->file.checksums))});
                               if (target.parity() != nullptr && is_draft)
                                   target.parity()->attach(request);
                           },
                       .conclude =
                           [&](Item& item, std::span<Ticket> reads, Delivered<Item>&) {
                               const ReadResult& result = reads.front().result;
                               Replica& replica = item.first->replicas[item.second];
                               replica.status = result.status;
                               if (!result.status || result.status->type == FileType::file)
                                   replica.error = result.error;
                               replica.is_equal =
                                   result.checksums.match(item.first->file.checksums) &&
                                   result.status && result.status->size == item.first->file.size;
                           },
                       .deliver = [](Delivered<Item>&) {},
                       .on_read = [&](Ticket& read) { keep_parity(read); }});
        for (Job& job : jobs) {
            for (std::size_t i = 0; i < targets_.size() && job.file.error.empty(); ++i) {
                const Replica& replica = job.replicas[i];
                if (!replica.error && (replica.state == Replica::State::draft ||
                                       replica.state == Replica::State::existing))
                    pipeline.add({&job, i});
            }
        }
        pipeline.finish();
    }

    /// On any thread. What is lacking after a failure is made with the manifest, or reported then.
    void keep_parity(Ticket& read) const {
        if (!read.request.sink) return;
        for (const auto& target : targets_) {
            if (!is_within(read.request.location.path, target->root())) continue;
            Checksums all =
                std::exchange(read.result.checksums,
                              checksums_by(target->outcome().algorithms, read.result.checksums));
            try {
                target->parity()->on_read(read);
            } catch (const Failure&) {
                read.request.sink.reset();
            }
            read.result.checksums = std::move(all);
        }
    }

    /// Only when all is read can a new or changed file be told from one that has moved and rotted.
    void put_off(const Job& job) {
        std::string packed;
        packed += raw_bytes(job.number);
        packed += raw_bytes(job.status.value_or(FileStatus()));
        for (std::size_t i = 0; i < targets_.size(); ++i) {
            const Replica& replica = job.replicas[i];
            const bool has_failed = replica.error.has_value();
            if (has_failed) fail(*targets_[i], job, replica);
            packed += raw_bytes(has_failed ? Replica::State::absent : replica.state);
            packed += raw_bytes(replica.status.value_or(FileStatus()));
            packed += raw_bytes(replica.is_equal);
        }
        doubts_.add(packed + job.linked_to);
    }

    void settle_doubts() {
        std::unordered_set<std::uint64_t> unsound;
        // Unless all has been read, nothing can be said of them.
        const bool is_judged = has_live_target();
        if (is_judged && source_.has_records()) {
            source_.judge(proofs_->files(), [&](Verdict verdict) {
                const bool is_unsound = verdict.status == Status::corrupt || verdict.is_held() ||
                                        verdict.change == ChangeKind::suspect ||
                                        verdict.record_is_damaged;
                if (is_unsound) unsound.insert(text_key(verdict.subject().path));
                if (is_unsound || verdict.status == Status::missing) {
                    ++result_.findings;
                    request_.on_finding(std::move(verdict));
                } else if (verdict.status == Status::modified) {
                    notify_(Severity::note, join_path(request_.source, verdict.subject().path) +
                                                ": has been edited since it was recorded");
                }
            });
        }
        Spool<std::string>::Reader reader(doubts_);
        while (const std::string* const packed = reader.next()) {
            std::string_view rest = *packed;
            Job job{.number = take_raw<std::size_t>(rest)};
            job.file = proofs_->files()[job.number];
            job.status = take_raw<FileStatus>(rest);
            for (std::size_t i = 0; i < targets_.size(); ++i)
                job.replicas.push_back({.state = take_raw<Replica::State>(rest),
                                        .status = take_raw<FileStatus>(rest),
                                        .is_equal = take_raw<bool>(rest)});
            job.linked_to = rest;
            conclude(job, is_judged && !unsound.contains(text_key(job.file.path)));
        }
    }

    static void fail(Target& target, const Job& job, const Replica& replica) {
        if (replica.state == Replica::State::draft) target.discard(job.file.path);
        target.fail(job.file.path,
                    replica.error.value_or(Error{0,
                                                 "reads back other than it was written; its disk, "
                                                 "cable or memory may be at fault"}));
    }

    void conclude(Job& job, bool is_sound) {
        const std::string& path = job.file.path;
        std::vector<std::pair<std::string, StoredFile>> copies;
        if (job.status)
            copies.emplace_back(join_path(request_.source, path),
                                separate_.locate(job.file.location.path, *job.status));
        for (std::size_t i = 0; i < targets_.size(); ++i) {
            Target& target = *targets_[i];
            Replica& replica = job.replicas[i];
            if (replica.state == Replica::State::existing) target.discard(path);
            if (!is_sound || target.outcome().was_given_up) {
                if (replica.state == Replica::State::draft) target.discard(path);
                if (replica.state == Replica::State::existing && replica.is_equal)
                    target.report_different(path, "is there already, with the source's damage");
            } else if (put_in_place(job, i) && replica.status &&
                       is_separate(target, path, *replica.status, copies)) {
                proofs_->add_proof(i, job.number, *replica.status);
                target.count(replica.state == Replica::State::existing);
            }
        }
    }

    /// True if the target has the file under its name.
    bool put_in_place(Job& job, std::size_t index) {
        Target& target = *targets_[index];
        Replica& replica = job.replicas[index];
        if (replica.state == Replica::State::absent) return false;
        if (replica.state == Replica::State::link) return link(job, index);
        if (replica.error || (replica.state == Replica::State::draft && !replica.is_equal)) {
            fail(target, job, replica);
            return false;
        }
        if (replica.state == Replica::State::draft) return target.publish(job.file.path);
        if (!replica.is_equal && !continues_history(job.file, target.place_of(job.file.path)))
            target.report_different(job.file.path,
                                    "is there already, and differs; it stays as it is");
        return replica.is_equal;
    }

    bool link(Job& job, std::size_t index) {
        Target& target = *targets_[index];
        Entry first{.path = job.linked_to};
        const auto status = target.status(first.path);
        if (status) first.set_status(*status);
        if (!status || !proofs_->content_of(index, first).match(job.file.checksums)) {
            target.fail(job.file.path, {0, "is a hard link to " + first.path +
                                               ", which is not there as in the source"});
            return false;
        }
        job.replicas[index].status = *status;
        return target.link({.path = job.file.path, .target = first.path});
    }

    bool is_separate(Target& target, const std::string& path, const FileStatus& status,
                     std::vector<std::pair<std::string, StoredFile>>& copies) {
        const std::string name = join_path(target.outcome().folder, path);
        const StoredFile ours = separate_.locate(target.place_of(path).path, status);
        for (const auto& [other, theirs] : copies) {
            const Separation separation = separate_.compare(theirs, ours);
            if (separation.answer == Separate::yes) continue;
            target.fail(path, {0, describe_separation(other, name, separation)});
            return false;
        }
        copies.emplace_back(name, ours);
        return true;
    }

    Executor& executor_;
    const Notify& notify_;
    const CopyRequest& request_;
    SourceTree source_;
    SeparateCopies separate_;
    std::shared_ptr<Proofs> proofs_;
    AlgorithmList algorithms_;  // by which the source is read
    ReadContext disk_context_;
    std::vector<std::unique_ptr<Target>> targets_;
    Jobs syncing_;
    Scratch scratch_{4 * mib};
    Spool<std::string> doubts_{scratch_};
    CopyResult result_;
};

}  // namespace
}  // namespace copy

CopyResult copy_tree(Executor& executor, const CopyRequest& request) {
    return copy::Copier(executor, request).run();
}

}  // namespace fhash
