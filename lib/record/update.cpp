#include "record/update.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"
#include "baseline/manifest_check.hpp"
#include "baseline/mount_guard.hpp"
#include "baseline/recording.hpp"
#include "baseline/unchanged.hpp"
#include "debian/dpkg_database.hpp"
#include "manifest/manifest_writer.hpp"
#include "record/acceptance.hpp"
#include "record/next_manifest.hpp"
#include "sign/destination.hpp"

namespace fhash {
namespace {

/// A manifest that is to be signed must be signed already: else whoever can delete a signature
/// could have anything signed.
void settle_trust(UpdateRequest& request, const Notify& notify) {
    if (!request.output.empty()) {
        if (!request.trust.key && has_signature(request.manifest))
            notify(Severity::warning, "without --pubkey, " + request.output +
                                          " may carry on whatever was done to " + request.manifest);
        return;
    }
    if (request.key && !has_signature(request.manifest)) {
        throw Untrusted(
            request.manifest + " has no signature to check before signing anew; 'fhash convert " +
            request.manifest + " -o " + request.manifest + " --sign KEY' signs it as it is");
    }
    if (request.key && !request.trust.key) request.trust.key = request.key->public_key();
    if (!request.key && !request.dry_run && has_signature(request.manifest)) {
        throw Untrusted(request.manifest +
                        " is signed; give --sign KEY or -o FILE, or remove its signature first");
    }
}

void expect_updatable(const Header& header, const std::string& name) {
    if (header.generation == UINT64_MAX)
        throw Failure(name + ": its generation cannot rise any further");
    if (!header.scope.shard.is_whole())
        throw Failure(name +
                      ": a shard cannot follow moves; join the shards with 'fhash convert' first");
}

std::unique_ptr<Acceptance> acceptance_for(const UpdateRequest& request, ManifestCheck& check,
                                           Executor& executor) {
    if (request.accepts_packages) return accept_packages(check, executor);
    const Notify& notify = executor.context().notify();
    check.is_packaged = packaged_paths(check.root, notify);
    if (!request.accept.empty()) return accept_named(request.accept, check, executor);
    if (!request.accept_from.empty()) return accept_reviewed(request.accept_from, check, executor);
    return request.scope.empty() ? nullptr : accept_new_scope(request.scope, check, notify);
}

/// One update, from the scan to the report.
class Updater {
public:
    Updater(Executor& executor, const UpdateRequest& request, ManifestCheck check,
            const Recording& recording, Tally& tally)
        : executor_(executor),
          notify_(executor.context().notify()),
          request_(request),
          check_(std::move(check)),
          recording_(recording),
          tally_(tally),
          acceptance_(acceptance_for(request, check_, executor)),
          comparison_(executor, comparison_options(), tally),
          plan_(plan_options()) {}

    /// Returns the header of the next generation, but for its history.
    Header scan(ManifestReader& manifest) {
        Header next = check_.header;
        if (!acceptance_ || acceptance_->scans_everything()) next.created = creation_time();
        ++next.generation;
        next.parity = request_.parity.value_or(next.parity);
        // Before the walk: a disk that goes away during it leaves its mount point in the root's
        // place.
        top_ = check_.judge_top();
        if (!top_ && !check_.is_copy && (!next.top || !request_.scope.empty()))
            next.top = check_.examine_top();

        check_.compare(comparison_, manifest, executor_, notify_);
        if (!comparison_.twins().empty() && !acceptance_) read_twins();
        verdicts_ = &comparison_.trace_moves();
        keeps_every_line_ = verdicts_->verdict_count() == 0 && verdicts_->recorded_count() == 0 &&
                            manifest.is_as_written();
        if (acceptance_) acceptance_->survey(*verdicts_, top_);
        if (top_) {
            top_->refused = acceptance_ ? plan_.decide(*top_).report.refused : request_.add_only;
            if (!top_->refused) next.top = top_->after;
        }
        for (std::size_t i = 0; i < verdicts_->verdict_count(); ++i)
            plan_.survey(verdicts_->verdict(i));
        plan_.count_unchanged(tally_.counts().front().files);
        return next;
    }

