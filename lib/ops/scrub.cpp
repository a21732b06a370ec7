#include "ops/scrub.hpp"

#include <algorithm>
#include <set>

#include "base/path.hpp"
#include "fs/lock.hpp"
#include "manifest/scrub_state.hpp"
#include "pipeline/pipeline.hpp"

namespace fhash {
namespace {

using Clock = std::chrono::steady_clock;

/// A pairing that remembers its place, which it cannot tell once its entries have been judged.
struct Stop : Pairing {
    Stop(Pairing pairing, std::string order_key)
        : Pairing(std::move(pairing)), key(std::move(order_key)) {}
    std::string key;
};

class Scrubber {
public:
    Scrubber(ReadContext& context, const ManifestCheck& check, Tally& tally, std::string path,
             std::optional<Seconds> time_limit)
        : context_(context),
          check_(check),
          header_(check.manifest.header()),
          tally_(tally),
          judge_(tally),
          path_(std::move(path)),
          time_limit_(time_limit) {
        state_file_.add(path_);
        load();
        save();  // a state that cannot be written should not cost a run
    }

    ScrubCoverage run() {
        const bool resumed = !state_.position.empty();
        bool ended = advance(check_.manifest);
        // The last run stopped just short of the end, and a run that reads nothing is of no use.
        if (ended && resumed && !finished_a_file_ && judged_.empty()) {
            end_pass();
            ManifestReader again(check_.input);
            ended = advance(again);
        }
        const std::string reached = state_.position;
        if (ended) end_pass();
        save();

        const ScrubCoverage coverage = survey(reached, ended);
        recheck_damage();
        judge_.finish();
        save();
        return coverage;
    }

private:
    void load() {
        const ScrubState fresh{.root = check_.root,
                               .algorithm = std::string(header_.algorithm->name),
                               .shard = check_.shard.text()};
        lock_ = lock_for_replacing(path_);
        if (!lock_ && status_of(path_))
            throw Failure(path_ + ": a scrub's state must be a regular file");
        state_ = fresh;
        if (!lock_ || status_of(lock_.get()).or_fail(path_).size == 0) return;
        Input input(path_);
        state_ = ScrubState::read(input);
        if (state_.root != fresh.root || state_.algorithm != fresh.algorithm ||
            state_.shard != fresh.shard) {
            throw Failure(path_ + " is the state of another scrub: " + state_.root + ", " +
                          state_.algorithm + ", shard " + state_.shard);
        }
    }

    void save() {
        Output output(path_);
        state_.write(output);
        output.commit();
        lock_ = lock_for_replacing(path_);  // the old lock went with the old file
        // A crash costs a twentieth of the run at most, and a long run is not kept busy saving.
        const Seconds pause =
            std::clamp<Seconds>((Clock::now() - began_) / 20, Seconds(0.25), Seconds(30));
        next_save_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(pause);
    }

    bool must_stop() const {
        const bool time_is_up =
            time_limit_ && finished_a_file_ && Clock::now() - began_ >= *time_limit_;
        return time_is_up || DeferInterrupts::pending() || tally_.should_stop();
    }

    /// True if it came to the end of the pass.
    bool advance(ManifestReader& manifest) {
        TreeScan scan(check_.root, header_.scope, check_.own_files, context_.notify());
        Merge merge(manifest, scan, check_.shard);
        merge.resume_after(state_.position);
        Pipeline<Stop> pipeline(context_, [&](Stop& stop) {
            finished_a_file_ |= stop.algorithm != nullptr;
            state_.damage.erase(state_.damage.upper_bound(state_.position),
                                state_.damage.upper_bound(stop.key));
            state_.position = stop.key;
            judge(stop);
            if (Clock::now() >= next_save_) save();
            pipeline.on_tick();
        });
        pipeline.on_tick = [&] {
            if (must_stop()) pipeline.stop();
        };
        while (auto pairing = merge.next()) {
            if (!pairing->found &&
                state_file_.holds(join_path(check_.root, pairing->recorded->path)))
                continue;
            // New files are read too: a later run may find the missing one that they came from.
            pairing->read_with(*header_.algorithm);
            std::string key =
                (pairing->recorded ? *pairing->recorded : *pairing->found).order_key();
            pipeline.submit({std::move(*pairing), std::move(key)});
            if (pipeline.stopped()) return false;
        }
        return pipeline.finish();
    }

