#include "verify/scrub.hpp"

#include <algorithm>
#include <set>

#include "base/path.hpp"
#include "baseline/known_rot.hpp"
#include "baseline/mount_guard.hpp"
#include "baseline/scrub_state.hpp"
#include "fs/lock.hpp"

namespace fhash {
namespace {

using Clock = std::chrono::steady_clock;

// Beside corrupt files, which are all remembered.
constexpr std::size_t most_remembered = 20'000;

class Scrubber {
public:
    Scrubber(Executor& executor, const ManifestCheck& check, Tally& tally, std::string path,
             std::optional<Seconds> time_limit)
        : executor_(executor),
          check_(check),
          comparison_(executor, check.options(), tally),
          path_(std::move(path)),
          time_limit_(time_limit) {
        // A later run may find the missing file that a new one came from.
        comparison_.options().reads_new_files = true;
        state_file_.add(path_);
        load();
        if (const std::string bare = MountGuard().find_bare_folder(executor_, check_);
            !bare.empty()) {
            if (!status_of(path_)) save();  // for whoever watches it: no pass has ended
            throw Failure(bare);
        }
        loaded_ = state_;
        recall_rot();
        save();  // a state that cannot be written should not cost a run
    }

    ScrubCoverage run() {
        const bool resumed = !state_.position.empty();
        bool ended = advance();
        // The last run stopped just short of the end, and a run that reads nothing is of no use.
        if (ended && resumed && !finished_a_file_ && judged_.empty()) {
            end_pass();
            ended = advance();
        }
        ScrubCoverage coverage = settle(ended);
        // What there was no room to remember may be left, now that the rest is mended.
        if (state_.overflow && state_.damage.empty() && !has_overflowed_ &&
            !DeferInterrupts::pending()) {
            state_.position = *state_.overflow;
            finished_a_file_ = false;
            coverage = settle(advance());
        }
        comparison_.finish();
        save();
        return coverage;
    }

private:
    ScrubCoverage settle(bool ended) {
        undo_if_unmounted();
        const std::string reached = state_.position;
        if (ended) end_pass();
        save();
        const ScrubCoverage coverage = survey(reached, ended);
        recheck_damage();
        return coverage;
    }

    void load() {
        const ScrubState fresh{
            .root = check_.root,
            .recorded_root = check_.header.root,
            .algorithm = std::string(check_.header.algorithms[0].name),
            .shard =
                (check_.selection.shards.empty() ? Shard() : check_.selection.shards[0]).text()};
        const auto status = status_of(path_);
        if (!status && !status.error().is_absence()) throw Failure(path_, status.error());
        if (status && status->type != FileType::file)
            throw Failure(path_ + ": a scrub's state must be a regular file");
        state_ = fresh;
        if (!status || status->size == 0) return;
        Input input(path_);
        state_ = ScrubState::read(input);
        if ((state_.root != fresh.root && !disk_has_moved()) ||
            state_.algorithm != fresh.algorithm || state_.shard != fresh.shard) {
            throw Failure(path_ + " is the state of another scrub: " + state_.root + ", " +
                          state_.algorithm + ", shard " + state_.shard);
        }
        state_.root = fresh.root;
        state_.recorded_root = fresh.recorded_root;
    }

    /// A copy has a pass and damage of its own. It is the same disk if it is no longer where it
    /// was, or is mounted in both places.
    bool disk_has_moved() const {
        const std::string& recorded = check_.header.root;
        if (state_.recorded_root.empty()
                ? recorded.starts_with('/') && recorded != state_.root && recorded != check_.root
                : state_.recorded_root != recorded)
            return false;
        const auto before = status_of(state_.root);
        if (!before) return before.error().is_absence();
        ManifestCheck there = check_;
        there.root = state_.root;
        const MountGuard root_only{
            .concerns = [](const std::string& folder, bool) { return folder == "."; }};
        return before->id == status_of(check_.root).or_fail(check_.root).id ||
               !root_only.find_bare_folder(executor_, there).empty();
    }

    /// A disk that has gone away during the run has made it worthless.
    void undo_if_unmounted() {
        const std::string bare =
            missed_files_ ? MountGuard().find_bare_folder(executor_, check_) : "";
        if (bare.empty()) return;
        state_ = loaded_;
        save();
        throw Failure(bare);
    }

    void recall_rot() {
        rot_ = KnownRot(state_, check_);
        for (const auto& [key, seen] : rot_.files()) state_.damage.try_emplace(key, seen);
        if (!rot_.files().empty())
            comparison_.options().amend = std::bind_front(&KnownRot::amend, &rot_);
    }

    void save() {
        Output output(path_);
        state_.write(output);
        output.commit();
        // A crash costs a twentieth of the run at most, and a long run is not kept busy saving.
        const Seconds pause =
            std::clamp<Seconds>((Clock::now() - began_) / 20, Seconds(0.25), Seconds(30));
        next_save_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(pause);
    }

    bool compare(Selection selection, const Notify& notify) {
        ManifestCheck part = check_;
        part.selection = std::move(selection);
        ManifestReader manifest(check_.input, &executor_);
        manifest.tolerate_damage(say_nothing);
        return part.compare(comparison_, manifest, executor_, notify);
    }