    /// Throws rather than drop what seems to be on a disk that is not mounted, or too much.
    void guard_deletions() {
        std::uint64_t missing = 0;
        std::uint64_t dropped = 0;
        std::vector<std::uint64_t> moved;
        for_each_decision([&](const UpdatePlan::Decision& decision) {
            const Verdict& verdict = decision.report;
            missing += verdict.status == Status::missing ? 1 : 0;
            dropped += (verdict.status == Status::missing && !decision.entry) || verdict.overwritten
                           ? 1
                           : 0;
            if (verdict.before && verdict.has_moved())
                moved.push_back(HeldEntries::key_of(verdict.before->path));
            if (verdict.before && decision.keeps_record) kept_.insert(verdict.before->order_key());
            if (verdict.overwritten && decision.keeps_record)
                kept_.insert(verdict.overwritten->order_key());
            changes_anything_ |= decision.entry || !verdict.refused;
        });
        std::sort(moved.begin(), moved.end());
        const MountGuard guard{.concerns =
                                   [&](const std::string& folder, bool is_operand) {
                                       return !acceptance_ ||
                                              acceptance_->guards(folder, is_operand);
                                   },
                               .has_moved =
                                   [&](const std::string& path) {
                                       return std::binary_search(moved.begin(), moved.end(),
                                                                 HeldEntries::key_of(path));
                                   }};
        if (const std::string bare = missing > 0 ? guard.find_bare_folder(executor_, check_) : "";
            !bare.empty())
            throw Failure(bare);
        if (dropped > request_.max_delete.value_or(dropped)) {
            throw Failure(with_commas(dropped) +
                          " entries would be dropped, and --max-delete allows " +
                          with_commas(request_.max_delete.value_or(0)) +
                          "; nothing was written, and 'fhash verify' names them");
        }
    }

    void write(Destination& destination, Header next) {
        next.history = record_history(next);
        ManifestReader old(check_.input, &executor_);
        Output& output = destination.output();
        if (keeps_every_line_) {
            write_header(output, next);
            old.copy_rest([&](std::string_view text) { output.write(text); });
        } else {
            write_next_manifest(executor_, old, *verdicts_, plan_, kept_,
                                *manifest_writer(output, next));
        }
        output.flush();
        recording_.complete(output.temporary_path(), check_.root);
        check_.input.close();
        destination.commit();
        recording_.finish(output.path(), request_.output.empty() ? Recording::Reclaim::all
                                                                 : Recording::Reclaim::nothing);
    }

    /// Returns how many differences are left, beside corrupt files.
    std::uint64_t report() {
        std::uint64_t refused = 0;
        const auto add = [&](Verdict verdict) {
            refused +=
                verdict.refused && verdict.status != Status::corrupt && !verdict.record_is_damaged
                    ? 1
                    : 0;
            tally_.add(std::move(verdict));
        };
        if (top_ && (!acceptance_ || acceptance_->note({.report = *top_}))) add(*top_);
        if (acceptance_) acceptance_->add_other_findings(add);
        std::uint64_t held_back = 0;
        for_each_decision([&](UpdatePlan::Decision decision) {
            held_back += decision.is_held_back ? 1 : 0;
            if (!acceptance_ || acceptance_->note(decision)) add(std::move(decision.report));
        });
        if (held_back > 0) {
            notify_(Severity::warning,
                    "held back " + counted(held_back, "change") +
                        " that kept the file's size: nearly all other files have a new mtime "
                        "and their old content, as after 'cp -r', so an edit cannot be told from "
                        "rot. They keep their digests and count as corrupt; "
                        "restore them, or give --accept PATH");
        }
        return acceptance_ ? std::max(refused, acceptance_->finish()) : refused;
    }

private:
    Checksums known_content(const Entry* recorded, const Entry& found) const {
        const Checksums content = unchanged_content(recorded, found, check_.header.created);
        return content.empty() || (!found.grows && recording_.lacks_parity(*recorded)) ? Checksums()
                                                                                       : content;
    }

    Comparison::Options comparison_options() {
        Comparison::Options options = check_.options();
        options.reads_new_files = true;
        options.recording = &recording_;
        if (request_.trusts_moves) {
            options.trusts_move = [this](const Entry& recorded) {
                return !known_content(&recorded, recorded).empty();
            };
        }
        options.holds = UpdatePlan::changes_record;
        options.recall = [this](const Entry* recorded, const Entry& found) {
            const Checksums known = known_content(recorded, found);
            return known.empty() ? recording_.recall(found) : known;
        };
        if (acceptance_) {
            acceptance_->prepare(options);
        } else {
            options.ctime_of = [this](const Entry& recorded) {
                const auto status = status_of(join_path(check_.root, recorded.path));
                return status ? std::optional(status->ctime) : std::nullopt;
            };
        }
        return options;
    }

    UpdatePlan::Options plan_options() const {
        if (acceptance_) return {.choose = std::bind_front(&Acceptance::choose, acceptance_.get())};
        return {.add_only = request_.add_only};
    }

