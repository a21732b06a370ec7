#include "dedup/plan.hpp"

namespace fhash::dedup {
namespace {

void skip(Action& action, std::string reason) {
    action.status = Action::Status::skipped;
    action.reason = std::move(reason);
}

}  // namespace

void Planner::add_reflinks(const Group& group, const VolumeMap& volumes) {
    std::map<std::uint64_t, std::vector<Copy>> by_volume;
    for (const Copy& copy : group.copies) {
        const File& file = files_[copy.file];
        if (const Result<Volume>& volume = volumes.at(file.status.id.device)) {
            by_volume[volume->id].push_back(copy);
        } else {
            errors_.push_back(file.path() + ": " + volume.error().message);
        }
    }
    const std::size_t first = group.copies.front().file;
    for (const auto& [volume, copies] : by_volume) {
        const Copy& kept = copy_to_keep(copies);
        if (copies.front().file != first) {
            if (Action* action = add_to_action(kept.file, first, group.size))
                skip(*action, "on another file system");
        }
        for (const Copy& copy : copies) {
            if (&copy == &kept || !is_stored_apart(copy.footprint, kept.footprint.place)) continue;
            add_reflink({files_[copy.file].position, files_[kept.file].position, group.size},
                        volumes);
        }
    }
}

void Planner::add_reflink(const DuplicateRun& run, const VolumeMap& volumes) {
    if (run.length < options_.min_run) return;
    Action* const action =
        add_to_action(file_at(files_, run.target), file_at(files_, run.source), run.length);
    if (action == nullptr) return;
    const Result<Volume>& target = volumes.at(files_[action->target].status.id.device);
    const Result<Volume>& source = volumes.at(files_[action->source].status.id.device);
    if (!target) return fail(*action, target.error());
    if (!source) return fail(*action, source.error());
    if (target->id != source->id) return skip(*action, "on another file system");
    if (!target->may_share) return fail_unsupported(*action, *target);
    steps_.add(run);
}

void Planner::add_hard_links(std::span<const LinkFacts> copies) {
    std::map<Attributes, const LinkFacts*> kept;
    std::map<std::uint64_t, const LinkFacts*> first_on_device;
    for (const LinkFacts& copy : copies) {
        const auto [match, is_new] = kept.try_emplace(copy.attributes, &copy);
        if (!is_new) {
            add_hard_link(copy, *match->second);
            continue;
        }
        // This copy is kept too. Report how it differs from the first copy on its device, or, if it
        // is that one, from the first of the group.
        const LinkFacts* other =
            first_on_device.try_emplace(copy.attributes.device, &copy).first->second;
        if (other == &copy) other = &copies.front();
        if (other == &copy) continue;
        if (Action* action = add_to_action(copy.file, other->file, files_[copy.file].status.size))
            skip(*action, copy.attributes.difference_from(other->attributes));
    }
}

void Planner::add_hard_link(const LinkFacts& target, const LinkFacts& source) {
    const File& file = files_[target.file];
    Action* const action = add_to_action(target.file, source.file, file.status.size);
    if (action == nullptr) return;
    if (!target.names) return fail(*action, target.names.error());
    if (file.status.links > *target.names) return skip(*action, "has hard links outside the scan");
    // On overlayfs a shared mapping holds only the underlying file open, so a lease does not detect
    // that writer. And link(2) and rename(2) copy up a lower file, whose own blocks are never
    // freed. The mount does not show which files are affected, so none is linked.
    if (target.on_overlay || source.on_overlay)
        return skip(*action, "on overlayfs, where linking can lose writes or use more space");
    steps_.add({file.position, files_[source.file].position, file.status.size});
}

Action* Planner::add_to_action(std::size_t target, std::size_t source, std::uint64_t bytes) {
    Action& action = actions_.try_emplace({target, source}, Action{target, source}).first->second;
    action.bytes += bytes;
    ++action.runs;
    if (files_[target].is_device() || files_[source].is_device())
        skip(action, "block devices are never changed");
    return action.status == Action::Status::planned ? &action : nullptr;
}

void Planner::fail(Action& action, const Error& error) {
    errors_.push_back(mark_failed(action, error, options_.method, files_));
}

void Planner::fail_unsupported(Action& action, const Volume& volume) {
    std::string message = mark_reflink_unsupported(action, files_);
    // One message for each file system, not for each file.
    if (unsupported_volumes_.insert(volume.id).second) errors_.push_back(std::move(message));
}

Plan Planner::finish() && {
    std::vector<Action> actions;
    actions.reserve(actions_.size());
    for (auto& [pair, action] : actions_) actions.push_back(std::move(action));
    return {options_.method, std::move(actions), std::move(steps_), std::move(errors_)};
}

std::string mark_failed(Action& action, const Error& error, Method method,
                        std::span<const File> files) {
    action.status = Action::Status::failed;
    action.reason = error.message;
    const char* const verb =
        method == Method::reflink ? ": cannot share with " : ": cannot link to ";
    return files[action.target].path() + verb + files[action.source].path() + ": " + action.reason;
}

std::string mark_reflink_unsupported(Action& action, std::span<const File> files) {
    action.status = Action::Status::failed;
    action.reason = "this file system cannot share extents";
    return files[action.target].path() + ": " + action.reason +
           "; reflinks need one such as XFS or btrfs";
}

}  // namespace fhash::dedup
