// The files go in rounds: write each under a temporary name, sync, read back, name. One sync serves
// thousands of files, and runs while the next round is written. A kill loses two rounds at most.
#include "copy/copy.hpp"

#include "base/path.hpp"
#include "base/raw_bytes.hpp"
#include "copy/publisher.hpp"
#include "copy/separate_targets.hpp"
#include "copy/transfer.hpp"
#include "entry/content.hpp"
#include "lists/mhl_history.hpp"
#include "lists/mhl_writer.hpp"

namespace fhash {
namespace copy {
namespace {

bool is_round_full(std::size_t files, std::uint64_t bytes) {
    constexpr std::size_t enough_for_the_lanes = 32;
    return files >= 6000 || bytes >= (files >= enough_for_the_lanes ? gib : 16 * gib);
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
          algorithms_(source_.records().algorithms()),
          disk_context_(from_the_disk(executor.context().options()), notify_) {}

    CopyResult run() {
        if (request_.wants_mhl) expect_mhl_can_hold_all();
        open_targets();
        const EntryList& entries = source_.entries();
        Jobs round;
        std::uint64_t bytes = 0;
        for (std::size_t i = 0; i < entries.size() && has_live_target(); ++i) {
            Entry entry = entries[i];
            if (!entry.error.empty()) {
                report_unreadable(entry);
                continue;
            }
            for (const auto& target : targets_) target->make(entry);
            if (!entry.is_file()) continue;
            bytes += entry.size.value_or(0);
            std::string linked_to = std::exchange(entry.target, {});
            round.push_back({std::move(entry), std::move(linked_to)});
            if (!is_round_full(round.size(), bytes)) continue;
            copy_round(std::exchange(round, {}));
            bytes = 0;
        }
        copy_round(std::move(round));
        copy_round({});
        settle_doubts();
        if (has_live_target() && source_.has_changed()) {
            ++result_.findings;
            notify_(Severity::warning, request_.source + ": has changed while it was copied");
        }
        result_.findings += source_.leftovers();
        result_.unreadable += source_.records().unreadable();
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
    void expect_mhl_can_hold_all() const {
        const GlobList ignored(read_mhl_folder(source_.root(), {}, say_nothing).files.ignored);
        bool can_hold_all = true;
        for (std::size_t i = 0; i < source_.entries().size(); ++i) {
            Entry entry = source_.entries()[i];
            if (!entry.error.empty() || ignored.matches_any_level(entry.path, entry.is_folder()))
                continue;
            // It records a link to a file as that file.
            if (entry.type == FileType::symlink) {
                const auto status = status_of(join_path(source_.root(), entry.path));
                if (status && status->type == FileType::file) entry.type = FileType::file;
            }
            if (const auto error = why_mhl_cannot_hold(entry)) {
                can_hold_all = false;
                notify_(Severity::error,
                        join_path(request_.source, entry.path) + ": " + error->message);
            }
        }
        if (!can_hold_all)
            throw Failure("nothing was copied; leave out --format mhl to copy it all");
    }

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
        write_drafts(executor_, next, targets_, algorithms_);
        for (Job& job : next) {
            job.number = proofs_->add_file(job.file);
            if (!job.file.error.empty()) report_unreadable(job.file);
            result_.files += 1;
            result_.bytes += job.file.size.value_or(0);
        }
        for (const auto& target : targets_) {
            target->end_sync();
            if (!next.empty()) target->begin_sync();
        }
        Jobs jobs = std::exchange(syncing_, std::move(next));
        if (jobs.empty()) return;
        read_back(disk_context_, jobs, targets_);
        for (Job& job : jobs) {
            // A link goes after its other name, which may have been put off.
            SourceRecords& records = source_.records();
            if (job.file.error.empty() && (!records.is_as_recorded(job.file) ||
                                           (records.has_open_ones() && !job.linked_to.empty()))) {
                put_off(job);
            } else {
                publisher_.conclude(job, job.file.error.empty());
            }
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
            if (has_failed) Publisher::fail(*targets_[i], job, replica);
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
        if (is_judged) {
            source_.records().judge(proofs_->files(), [&](Verdict verdict) {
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
            publisher_.conclude(job, is_judged && !unsound.contains(text_key(job.file.path)));
        }
    }

    Executor& executor_;
    const Notify& notify_;
    const CopyRequest& request_;
    SourceTree source_;
    SeparateCopies separate_;
    std::shared_ptr<Proofs> proofs_;
    AlgorithmList algorithms_;  // by which the source is read
    ReadContext disk_context_;
    Targets targets_;
    Publisher publisher_{request_.source, targets_, separate_, *proofs_};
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