    /// A hard link of a damaged file is damaged too, though its own size and mtime do not show it.
    void read_twins() {
        ManifestCheck twins = check_;
        twins.selection = {.paths = comparison_.twins(), .recursive = false};
        std::sort(twins.selection.paths->begin(), twins.selection.paths->end());
        Comparison::Options& options = comparison_.options();
        options.recall = [](const Entry* recorded, const Entry& found) {
            return recorded != nullptr && found.links < 2 ? recorded->checksums : Checksums();
        };
        options.admit = [&](const Verdict& verdict) {
            if (verdict.status != Status::corrupt) return false;
            tally_.retract_unread();
            return true;
        };
        ManifestReader manifest(check_.input, &executor_);
        twins.compare(comparison_, manifest, executor_, say_nothing);
    }

    void for_each_decision(const std::function<void(UpdatePlan::Decision)>& take) const {
        for (std::size_t i = 0; i < verdicts_->verdict_count(); ++i)
            take(plan_.decide(verdicts_->verdict(i)));
    }

    HistoryExtent record_history(const Header& next) const {
        if (!request_.keeps_history && !changes_anything_ && !top_) return check_.header.history;
        if (!request_.keeps_history)
            return {next.generation, check_.header.history.bytes, check_.header.history.bytes};
        HistoryWriter history(request_.manifest, check_.header, next.generation);
        if (top_) record_change(history, *top_, next.top, false);
        for_each_decision([&](const UpdatePlan::Decision& decision) {
            const bool accepted = decision.accepted && decision.report.subject().is_file();
            if (!decision.keeps_record)
                record_change(history, decision.report, decision.entry, accepted);
        });
        return history.commit();
    }

    Executor& executor_;
    const Notify& notify_;
    const UpdateRequest& request_;
    ManifestCheck check_;
    const Recording& recording_;
    Tally& tally_;
    std::unique_ptr<Acceptance> acceptance_;  // optional
    Comparison comparison_;
    UpdatePlan plan_;
    const MoveTracer* verdicts_ = nullptr;
    std::optional<Verdict> top_;
    std::set<std::string> kept_;
    bool changes_anything_ = false;
    bool keeps_every_line_ = false;
};

}  // namespace

void update(Executor& executor, UpdateRequest request, Tally& tally, UpdateResult& result) {
    const Notify& notify = executor.context().notify();
    if (request.manifest == "-" ||
        status_of(request.manifest).or_fail(request.manifest).type != FileType::file)
        throw Failure(request.manifest + ": only a regular file can be updated");
    if (const auto output = status_of(request.output);
        output && output->id == status_of(request.manifest).or_fail(request.manifest).id)
        throw Failure("-o " + request.output + " is the manifest itself");
    settle_trust(request, notify);
    // Before reading, so that the locks cover that too.
    const std::string& target = request.output.empty() ? request.manifest : request.output;
    std::optional<ReplaceLock> history_lock;
    std::optional<Destination> destination;
    if (!request.dry_run) {
        if (!request.output.empty()) history_lock.emplace(request.manifest);
        destination.emplace(target, request.key, notify);
    }
    if (destination && !destination->output().is_file())
        throw Failure(target + " is standard output, or no regular file");

    Input input = open_manifest(request.manifest, request.trust, notify);
    ManifestReader manifest(input, &executor);
    result.generation = manifest.header().generation;
    request.trust.check_generation(input, result.generation);
    if (destination) destination->expect_signable(manifest.header().algorithms);
    expect_updatable(manifest.header(), request.manifest);
    ManifestCheck check(input, request.manifest, manifest, request.root);
    check.rule.doubts_records = !request.trust.key;
    if (destination) check.own_files.add(request.output);
    result.root = check.root;

    leave_out_leftovers(input.location(), check.own_files);
    Recording recording;
    if (destination && request.resumes)
        recording.keep_journal(target, check.header.algorithms,
                               request.key || has_signature(request.manifest), check.own_files,
                               notify);
    if (const ParityShare share = request.parity.value_or(check.header.parity);
        destination && (share || check.header.parity))
        recording.keep_parity(executor, request.manifest, share, check.own_files);
    Updater updater(executor, request, std::move(check), recording, tally);
    Header next = updater.scan(manifest);
    if (destination &&
        parent_path(destination->output().location()) != parent_path(input.location()))
        next.root = recorded_root(next, input.location());
    updater.guard_deletions();
    if (destination) updater.write(*destination, next);
    result.generation = next.generation;
    result.refused = updater.report();
}

}  // namespace fhash
