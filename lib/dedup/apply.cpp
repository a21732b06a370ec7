#include "dedup/apply.hpp"

#include "base/path.hpp"
#include "dedup/hard_link.hpp"
#include "dedup/leftovers.hpp"
#include "dedup/move.hpp"
#include "dedup/real_paths.hpp"
#include "fs/guarded_file.hpp"
#include "fs/page_cache.hpp"
#include "walk/places.hpp"

namespace fhash::dedup {
namespace {

/// Measures how much the free space grows on the file systems that are changed.
class FreeSpaceMeter {
public:
    /// Call before each change. `place` is anything on the volume that will stay there.
    std::optional<Error> record_baseline(const Volume& volume, const Location& place) {
        if (baselines_.contains(volume.id)) return std::nullopt;
        auto opened = resolver_.open(place);
        if (!opened) return opened.error();
        const auto free = settled_free_space(opened->fd.get());
        if (!free) return free.error();
        baselines_[volume.id] = {place, opened->status.id.device, *free};
        return std::nullopt;
    }

    std::uint64_t freed_bytes(ReadContext& context) {
        std::uint64_t freed = 0;
        for (const auto& [volume, baseline] : baselines_) {
            if (const auto free = free_space(baseline)) {
                freed += *free - std::min(*free, baseline.free_bytes);
            } else {
                context.notify()(Severity::error,
                                 baseline.place.path +
                                     ": cannot measure the freed space: " + free.error().message);
            }
        }
        return freed;
    }

private:
    struct Baseline {
        Location place;
        std::uint64_t device;
        std::uint64_t free_bytes;
    };

    Result<std::uint64_t> free_space(const Baseline& baseline) {
        const auto opened = resolver_.open(baseline.place);
        if (!opened) return opened.error();
        if (opened->status.id.device != baseline.device) return changed_while_read();
        return settled_free_space(opened->fd.get());
    }

    Resolver resolver_;
    std::map<std::uint64_t, Baseline> baselines_;
};

/// Keeps the last file open, since consecutive steps mostly use the same one.
class CachedFd {
public:
    Result<int> open(Resolver& resolver, const File& file) {
        if (opened_.fd && index_ == file.index) return opened_.fd.get();
        opened_ = {};
        auto opened = resolver.open(file.location);
        if (!opened) return opened.error();
        if (!is_unwritten(opened->status, file)) return changed_since_read(file);
        index_ = file.index;
        opened_ = std::move(*opened);
        return opened_.fd.get();
    }

    const OpenFile& opened() const { return opened_; }

private:
    std::size_t index_ = 0;
    OpenFile opened_;
};

class Applier {
public:
    Applier(Plan& plan, Inventory& inventory)
        : plan_(plan),
          method_(plan.options.method),
          inventory_(inventory),
          context_(inventory.context()),
          files_(inventory.files()) {}

    std::uint64_t run() {
        std::uint64_t total = 0;
        for (const Action& action : plan_.actions)
            total += action.status == Action::Status::planned ? action.bytes : 0;
        context_.begin_phase("applying", total);
        plan_.steps.drain([&](std::span<const DuplicateRun> steps) {
            for (const DuplicateRun& step : steps) apply(step);
        });
        return meter_.freed_bytes(context_);
    }

private:
    Action& action_of(const DuplicateRun& step) {
        const std::pair wanted{files_.file_at(step.target), files_.file_at(step.source)};
        return *std::partition_point(plan_.actions.begin(), plan_.actions.end(),
                                     [&](const Action& action) {
                                         return std::pair{action.target, action.source} < wanted;
                                     });
    }

    void apply(const DuplicateRun& step) {
        context_.begin_step(step.length, 2);  // both copies are read, to compare them
        Action& action = action_of(step);
        if (action.status == Action::Status::failed) return;
        const File target = files_[action.target];
        const File source = files_[action.source];
        const bool is_move = method_ == Method::move;
        const auto volume = inventory_.volume_of(resolver_, is_move ? target : source);
        if (!volume) return fail(action, volume.error());
        if (unsupported_volumes_.contains(volume->id)) return fail_unsupported(action, *volume);
        const Location probe =
            is_move ? Location{std::string(parent_path(target.path()))} : source.location;
        if (const auto error = meter_.record_baseline(*volume, probe)) return fail(action, *error);

        action.status = Action::Status::done;
        const auto error = is_move                       ? move(action, target, source)
                           : method_ == Method::hardlink ? hard_link(action, target, source)
                                                         : reflink(target, source, step);
        if (!error) return;
        if (method_ == Method::reflink && error->code == EOPNOTSUPP) {
            fail_unsupported(action, *volume);
        } else {
            fail(action, *error);
        }
    }

