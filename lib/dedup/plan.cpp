#include "dedup/plan.hpp"

namespace fhash::dedup {
namespace {

constexpr std::array<std::string_view, 3> method_names{"reflink", "hardlink", "move"};

void skip(Action& action, std::string reason) {
    action.status = Action::Status::skipped;
    action.reason = std::move(reason);
}

}  // namespace

std::string_view name_of(Method method) { return method_names[static_cast<std::size_t>(method)]; }

std::string_view name_of(Action::Status status) {
    constexpr std::array names{"planned", "done", "skipped", "failed"};
    return names[static_cast<std::size_t>(status)];
}

std::optional<Method> method_named(std::string_view name) {
    const auto* const found = std::find(method_names.begin(), method_names.end(), name);
    if (found == method_names.end()) return std::nullopt;
    return static_cast<Method>(found - method_names.begin());
}

void Planner::add_reflinks(const Group& group, const VolumeMap& volumes) {
    using Kind = std::pair<std::uint64_t, bool>;  // its volume, and Copy::is_nocow
    std::map<Kind, std::vector<Copy>> by_kind;
    std::optional<std::pair<std::size_t, Kind>> first;
    for (const Copy& copy : group.copies) {
        const File file = files_[copy.file];
        if (const Result<Volume>& volume = volumes.at(file.status.id.device)) {
            const Kind kind{volume->id, copy.is_nocow};
            by_kind[kind].push_back(copy);
            if (!first) first = {copy.file, kind};
        } else {
            errors_.push_back(file.path() + ": " + volume.error().message);
        }
    }
    if (!first) return;
    for (const auto& [kind, copies] : by_kind) {
        const Copy& kept = copy_to_keep(copies);
        if (kind != first->second && !kept.is_protected) {
            if (Action* action = add_to_action(kept.file, first->first, group.size)) {
                skip(*action, kind.first != first->second.first
                                  ? "on another file system"
                                  : "only one of them has the attribute C (no copy on write)");
            }
        }
        for (const Copy& copy : copies) {
            if (&copy == &kept || copy.is_protected ||
                !is_stored_apart(copy.footprint, kept.footprint.place))
                continue;
            add_reflink({files_.position(copy.file), files_.position(kept.file), group.size},
                        volumes);
        }
    }
}

void Planner::add_reflink(const DuplicateRun& run, const VolumeMap& volumes) {
    if (run.length < options_.min_run) return;
    Action* const action =
        add_to_action(files_.file_at(run.target), files_.file_at(run.source), run.length);
    if (action == nullptr) return;
    const Result<Volume>& target = volumes.at(files_[action->target].status.id.device);
    const Result<Volume>& source = volumes.at(files_[action->source].status.id.device);
    if (!target) return fail(*action, target.error());
    if (!source) return fail(*action, source.error());
    if (target->id != source->id) return skip(*action, "on another file system");
    if (!target->may_share) return fail_unsupported(*action, *target);
    steps_.add(run);
}

std::set<std::size_t> Planner::add_hard_links(std::span<const LinkFacts> copies) {
    std::vector<const LinkFacts*> order;
    order.reserve(copies.size());
    for (const LinkFacts& copy : copies) order.push_back(&copy);
    std::stable_partition(order.begin(), order.end(),
                          [&](const LinkFacts* copy) { return files_.is_protected(copy->file); });
    std::set<std::size_t> linked;
    std::map<Attributes, const LinkFacts*> kept;
    std::map<std::uint64_t, const LinkFacts*> first_on_device;
    for (const LinkFacts* const copy : order) {
        const auto [match, is_new] = kept.try_emplace(copy->attributes, copy);
        const bool is_protected = files_.is_protected(copy->file);
        if (!is_new) {
            if (!is_protected && add_hard_link(*copy, *match->second)) linked.insert(copy->file);
            continue;
        }
        // This copy is kept too. Report how it differs from the first copy on its device, or, if it
        // is that one, from the first of the group.
        const LinkFacts* other =
            first_on_device.try_emplace(copy->attributes.device, copy).first->second;
        if (other == copy) other = order.front();
        if (other == copy || is_protected) continue;
        if (Action* action = add_to_action(copy->file, other->file, files_.size_of(copy->file)))
            skip(*action, copy->attributes.difference_from(other->attributes));
    }
    return linked;
}

bool Planner::add_hard_link(const LinkFacts& target, const LinkFacts& source) {
    const File file = files_[target.file];
    Action* const action = add_to_action(target.file, source.file, file.status.size);
    if (action == nullptr) return false;
    if (!target.names) {
        fail(*action, target.names.error());
    } else if (file.status.links > *target.names) {
        skip(*action, "has hard links outside the scan");
    } else if (target.on_overlay || source.on_overlay) {
        // There a lease misses some writers. And link(2) and rename(2) copy up a lower file, whose
        // own blocks are never freed. The mount does not show which files are affected.
        skip(*action, "on overlayfs, where linking can lose writes or use more space");
    } else {
        steps_.add({file.position, files_.position(source.file), file.status.size});
    }
    return action->status == Action::Status::planned;
}

void Planner::add_move(std::size_t target, std::size_t source,
                       const std::optional<Obstacle>& obstacle) {
    Action* const action = add_to_action(target, source, files_.size_of(target));
    if (action == nullptr) return;
    if (obstacle && obstacle->is_failure) return fail(*action, {0, obstacle->reason});
    if (obstacle) return skip(*action, obstacle->reason);
    steps_.add({files_.position(target), files_.position(source), files_.size_of(target)});
}

Action* Planner::add_to_action(std::size_t target, std::size_t source, std::uint64_t bytes) {
    if (!actions_.empty() && actions_.back().target != target) open_actions_.clear();
    Action*& open = open_actions_[source];
    if (open == nullptr) open = &actions_.emplace_back(Action{target, source});
    Action& action = *open;
    action.bytes += bytes;
    ++action.runs;
    if (files_.is_device(target) || files_.is_device(source))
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
    const auto pair_of = [](const Action& action) {
        return std::pair(action.target, action.source);
    };
    std::sort(actions_.begin(), actions_.end(),
              [&](const Action& a, const Action& b) { return pair_of(a) < pair_of(b); });
    // Only in an edited plan do the runs of one pair come apart.
    for (std::size_t i = actions_.size(); i-- > 1;) {
        if (pair_of(actions_[i - 1]) != pair_of(actions_[i])) continue;
        actions_[i - 1].bytes += actions_[i].bytes;
        actions_[i - 1].runs += std::exchange(actions_[i].runs, 0);
    }
    std::erase_if(actions_, [](const Action& action) { return action.runs == 0; });
    return {std::move(options_), std::move(actions_), std::move(steps_), std::move(errors_)};
}

std::string mark_failed(Action& action, const Error& error, Method method, const FileList& files) {
    action.status = Action::Status::failed;
    action.reason = error.message;
    const char* const verb = method == Method::reflink    ? ": cannot share with "
                             : method == Method::hardlink ? ": cannot link to "
                                                          : ": cannot move this copy of ";
    return files.path(action.target) + verb + files.path(action.source) + ": " + action.reason;
}

std::string mark_reflink_unsupported(Action& action, const FileList& files) {
    action.status = Action::Status::failed;
    action.reason = "this file system cannot share extents";
    return files.path(action.target) + ": " + action.reason +
           "; reflinks need one such as XFS or btrfs";
}

}  // namespace fhash::dedup
