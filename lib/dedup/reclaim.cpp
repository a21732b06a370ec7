#include "dedup/reclaim.hpp"

#include "dedup/hard_link.hpp"

namespace fhash::dedup {

void Reclaimer::reclaim(const Group& group) {
    if (options_.method == Method::reflink) {
        share_copies(group);
    } else {
        link_copies(group);
    }
}

void Reclaimer::share_copies(const Group& group) {
    std::map<std::uint64_t, std::vector<Copy>> by_volume;
    for (const Copy& copy : group.copies) {
        const auto volume = inventory_.volume_of(resolver_, files_[copy.file]);
        if (!volume) inventory_.fail(files_[copy.file], volume.error());
        if (volume) by_volume[volume->id].push_back(copy);
    }
    const std::size_t first = group.copies.front().file;
    for (const auto& [volume, copies] : by_volume) {
        const Copy& kept = copy_to_keep(copies);
        if (copies.front().file != first) {
            if (Action* action = plan(kept.file, first, group.size))
                skip(*action, "on another file system");
        }
        for (const Copy& copy : copies) {
            if (&copy != &kept && is_stored_apart(copy.footprint, kept.footprint.place))
                share({files_[copy.file].position, files_[kept.file].position, group.size});
        }
    }
}

void Reclaimer::share(const DuplicateRun& run) {
    if (run.length < options_.min_run) return;
    Action* const action =
        plan(inventory_.index_at(run.target), inventory_.index_at(run.source), run.length);
    if (action == nullptr) return;
    const File& target = files_[action->target];
    const File& source = files_[action->source];
    const auto volume = inventory_.volume_of(resolver_, target);
    if (!volume) return fail(*action, volume.error());
    const auto source_volume = inventory_.volume_of(resolver_, source);
    if (!source_volume) return fail(*action, source_volume.error());
    if (volume->id != source_volume->id) return skip(*action, "on another file system");
    if (!volume->may_share || unable_volumes_.contains(volume->id)) return refuse(*action, *volume);

    carry_out(*action, [&]() -> std::optional<Error> {
        if (auto error = hold(source_, source)) return error;
        if (auto error = hold(target_, target)) return error;
        const std::uint64_t offset = run.target - target.position;
        auto error = share_range(source_.fd.get(), run.source - source.position, target_.fd.get(),
                                 {offset, offset + run.length});
        if (error && error->code == EOPNOTSUPP) refuse(*action, *volume);
        if (!error) inventory_.context().count_read(2 * run.length);  // the kernel has read both
        return error;
    });
}

void Reclaimer::link_copies(const Group& group) {
    std::map<Attributes, std::size_t> kept;
    // What to hold a file against, to say why it stays: the first kept on its device, or of all.
    std::map<std::uint64_t, decltype(kept)::iterator> first_on_device;
    auto first_of_all = kept.end();
    for (const Copy& copy : group.copies) {
        File& file = files_[copy.file];
        const auto opened = open_unchanged(resolver_, file);
        const auto attributes = opened ? Attributes::of(*opened) : opened.error();
        if (!attributes) {
            inventory_.fail(file, attributes.error());
            continue;
        }
        const auto [alike, is_first] = kept.try_emplace(*attributes, copy.file);
        if (!is_first) {
            link(copy.file, alike->second);
            continue;
        }
        if (first_of_all == kept.end()) first_of_all = alike;
        auto other = first_on_device.try_emplace(attributes->device, alike).first->second;
        if (other == alike) other = first_of_all;
        if (other == alike) continue;
        if (Action* action = plan(copy.file, other->second, group.size))
            skip(*action, attributes->difference_from(other->first));
    }
}

void Reclaimer::link(std::size_t target, std::size_t source) {
    const File& file = files_[target];
    Action* const action = plan(target, source, file.status.size);
    if (action == nullptr) return;
    const auto names = count_names(file);
    if (!names) return fail(*action, names.error());
    if (file.status.links > *names) return skip(*action, "has hard links outside the scan");
    carry_out(*action, [&] {
        auto error = replace_with_link(inventory_.context(), files_[source], file, file.location);
        for (const Location& name : file.other_names) {
            if (!error) error = replace_with_link(inventory_.context(), files_[source], file, name);
        }
        return error;
    });
}

Action* Reclaimer::plan(std::size_t target, std::size_t source, std::uint64_t bytes) {
    Action& action = actions_.try_emplace({target, source}, Action{target, source}).first->second;
    action.bytes += bytes;
    ++action.runs;
    if (files_[target].is_device() || files_[source].is_device())
        skip(action, "block devices are never changed");
    return action.reason.empty() ? &action : nullptr;
}

void Reclaimer::carry_out(Action& action, const std::function<std::optional<Error>()>& change) {
    if (options_.dry_run) return;
    std::optional<Error> error = record_baseline(files_[action.source]);
    if (!error) error = change();
    if (error) return fail(action, *error);
    action.status = Action::Status::done;
}

void Reclaimer::skip(Action& action, std::string reason) {
    action.status = Action::Status::skipped;
    action.reason = std::move(reason);
}

void Reclaimer::fail(Action& action, const Error& error) {
    if (std::exchange(action.status, Action::Status::failed) == Action::Status::failed) return;
    action.reason = error.message;
    const char* const verb =
        options_.method == Method::reflink ? ": cannot share with " : ": cannot link to ";
    inventory_.context().notify()(
        Severity::error,
        files_[action.target].path() + verb + files_[action.source].path() + ": " + error.message);
}

/// One message stands for all the files on a file system.
void Reclaimer::refuse(Action& action, const Volume& volume) {
    action.status = Action::Status::failed;
    action.reason = "this file system cannot share extents";
    if (!unable_volumes_.insert(volume.id).second) return;
    inventory_.context().notify()(Severity::error, files_[action.target].path() + ": " +
                                                       action.reason +
                                                       "; reflinks need one such as XFS or btrfs");
}

std::optional<Error> Reclaimer::hold(Held& held, const File& file) {
    if (held.file == &file) return std::nullopt;
    held = {};
    auto opened = resolver_.open(file.location);
    if (!opened) return opened.error();
    if (!is_unwritten(opened->status, file)) return changed_since_read(file);
    held = {&file, std::move(opened->fd)};
    return std::nullopt;
}

Result<std::uint64_t> Reclaimer::free_space(const File& file) {
    const auto opened = resolver_.open(file.location);
    if (!opened) return opened.error();
    if (opened->status.id.device != file.status.id.device) return changed_since_read(file);
    return settled_free_space(opened->fd.get());
}

std::optional<Error> Reclaimer::record_baseline(const File& file) {
    const auto volume = inventory_.volume_of(resolver_, file);
    if (!volume) return volume.error();
    if (baselines_.contains(volume->id)) return std::nullopt;
    const auto free = free_space(file);
    if (!free) return free.error();
    baselines_[volume->id] = {&file, *free};
    return std::nullopt;
}

Applied Reclaimer::finish() {
    Applied applied{options_};
    for (auto& [files, action] : actions_) applied.actions.push_back(std::move(action));
    if (options_.dry_run) return applied;

    std::uint64_t freed = 0;
    for (const auto& [volume, baseline] : baselines_) {
        if (const auto free = free_space(*baseline.file)) {
            freed += *free - std::min(*free, baseline.free_before);
        } else {
            inventory_.context().notify()(
                Severity::error, baseline.file->path() +
                                     ": cannot measure the freed space: " + free.error().message);
        }
    }
    applied.freed_bytes = freed;
    return applied;
}

}  // namespace fhash::dedup
