#include "verify/scrub.hpp"

#include <algorithm>
#include <mutex>
#include <set>
#include <unordered_set>

#include "base/path.hpp"
#include "baseline/mount_guard.hpp"
#include "baseline/scrub_state.hpp"
#include "entry/content.hpp"
#include "fs/lock.hpp"

namespace fhash {
namespace {

using Clock = std::chrono::steady_clock;

// How many findings a state has room for. Corrupt files have more.
constexpr std::size_t most_findings = 20'000;
constexpr std::size_t most_findings_with_rot = 100'000;

class Scrubber {
public:
    Scrubber(const TreeCheck& check, Comparison::Options options, std::string path,
             std::optional<Seconds> time_limit, Tally& tally)
        : check_(check),
          baseline_(check.baseline),
          comparison_(baseline_.executor(), std::move(options), tally),
          path_(std::move(path)),
          time_limit_(time_limit) {
        state_file_.add(path_);
        load();
        if (const std::string bare = MountGuard().find_unmounted_folder(check_); !bare.empty()) {
            if (!status_of(path_)) save();  // for whoever watches it: no pass has ended
            throw Failure(bare);
        }
        hand_over_rot();
        loaded_ = state_;
        save();  // a state that cannot be written should not cost a run
    }

    ScrubCoverage run() {
        const bool resumed = !state_.position.empty();
        bool ended = advance();
        // The last run stopped just short of the end, and a run that reads nothing is of no use.
        const bool starts_over = ended && resumed && !finished_a_file_ && judged_.empty();
        if (starts_over) {
            end_pass();
            ended = advance();
        }
        ScrubCoverage coverage = settle(ended);
        // What there was no room to remember may be left, now that the rest is mended.
        if (state_.overflow && state_.damage.empty() && !has_overflowed_ &&
            !DeferInterrupts::pending()) {
            state_.position = *state_.overflow;
            finished_a_file_ = moved_a_bookmark_ = false;
            coverage = settle(advance());
        }
        coverage.pass_ended |= starts_over;
        const auto records = baseline_.records();
        records->tolerate_damage(say_nothing);
        comparison_.finish(*records);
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
            .recorded_root = baseline_.header().root,
            .algorithm = std::string(baseline_.header().algorithms[0].name),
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
            if (is_in_own_folder()) {  // it has been copied with its manifest
                state_ = fresh;
                return;
            }
            throw Failure(path_ + " is the state of another scrub: " + state_.root + ", " +
                          state_.algorithm + ", shard " + state_.shard);
        }
        state_.root = fresh.root;
        state_.recorded_root = fresh.recorded_root;
    }

    /// A copy has a pass and damage of its own. It is the same disk if it is no longer where it
    /// was, or is mounted in both places.
    bool disk_has_moved() const {
        const std::string& recorded = baseline_.header().root;
        if (state_.recorded_root.empty()
                ? recorded.starts_with('/') && recorded != state_.root && recorded != check_.root
                : state_.recorded_root != recorded)
            return false;
        const auto before = status_of(state_.root);
        if (!before) return before.error().is_absence();
        TreeCheck there = check_;
        there.root = state_.root;
        const MountGuard root_only{
            .concerns = [](const std::string& folder, bool) { return folder == "."; }};
        return before->id == status_of(check_.root).or_fail(check_.root).id ||
               !root_only.find_unmounted_folder(there).empty();
    }

    /// A disk that has gone away during the run has made it worthless.
    void undo_if_unmounted() {
        const std::string bare = missed_files_ ? MountGuard().find_unmounted_folder(check_) : "";
        if (bare.empty()) return;
        state_ = loaded_;
        save();
        throw Failure(bare);
    }

    bool is_in_own_folder() const {
        return path_ == baseline_.folder()[BaselineFolder::Part::state];
    }

    void hand_over_rot() {
        if (state_.rot.empty()) return;
        DamageRecord& damage = baseline_.damage();
        state_.tell_rot(damage.known(), baseline_.header().algorithms[0],
                        check_.is_copy ? KnownDamage::State::past : KnownDamage::State::corrupt,
                        !baseline_.is_signature_checked());
        if (damage.try_to_save(baseline_.notify(), true)) state_.rot.clear();
    }