    void end_pass() {
        state_.damage.erase(state_.damage.upper_bound(state_.position), state_.damage.end());
        state_.position.clear();
        state_.last_full_pass = Timestamp::now();
    }

    void judge(Stop& stop) {
        const FileResult& result = stop.result;
        const ScrubState::Seen seen{result.digest,
                                    result.status ? result.status->ctime : Timestamp()};
        if (stop.recorded && stop.recorded->corrupt) judged_.insert(stop.key);
        if (judge_.add(stop)) {
            state_.damage.erase(stop.key);
        } else {
            state_.damage[stop.key] = seen;
            judged_.insert(stop.key);
        }
    }

    /// Reads the whole manifest, for the totals and for the rot that an update has marked.
    ScrubCoverage survey(const std::string& reached, bool ended) {
        ScrubCoverage coverage{.pass_ended = ended, .last_full_pass = state_.last_full_pass};
        ManifestReader manifest(check_.input);
        while (const auto entry = manifest.next()) {
            const std::string key = entry->order_key();
            if (!entry->is_file() || !check_.shard.holds(entry->path)) continue;
            if (entry->corrupt && !judged_.contains(key)) state_.damage.try_emplace(key);
            ++coverage.files_in_all;
            coverage.bytes_in_all += entry->size.value_or(0);
            if (!ended && key > reached) continue;
            coverage.files = coverage.files_in_all;
            coverage.bytes = coverage.bytes_in_all;
        }
        return coverage;
    }

    void recheck_damage() {
        std::map<std::string, ScrubState::Seen> earlier = state_.damage;
        std::erase_if(earlier, [&](const auto& damage) { return judged_.contains(damage.first); });
        if (earlier.empty()) return;

        ManifestReader manifest(check_.input);
        TreeScan scan(check_.root, header_.scope, check_.own_files,
                      [](Severity, const std::string&) {});
        Merge merge(manifest, scan);
        Pipeline<Stop> pipeline(context_, [&](Stop& stop) { judge(stop); });
        pipeline.on_tick = [&] {
            if (DeferInterrupts::pending()) pipeline.stop();
        };
        for (const auto& [key, seen] : earlier) {
            Stop stop(merge.find(key).value_or(Pairing()), key);
            if (stop.found && stop.found->is_file() && !stop.hidden) scan.examine(stop);
            if (stop.found && stop.found->mtime && !seen.digest.empty() &&
                stop.result.status->ctime == seen.ctime) {
                stop.result.digest = stop.found->digest = seen.digest;
                stop.found->algorithm = header_.algorithm;
            } else {
                stop.read_with(*header_.algorithm);
            }
            pipeline.submit(std::move(stop));
        }
        pipeline.finish();
    }

    ReadContext& context_;
    const ManifestCheck& check_;
    const Header& header_;
    Tally& tally_;
    Judge judge_;
    std::string path_;
    std::optional<Seconds> time_limit_;
    OwnFiles state_file_;  // inside the tree, an update may have recorded it
    Fd lock_;
    ScrubState state_;
    std::set<std::string> judged_;  // of the damage, what this run has reported
    Clock::time_point began_ = Clock::now();
    Clock::time_point next_save_;
    bool finished_a_file_ = false;
};

}  // namespace

ScrubCoverage scrub(ReadContext& context, ManifestCheck check, Tally& tally,
                    const std::string& state_path, std::optional<Seconds> time_limit) {
    check.own_files.add(state_path);
    return Scrubber(context, check, tally, state_path, time_limit).run();
}

}  // namespace fhash