    std::optional<Error> reflink(const File& target, const File& source, const DuplicateRun& step) {
        const auto target_fd = target_fd_.open(resolver_, target);
        if (!target_fd) return target_fd.error();
        const std::uint64_t offset = step.target - target.position;
        const Range range{offset, offset + step.length};
        const auto source_fd =
            step.is_zeros() ? hole_for(target, *target_fd) : source_fd_.open(resolver_, source);
        if (!source_fd) return source_fd.error();
        if (!step.is_zeros()) drop_cache_once(source);
        auto error = step.is_zeros()
                         ? share_zeros(hole_, *target_fd, range)
                         : share_range(source_fd_.opened(), step.source - source.position,
                                       *target_fd, range);
        if (!error) context_.count_read(2 * step.length);  // the kernel compared both
        return error;
    }

    /// The kernel compares cached pages, which may be sound while the blocks that stay are not.
    void drop_cache_once(const File& source) {
        if (is_uncached_[source.index]) return;
        is_uncached_[source.index] = true;
        const OpenFile& file = source_fd_.opened();
        context_.note_cache_use(bypass_cache(file));
        give_up_direct_reads(file.fd.get());  // which drops the pages that O_DIRECT has left
    }

    Result<int> hole_for(const File& target, int target_fd) {
        if (hole_.fd && hole_file_ == target.index) return hole_.fd.get();
        const auto path = real_path(target.path());
        if (!path) return path.error();
        auto hole = open_hole_for(target_fd, std::string(parent_path(*path)));
        if (!hole) {
            return Error{hole.error().code,
                         "its zeros need a temporary file beside it: " + hole.error().message};
        }
        hole_file_ = target.index;
        hole_.fd = std::move(*hole);
        return hole_.fd.get();
    }

    std::optional<Error> hard_link(Action& action, const File& target, const File& first) {
        // When the kept copy can take no more links, the next copy stays in its place.
        const File source =
            successors_.contains(first.status.id) ? successors_[first.status.id] : first;
        action.source = source.index;
        for (const Location& name : files_.all_names(target)) {
            auto error = replace_with_link(context_, source, target, name);
            if (!error) continue;
            if (error->code != EMLINK || !is_at_link_limit(source)) return error;
            (successors_[first.status.id] = target).location = name;
            action.status = Action::Status::skipped;
            action.reason = "the file system allows no more links";
            break;
        }
        return std::nullopt;
    }

    /// The plan has moved those first, unless that failed.
    Result<bool> has_main_file(const File& file) try {
        const std::string real = real_paths_.of(file.location).or_fail(file.path());
        return std::ranges::any_of(places_.main_files(real), [&](const std::string& name) {
            return places_.exists(join_path(parent_path(real), name));
        });
    } catch (const Failure& failure) {
        return Error{0, failure.what()};  // the run must go on, to report what it has moved
    }

    std::optional<Error> move(Action& action, const File& target, const File& source) {
        const auto must_stay = has_main_file(target);
        if (!must_stay) return must_stay.error();
        if (*must_stay) {
            action.status = Action::Status::skipped;
            action.reason = describe(Place::sidecar);
            return std::nullopt;
        }
        if (!synced_devices_.contains(source.status.id.device)) {
            if (auto error = sync_file_system(source.location)) return error;
            synced_devices_.insert(source.status.id.device);
        }
        const std::string& destination = plan_.options.destination;
        bool has_moved = false;
        for (const Location& name : files_.all_names(target)) {
            if (has_moved && is_followed_link(name)) continue;
            if (const Location folder = folder_of(name);
                cleaned_folders_.insert(folder.path).second)
                remove_partial_copies(folder, destination);
            auto error = move_copy(context_, source, target, name, destination);
            // The walk may have reached one name by two paths.
            if (error && !(has_moved && error->code == ENOENT)) return error;
            has_moved = true;
        }
        return std::nullopt;
    }

    void fail(Action& action, const Error& error) {
        context_.notify()(Severity::error, mark_failed(action, error, method_, files_));
    }

    /// Some file systems, such as XFS made without reflinks, show this only on the first attempt.
    void fail_unsupported(Action& action, const Volume& volume) {
        const std::string message = mark_reflink_unsupported(action, files_);
        if (unsupported_volumes_.insert(volume.id).second)
            context_.notify()(Severity::error, message);
    }

    Plan& plan_;
    Method method_;
    Inventory& inventory_;
    ReadContext& context_;
    const FileList& files_;
    Resolver resolver_;
    CachedFd source_fd_;
    CachedFd target_fd_;
    std::vector<bool> is_uncached_ = std::vector<bool>(files_.size());  // by file
    OpenFile hole_;
    std::size_t hole_file_ = 0;
    std::map<FileId, File> successors_;
    RealPaths real_paths_;
    Places places_;
    std::set<std::uint64_t> synced_devices_;
    std::set<std::string> cleaned_folders_;
    FreeSpaceMeter meter_;
    std::set<std::uint64_t> unsupported_volumes_;
};

}  // namespace

std::uint64_t apply_plan(Plan& plan, Inventory& inventory) {
    return Applier(plan, inventory).run();
}

}  // namespace fhash::dedup