    void save() {
        Output output(path_);
        {
            const std::scoped_lock lock(bookmarks_mutex_);
            auto& bookmarks = state_.bookmarks;
            bookmarks.erase(bookmarks.begin(), bookmarks.upper_bound(state_.position));
            state_.write(output);
        }
        if (is_in_own_folder()) baseline_.folder().hand_over(output);
        output.commit();
        // A crash costs a twentieth of the run at most, and a long run is not kept busy saving.
        const Seconds pause =
            std::clamp<Seconds>((Clock::now() - began_) / 20, Seconds(0.25), Seconds(30));
        next_save_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(pause);
    }

    bool compare(Selection selection, const Notify& notify, Comparison::Pass pass) {
        TreeCheck part = check_;
        part.selection = std::move(selection);
        const auto records = baseline_.records();
        records->tolerate_damage(say_nothing);
        return part.compare(comparison_, *records, notify, std::move(pass));
    }

    /// True if it came to the end of the pass.
    bool advance() {
        const auto must_stop = [&] {
            if (moved_a_bookmark_ && Clock::now() >= next_save_) save();
            return DeferInterrupts::pending() ||
                   (time_limit_ && (finished_a_file_ || moved_a_bookmark_) &&
                    Clock::now() - began_ >= *time_limit_);
        };
        const auto admit = [&](const Verdict& verdict) {
            if (!verdict.after && state_file_.holds(join_path(check_.root, verdict.subject().path)))
                return false;
            finished_a_file_ |= verdict.after && verdict.after->is_file() && !verdict.implied;
            const std::string key = verdict.subject().order_key();
            const std::string previous = state_.position;
            if (key > previous) {
                state_.damage.erase(state_.damage.upper_bound(previous),
                                    state_.damage.upper_bound(key));
                state_.position = key;
                if (state_.overflow >= previous && state_.overflow < key) state_.overflow.reset();
            }
            const std::size_t room =
                verdict.status == Status::corrupt ? most_findings_with_rot : most_findings;
            const bool overflows =
                state_.damage.size() >= room && (verdict.status != Status::ok || verdict.on_parity);
            if (overflows) state_.overflow = std::min(previous, state_.overflow.value_or(previous));
            has_overflowed_ |= overflows;
            missed_files_ |= !verdict.after;
            const bool is_new = overflows || record(key, verdict);
            if (Clock::now() >= next_save_) save();
            return is_new;
        };
        return compare({.after = state_.position, .shards = check_.selection.shards},
                       baseline_.notify(),
                       {.admit = admit,
                        .must_stop = must_stop,
                        .expect = std::bind_front(&Scrubber::keep_bookmark, this)});
    }

    void keep_bookmark(const Entry& recorded, ExpectedContent& expected) {
        const std::string& path = recorded.path;
        // The damage may have come after the bookmark had passed it.
        if (baseline_.is_damaged(recorded) || loaded_.damage.contains(path)) return;
        const std::scoped_lock lock(bookmarks_mutex_);
        if (const auto found = state_.bookmarks.find(path); found != state_.bookmarks.end())
            expected.from = found->second;
        expected.on_progress = [this, path](Bookmark bookmark) {
            const std::scoped_lock later(bookmarks_mutex_);
            state_.bookmarks[path] = std::move(bookmark);
            moved_a_bookmark_ = true;
        };
    }

    void end_pass() {
        state_.damage.erase(state_.damage.upper_bound(state_.position), state_.damage.end());
        if (state_.overflow >= state_.position) state_.overflow.reset();
        state_.position.clear();
        state_.bookmarks.clear();
        state_.last_full_pass = Timestamp::now();
    }

    /// False if this run has reported the path already.
    bool record(const std::string& key, const Verdict& verdict) {
        if (verdict.status == Status::ok && !verdict.on_parity) {
            state_.damage.erase(key);
            if (!verdict.before || !baseline_.is_damaged(*verdict.before)) return true;
        } else {
            ScrubState::Seen& seen = state_.damage[key];
            seen.digest = verdict.after && !verdict.after->checksums.empty()
                              ? verdict.after->checksums[0].digest
                              : Digest();
            seen.ctime = verdict.subject().ctime;
            seen.status = verdict.status == Status::ok ? "parity" : status_name(verdict.status);
            const auto earlier = loaded_.damage.find(key);
            seen.since = earlier != loaded_.damage.end() && earlier->second.since
                             ? earlier->second.since
                             : Timestamp::now();
        }
        return judged_.insert(text_key(key)).second;
    }

