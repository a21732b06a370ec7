#include "walk/walker.hpp"

#include <algorithm>
#include <climits>

#include "entry/source.hpp"
#include "fs/identity.hpp"

namespace fhash {

Walker::Walker(Executor& executor, std::shared_ptr<const WalkRules> rules, Notify notify)
    : executor_(executor), rules_(std::move(rules)), notify_(std::move(notify)) {
    examine_operands();
}

void Walker::examine_operands() {
    const std::size_t count = rules_->scope.paths.size();
    std::deque<Future<WalkOperands>> parts;
    for (std::size_t begin = 0; begin < count; begin += batch_size) {
        parts.emplace_back(
            executor_, [rules = rules_, begin,
                        end = std::min(begin + batch_size, count)](Workspace& workspace) {
                WalkOperands part;
                for (std::size_t i = begin; i < end; ++i) {
                    if (auto operand =
                            examine_operand(*rules, rules->scope.paths[i], workspace.resolver))
                        part.push_back(std::move(*operand));
                }
                return part;
            });
    }
    WalkOperands all;
    all.reserve(count);
    for (; !parts.empty(); parts.pop_front()) {
        for (WalkOperand& operand : parts.front().get()) all.push_back(std::move(operand));
    }
    if (!rules_->root.empty()) {
        const auto in_order = [](const WalkOperand& a, const WalkOperand& b) {
            return a.order_key() < b.order_key();
        };
        if (!std::is_sorted(all.begin(), all.end(), in_order))
            std::sort(all.begin(), all.end(), in_order);
        const auto same = [](const WalkOperand& a, const WalkOperand& b) {
            return a.location.path == b.location.path;
        };
        all.erase(std::unique(all.begin(), all.end(), same), all.end());
    }
    operands_ = std::make_shared<const WalkOperands>(std::move(all));
}

Future<Folder> Walker::list(Folder folder, bool ahead_of_need) {
    return {executor_, [rules = rules_, operands = operands_, folder = std::move(folder),
                        ahead_of_need](Workspace& workspace) mutable {
                const bool may_nest = !rules->root.empty() && operands->size() > 1;
                list_folder(folder, *rules,
                            may_nest ? std::span(*operands) : std::span<const WalkOperand>(),
                            workspace.resolver, ahead_of_need);
                return std::move(folder);
            }};
}

void Walker::list_ahead(Level& level) {
    const Folder& folder = *level.folder;
    Ahead& ahead = level.ahead;
    const std::size_t most = prefix_.size() < PATH_MAX ? executor_.look_ahead() : 1;
    while (ahead.requested < folder.subfolders.size() && ahead.folders.size() < most) {
        Location location = folder.location_of(prefix_, folder.subfolders[ahead.requested++],
                                               rules_->scope.walk.follow_links);
        ahead.folders.push_back(
            list({.location = std::move(location),
                  .origin = folder.origin,
                  .parent_device = folder.status.value_or(FileStatus()).id.device},
                 !ahead.folders.empty()));
    }
}

/// How many of the level's names come before the next operand.
std::size_t Walker::names_before_operand(const Level& level) const {
    const Folder& folder = *level.folder;
    if (rules_->root.empty() || next_operand_ == operands_->size()) return folder.listing.size();
    const std::string key = (*operands_)[next_operand_].order_key();
    if (!key.starts_with(prefix_)) return key < prefix_ ? 0 : folder.listing.size();
    return folder.listing.count_through(std::string_view(key).substr(prefix_.size()));
}

std::optional<WalkStep> Walker::next(std::size_t& room) {
    const std::size_t weight = 1 + prefix_.size() / kib;
    auto taken = step(std::max<std::size_t>(room / weight, 1));
    if (taken) room -= std::min(room, (taken->end - taken->begin) * weight);
    return taken;
}

std::optional<WalkStep> Walker::step(std::size_t most) {
    for (; !levels_.empty() && levels_.back().next == levels_.back().folder->listing.size();
         levels_.pop_back()) {
        const auto& status = levels_.back().folder->status;
        if (status) ancestors_.erase(std::prev(ancestors_.upper_bound(status->id)));
    }
    prefix_.resize(levels_.empty() ? 0 : levels_.back().prefix_size);
    if (levels_.empty()) {
        if (next_operand_ == operands_->size()) return std::nullopt;
        return next_operands(most);
    }
    Level& level = levels_.back();
    const std::size_t limit = names_before_operand(level);
    if (limit <= level.next) return next_operands(1);

    const std::vector<std::size_t>& subfolders = level.folder->subfolders;
    const std::size_t subfolder = level.subfolders_entered < subfolders.size()
                                      ? subfolders[level.subfolders_entered]
                                      : SIZE_MAX;
    if (subfolder == level.next) {
        list_ahead(level);
        ++level.next;
        ++level.subfolders_entered;
        return enter(level.ahead);
    }
    const std::size_t end = std::min({limit, subfolder, level.next + most});
    return WalkStep{WalkStep::Kind::names, level.folder, std::exchange(level.next, end), end,
                    prefix_};
}

WalkStep Walker::next_operands(std::size_t most) {
    const WalkOperands& operands = *operands_;
    const std::size_t begin = next_operand_;
    if (operands[begin].type != FileType::dir) {
        while (next_operand_ < std::min(begin + most, operands.size()) &&
               operands[next_operand_].type != FileType::dir)
            ++next_operand_;
        return {WalkStep::Kind::operands, nullptr, begin, next_operand_};
    }
    Ahead& ahead = operands_ahead_;
    for (; ahead.requested < operands.size() && ahead.folders.size() < executor_.look_ahead();
         ++ahead.requested) {
        const WalkOperand& operand = operands[ahead.requested];
        if (operand.type == FileType::dir)
            ahead.folders.push_back(list({.location = operand.location}, !ahead.folders.empty()));
    }
    ++next_operand_;
    return enter(ahead);
}

WalkStep Walker::enter(Ahead& ahead) {
    Folder listed = std::move(ahead.folders.front().get());
    ahead.folders.pop_front();
    if (listed.postponed) listed = std::move(list(std::move(listed), false).get());
    auto folder = std::make_shared<Folder>(std::move(listed));
    if (folder->error && folder->location.path == rules_->prefix)
        throw Failure(rules_->prefix, *folder->error);
    if (folder->is_beyond_mount)
        notify_(Severity::note,
                folder->location.path + ": not entered, as it is another file system");
    for (const std::string& path : folder->stale_files) {
        const auto& on_leftover = rules_->own_files.on_leftover;
        on_leftover ? on_leftover(path)
                    : notify_(Severity::warning, path + ": left out as a temporary file of fhash");
    }
    if (folder->status && folder->listing.size() > 0 && !closes_loop(*folder)) {
        prefix_ = folder->prefix;
        Level& level = levels_.emplace_back(Level{folder, prefix_.size()});
        ancestors_.emplace(folder->status->id, &level);
        list_ahead(level);
    }
    std::string().swap(folder->prefix);
    return {
        .kind = WalkStep::Kind::folder, .folder = folder, .path = std::move(folder->location.path)};
}

// The folder then stands in the walk without its content, which has been or will be visited.
bool Walker::closes_loop(const Folder& folder) {
    // Where inode numbers repeat, a folder may even equal its ancestor, as a snapshot does. But
    // that does not go on.
    constexpr int most_equal_ancestors = 3;
    int equal_ancestors = 0;
    const bool follows_links = rules_->scope.walk.follow_links;
    for (auto [same, end] = ancestors_.equal_range(folder.status.value_or(FileStatus()).id);
         same != end; ++same) {
        const Folder& ancestor = *same->second->folder;
        const std::string prefix = prefix_.substr(0, same->second->prefix_size);
        if (folder.has_unique_id ||
            (follows_links && is_same_place(folder.location.path, prefix)) ||
            (folder.listing.has_same_names(ancestor.listing) &&
             ++equal_ancestors == most_equal_ancestors)) {
            notify_(follows_links ? Severity::warning : Severity::error,
                    folder.location.path + ": not entered, as it is a loop back to " + prefix);
            return true;
        }
    }
    return false;
}

}  // namespace fhash