    /// True if it came to the end of the pass.
    bool advance() {
        comparison_.options().must_stop = [&] {
            return DeferInterrupts::pending() ||
                   (time_limit_ && finished_a_file_ && Clock::now() - began_ >= *time_limit_);
        };
        comparison_.options().admit = [&](const Verdict& verdict) {
            if (!verdict.after && state_file_.holds(join_path(check_.root, verdict.subject().path)))
                return false;
            finished_a_file_ |= verdict.after && verdict.after->is_file() && !verdict.implied;
            std::string key = verdict.subject().order_key();
            const std::string previous = state_.position;
            if (key > previous) {
                state_.damage.erase(state_.damage.upper_bound(previous),
                                    state_.damage.upper_bound(key));
                state_.position = key;
                if (state_.overflow >= previous && state_.overflow < key) state_.overflow.reset();
            }
            const bool overflows = state_.damage.size() >= most_remembered &&
                                   (verdict.status != Status::ok || verdict.on_parity) &&
                                   verdict.status != Status::corrupt;
            if (overflows) state_.overflow = std::min(previous, state_.overflow.value_or(previous));
            has_overflowed_ |= overflows;
            missed_files_ |= !verdict.after;
            const bool is_new = overflows || record(std::move(key), verdict);
            if (Clock::now() >= next_save_) save();
            return is_new;
        };
        return compare({.after = state_.position, .shards = check_.selection.shards},
                       executor_.context().notify());
    }

    void end_pass() {
        state_.damage.erase(state_.damage.upper_bound(state_.position), state_.damage.end());
        if (state_.overflow >= state_.position) state_.overflow.reset();
        state_.position.clear();
        state_.last_full_pass = Timestamp::now();
    }

    /// False if this run has reported the path already.
    bool record(std::string key, const Verdict& verdict) {
        if (verdict.status == Status::ok && !verdict.on_parity) {
            state_.damage.erase(key);
            if (!verdict.before || !verdict.before->corrupt) return true;
        } else {
            const auto known = rot_.files().find(key);
            ScrubState::Seen& seen = state_.damage[key] =
                known != rot_.files().end() ? known->second : ScrubState::Seen();
            seen.digest = verdict.after && !verdict.after->checksums.empty()
                              ? verdict.after->checksums[0].digest
                              : Digest();
            seen.ctime = verdict.subject().ctime;
            seen.status = verdict.status == Status::ok ? "parity" : status_name(verdict.status);
            const auto earlier = loaded_.damage.find(key);
            seen.since = earlier != loaded_.damage.end() && earlier->second.since
                             ? earlier->second.since
                             : Timestamp::now();
            if (verdict.status == Status::corrupt && verdict.before && !verdict.record_is_damaged &&
                seen.expected.empty()) {
                seen.expected = verdict.before->checksums[0].digest;
                seen.rotten = seen.digest;
                seen.generation = check_.header.generation;
            }
        }
        return judged_.insert(std::move(key)).second;
    }

    /// Reads the whole manifest, for the totals and for the rot that an update has marked.
    ScrubCoverage survey(const std::string& reached, bool ended) {
        ScrubCoverage coverage{.pass_ended = ended, .last_full_pass = state_.last_full_pass};
        ManifestReader manifest(check_.input, &executor_);
        manifest.tolerate_damage(executor_.context().notify());
        while (const auto entry = manifest.next()) {
            const std::string key = entry->order_key();
            if (!entry->is_file() || !check_.selection.is_in_shards(entry->path)) continue;
            if (entry->corrupt && !judged_.contains(key)) state_.damage.try_emplace(key);
            ++coverage.files_in_all;
            coverage.bytes_in_all += entry->size.value_or(0);
            if (!ended && key > reached) continue;
            coverage.files = coverage.files_in_all;
            coverage.bytes = coverage.bytes_in_all;
        }
        coverage.entries_in_manifest = manifest.count();
        return coverage;
    }

    void recheck_damage() {
        std::map<std::string, ScrubState::Seen> earlier = state_.damage;
        std::erase_if(earlier, [&](const auto& damage) { return judged_.contains(damage.first); });
        if (earlier.empty()) return;

        std::vector<std::string> paths;
        paths.reserve(earlier.size());
        for (const auto& [key, seen] : earlier)
            paths.push_back(key.substr(0, key.find_last_not_of('/') + 1));
        std::sort(paths.begin(), paths.end());

        std::set<std::string> met;
        Comparison::Options& options = comparison_.options();
        options.must_stop = DeferInterrupts::pending;
        options.admit = [&](const Verdict& verdict) {
            return record(*met.insert(verdict.subject().order_key()).first, verdict);
        };
        options.recall = [&](const Entry* /*recorded*/, const Entry& found) {
            const auto seen = earlier.find(found.path);
            const bool is_as_seen = seen != earlier.end() && !seen->second.digest.empty() &&
                                    seen->second.ctime == found.ctime;
            // The state has room for one digest.
            return is_as_seen && options.algorithms.size() == 1
                       ? Checksums(options.algorithms[0], seen->second.digest)
                       : Checksums();
        };
        if (compare({.paths = std::move(paths), .recursive = false}, say_nothing)) {
            for (const auto& [key, seen] : earlier) {
                if (!met.contains(key)) state_.damage.erase(key);
            }
        }
        options.recall = nullptr;
    }

    Executor& executor_;
    const ManifestCheck& check_;
    Comparison comparison_;
    std::string path_;
    std::optional<Seconds> time_limit_;
    OwnFiles state_file_;  // inside the tree, an update may have recorded it
    ReplaceLock lock_{path_};
    ScrubState state_;
    ScrubState loaded_;
    KnownRot rot_;  // as it was when the run began
    bool missed_files_ = false;
    bool has_overflowed_ = false;
    std::set<std::string> judged_;  // of the damage, what this run has reported
    Clock::time_point began_ = Clock::now();
    Clock::time_point next_save_;
    bool finished_a_file_ = false;
};

}  // namespace

ScrubCoverage scrub(Executor& executor, ManifestCheck check, Tally& tally,
                    const std::string& state_path, std::optional<Seconds> time_limit) {
    check.own_files.add(state_path);
    return Scrubber(executor, check, tally, state_path, time_limit).run();
}

}  // namespace fhash
