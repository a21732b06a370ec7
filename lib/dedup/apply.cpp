#include "dedup/apply.hpp"

#include "dedup/hard_link.hpp"

namespace fhash::dedup {
namespace {

/// Measures how much the free space grows on the file systems that are changed.
class FreeSpaceMeter {
public:
    /// Call before each change. `file` is any file on the volume.
    std::optional<Error> record_baseline(const Volume& volume, const File& file) {
        if (baselines_.contains(volume.id)) return std::nullopt;
        const auto free = free_space(file);
        if (!free) return free.error();
        baselines_[volume.id] = {&file, *free};
        return std::nullopt;
    }

    std::uint64_t freed_bytes(ReadContext& context) {
        std::uint64_t freed = 0;
        for (const auto& [volume, baseline] : baselines_) {
            if (const auto free = free_space(*baseline.file)) {
                freed += *free - std::min(*free, baseline.free_bytes);
            } else {
                context.notify()(Severity::error,
                                 baseline.file->path() +
                                     ": cannot measure the freed space: " + free.error().message);
            }
        }
        return freed;
    }

private:
    struct Baseline {
        const File* file;
        std::uint64_t free_bytes;
    };

    Result<std::uint64_t> free_space(const File& file) {
        const auto opened = resolver_.open(file.location);
        if (!opened) return opened.error();
        if (opened->status.id.device != file.status.id.device) return changed_since_read(file);
        return settled_free_space(opened->fd.get());
    }

    Resolver resolver_;
    std::map<std::uint64_t, Baseline> baselines_;
};

/// Keeps the last file open, since consecutive steps mostly use the same one.
class CachedFd {
public:
    Result<int> open(Resolver& resolver, const File& file) {
        if (file_ == &file) return fd_.get();
        *this = {};
        auto opened = resolver.open(file.location);
        if (!opened) return opened.error();
        if (!is_unwritten(opened->status, file)) return changed_since_read(file);
        file_ = &file;
        fd_ = std::move(opened->fd);
        return fd_.get();
    }

private:
    const File* file_ = nullptr;
    Fd fd_;
};

class Applier {
public:
    Applier(Plan& plan, Inventory& inventory)
        : plan_(plan), inventory_(inventory), files_(inventory.files()) {}

    std::uint64_t run() {
        plan_.steps.drain([&](std::span<const DuplicateRun> steps) {
            for (const DuplicateRun& step : steps) apply(step);
        });
        return meter_.freed_bytes(inventory_.context());
    }

private:
    Action& action_of(const DuplicateRun& step) {
        const std::pair wanted{file_at(files_, step.target), file_at(files_, step.source)};
        return *std::partition_point(plan_.actions.begin(), plan_.actions.end(),
                                     [&](const Action& action) {
                                         return std::pair{action.target, action.source} < wanted;
                                     });
    }

    void apply(const DuplicateRun& step) {
        Action& action = action_of(step);
        if (action.status == Action::Status::failed) return;
        const File& target = files_[action.target];
        const File& source = files_[action.source];
        const auto volume = inventory_.volume_of(resolver_, source);
        if (!volume) return fail(action, volume.error());
        if (unsupported_volumes_.contains(volume->id)) return fail_unsupported(action, *volume);
        if (const auto error = meter_.record_baseline(*volume, source)) return fail(action, *error);

        const bool is_reflink = plan_.method == Method::reflink;
        const auto error = is_reflink ? reflink(target, source, step) : hard_link(target, source);
        if (!error) {
            action.status = Action::Status::done;
        } else if (is_reflink && error->code == EOPNOTSUPP) {
            fail_unsupported(action, *volume);
        } else {
            fail(action, *error);
        }
    }

    std::optional<Error> reflink(const File& target, const File& source, const DuplicateRun& step) {
        const auto source_fd = source_fd_.open(resolver_, source);
        if (!source_fd) return source_fd.error();
        const auto target_fd = target_fd_.open(resolver_, target);
        if (!target_fd) return target_fd.error();
        const std::uint64_t offset = step.target - target.position;
        auto error = share_range(*source_fd, step.source - source.position, *target_fd,
                                 {offset, offset + step.length});
        if (!error) inventory_.context().count_read(2 * step.length);  // the kernel compared both
        return error;
    }

    std::optional<Error> hard_link(const File& target, const File& source) {
        auto error = replace_with_link(inventory_.context(), source, target, target.location);
        for (const Location& name : target.other_names) {
            if (!error) error = replace_with_link(inventory_.context(), source, target, name);
        }
        return error;
    }

    void fail(Action& action, const Error& error) {
        inventory_.context().notify()(Severity::error,
                                      mark_failed(action, error, plan_.method, files_));
    }

    /// Some file systems, such as XFS made without reflinks, show this only on the first attempt.
    void fail_unsupported(Action& action, const Volume& volume) {
        const std::string message = mark_reflink_unsupported(action, files_);
        if (unsupported_volumes_.insert(volume.id).second)
            inventory_.context().notify()(Severity::error, message);
    }

    Plan& plan_;
    Inventory& inventory_;
    std::span<const File> files_;
    Resolver resolver_;
    CachedFd source_fd_;
    CachedFd target_fd_;
    FreeSpaceMeter meter_;
    std::set<std::uint64_t> unsupported_volumes_;
};

}  // namespace

std::uint64_t apply_plan(Plan& plan, Inventory& inventory) {
    return Applier(plan, inventory).run();
}

}  // namespace fhash::dedup