    /// Reads the whole manifest, for the totals and for the damage that other commands have found.
    ScrubCoverage survey(const std::string& reached, bool ended) {
        ScrubCoverage coverage{.pass_ended = ended,
                               .ends_inside_a_file = !ended && moved_a_bookmark_,
                               .last_full_pass = state_.last_full_pass};
        const auto records = baseline_.records();
        records->tolerate_damage(baseline_.notify());
        while (const auto entry = records->next()) {
            const std::string key = entry->order_key();
            if (!entry->is_file() || !check_.selection.is_in_shards(entry->path)) continue;
            if (baseline_.is_damaged(*entry) && !judged_.contains(text_key(key)) &&
                state_.damage.size() < most_findings_with_rot)
                state_.damage.try_emplace(key);
            ++coverage.files_in_all;
            coverage.bytes_in_all += entry->size.value_or(0);
            if (ended || key <= reached) {
                coverage.files = coverage.files_in_all;
                coverage.bytes = coverage.bytes_in_all;
            } else if (const auto part = state_.bookmarks.find(key);
                       part != state_.bookmarks.end()) {
                coverage.bytes += std::min(part->second.offset, entry->size.value_or(0));
            }
        }
        coverage.entries_in_manifest = records->count();
        return coverage;
    }

    void recheck_damage() {
        std::vector<std::string> paths;
        for (const auto& [key, seen] : state_.damage) {
            if (!judged_.contains(text_key(key)))
                paths.push_back(key.substr(0, key.find_last_not_of('/') + 1));
        }
        if (paths.empty()) return;
        std::sort(paths.begin(), paths.end());

        const AlgorithmList& algorithms = baseline_.header().algorithms;
        const auto known_content = [&](const Entry* recorded, const Entry& found) {
            const auto seen = loaded_.damage.find(found.path);
            const bool is_as_seen = seen != loaded_.damage.end() && !seen->second.digest.empty() &&
                                    seen->second.ctime == found.ctime;
            // The state has room for one digest.
            if (!is_as_seen || algorithms.size() > 1) return Checksums();
            // Rot moves no ctime, so only a read shows that it is gone.
            const bool was_good = recorded != nullptr && !recorded->checksums.empty() &&
                                  recorded->checksums[0].digest == seen->second.digest;
            return was_good && baseline_.is_damaged(*recorded)
                       ? Checksums()
                       : Checksums(algorithms[0], seen->second.digest);
        };
        const auto admit = [&](const Verdict& verdict) {
            return record(verdict.subject().order_key(), verdict);
        };
        if (compare({.paths = std::move(paths), .recursive = false}, say_nothing,
                    {known_content, admit, DeferInterrupts::pending}))
            std::erase_if(state_.damage, [&](const auto& damage) {
                return !judged_.contains(text_key(damage.first));
            });
    }

    const TreeCheck& check_;
    Baseline& baseline_;
    Comparison comparison_;
    std::string path_;
    std::optional<Seconds> time_limit_;
    OwnFiles state_file_;  // inside the tree, an update may have recorded it
    ReplaceLock lock_{path_};
    ScrubState state_;
    ScrubState loaded_;
    bool missed_files_ = false;
    bool has_overflowed_ = false;
    std::unordered_set<std::uint64_t> judged_;  // of the damage, what this run has reported
    Clock::time_point began_ = Clock::now();
    Clock::time_point next_save_;
    bool finished_a_file_ = false;
    std::mutex bookmarks_mutex_;  // while files are read
    std::atomic<bool> moved_a_bookmark_{false};
};

}  // namespace

ScrubCoverage scrub(TreeCheck check, Comparison::Options options, const ScrubRequest& request,
                    Tally& tally) {
    std::string path = request.state;
    if (path.empty()) {
        const BaselineFolder& folder = check.baseline.folder();
        if (folder.path().empty() || check.is_copy || !check.selection.shards.empty())
            throw Failure("--for needs --state FILE for a pipe, a copy or a shard");
        folder.create_as_reader();
        path = folder[BaselineFolder::Part::state];
    }
    check.own_files.add(path);
    // A later run may find the missing file that a new one came from.
    options.reads_new_file = [](const Entry&) { return true; };
    return Scrubber(check, std::move(options), path, request.time_limit, tally).run();
}

}  // namespace fhash
