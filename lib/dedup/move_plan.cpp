#include "dedup/move_plan.hpp"

#include <unordered_set>

#include "dedup/facts.hpp"
#include "dedup/keeper.hpp"
#include "dedup/quick_hash.hpp"
#include "dedup/real_paths.hpp"
#include "fs/guarded_file.hpp"

namespace fhash::dedup {
namespace {

/// The disk is asked in the order of the walk, so that each folder is examined once in each pass.
class MovePlanner {
public:
    explicit MovePlanner(Inventory& inventory)
        : inventory_(inventory), files_(inventory.files()), standings_(files_.size()) {}

    void add(const Groups& groups) {
        groups.for_each([&](const Group& group) {
            for (const Copy& copy : group.copies) standings_[copy.file].is_duplicate = true;
        });
        for (std::size_t file = 0; file < files_.size(); ++file) {
            if (standings_[file].is_duplicate) examine(files_[file]);
        }
        groups.for_each([&](const Group& group) { choose(group); });
        std::sort(copies_.begin(), copies_.end(),
                  [](const Surplus& a, const Surplus& b) { return a.file < b.file; });
    }

    void add(std::span<const SavedMove> moves) {
        is_saved_ = true;
        for (const SavedMove& move : moves) {
            examine(files_[move.file]);
            copies_.push_back({move.file, move.keeper, 0});
        }
    }

    std::uint64_t plan(const std::string& destination, Planner& planner) {
        keep_companions_together();
        // Sidecars go last, so that each can be left if its main file could not be moved.
        std::stable_sort(copies_.begin(), copies_.end(), [&](const Surplus& a, const Surplus& b) {
            return standings_[a.file].turn < standings_[b.file].turn;
        });

        std::uint64_t left_bytes = 0;
        for (const Surplus& copy : copies_) {
            const auto obstacle = obstacle_to(copy, destination);
            if (is_saved_ && !obstacle) planned_.insert(files_[copy.file].status.id);
            planner.add_move(copy.file, copy.keeper, obstacle);
            left_bytes += obstacle ? copy.own_bytes : 0;
        }
        return left_bytes;
    }

private:
    struct Standing {
        Place place = Place::ordinary;
        bool is_duplicate : 1 = false;
        bool needs_sidecar : 1 = false;
        /// 1 for a sidecar, 2 for a "._" file, whose main file may be a sidecar.
        std::uint8_t turn : 2 = 0;
    };
    struct Surplus {
        std::size_t file;
        std::size_t keeper;
        std::uint64_t own_bytes;
    };

    /// The real paths of all its names.
    std::vector<std::string> real_names(const File& file) {
        std::vector<std::string> names;
        for (const Location& name : files_.all_names(file))
            names.push_back(real_paths_.of(name).or_fail(name.path));
        return names;
    }

    void examine(const File& file) {
        Standing& standing = standings_[file.index];
        for (const std::string& real : real_names(file)) {
            const Place transient = places_.transient(real);
            if (transient != Place::ordinary) standing.place = transient;
            if (standing.place != Place::ordinary) continue;
            standing.place = places_.whole(real, inventory_.named_folder_of(real));
            standing.needs_sidecar |= !places_.needed_sidecars(real).empty();
            if (!places_.main_files(real).empty())
                standing.turn = base_name(real).starts_with("._") ? 2 : 1;
        }
        if (standing.place == Place::ordinary && file.is_link_target)
            standing.place = Place::link_target;
    }

    bool is_in_memory(const File& file) {
        return inventory_.separate_copies().locate(file.path(), file.status).storage->is_in_memory;
    }

    std::optional<Obstacle> obstacle_to(const Surplus& copy, const std::string& destination) {
        if (const Place place = standings_[copy.file].place; place != Place::ordinary)
            return Obstacle{std::string(describe(place))};
        const File file = files_[copy.file];
        const File keeper = files_[copy.keeper];
        if (auto problem = is_saved_ ? check_keeper(keeper, file, destination) : std::nullopt)
            return Obstacle{std::move(*problem), true};
        return obstacle_to_move(inventory_, resolver_, file, keeper, destination);
    }

    /// Why choose() would not have taken it. Apply finds some of this too, but a dry run should
    /// show it, and the first of two lines that name each other should not need the second to fail.
    std::optional<std::string> check_keeper(const File& keeper, const File& file,
                                            const std::string& destination) {
        const auto real = real_paths_.of(keeper.location);
        if (!real) return real.error().message;
        if (is_within(*real, destination) || planned_.contains(keeper.status.id))
            return keeper.path() + " is itself a copy that is moved";
        const Place place =
            is_in_memory(keeper) && !is_in_memory(file) ? Place::memory : places_.transient(*real);
        if (place == Place::ordinary) return std::nullopt;
        return keeper.path() + " is " + std::string(describe(place));
    }

    void choose(const Group& group) {
        const bool is_any_on_disk = std::ranges::any_of(
            group.copies, [&](const Copy& copy) { return !is_in_memory(files_[copy.file]); });
        std::vector<KeeperCandidate> candidates;
        candidates.reserve(group.copies.size());
        for (const Copy& copy : group.copies) {
            Standing& standing = standings_[copy.file];
            const File file = files_[copy.file];
            if (is_any_on_disk && is_in_memory(file)) standing.place = Place::memory;
            candidates.push_back({file.path(), standing.place, copy.is_protected,
                                  standing.needs_sidecar,
                                  file.is_link_target && is_followed_link(file.location)});
        }
        const std::size_t keeper = group.copies[choose_keeper(candidates)].file;
        for (const Copy& copy : group.copies) {
            if (copy.file != keeper && !copy.is_protected)
                copies_.push_back({copy.file, keeper, copy.footprint.own});
        }
    }

    /// A sidecar goes only with its main files, and those only with the sidecars that they need.
    void keep_companions_together() {
        std::unordered_set<std::uint64_t> going;
        const auto key_of = [](const std::string& real) { return quick_hash(bytes_of(real), 0); };
        for (const Surplus& copy : copies_) {
            if (standings_[copy.file].place != Place::ordinary) continue;
            for (const std::string& real : real_names(files_[copy.file]))
                going.insert(key_of(real));
        }
        const auto all_go = [&](const std::string& real, const std::vector<std::string>& names) {
            return std::ranges::all_of(names, [&](const std::string& name) {
                return going.contains(key_of(join_path(parent_path(real), name)));
            });
        };
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            for (const Surplus& copy : copies_) {
                Standing& standing = standings_[copy.file];
                if (standing.place != Place::ordinary ||
                    (standing.turn == 0 && !standing.needs_sidecar))
                    continue;
                const std::vector<std::string> names = real_names(files_[copy.file]);
                for (const std::string& real : names) {
                    if (!all_go(real, places_.main_files(real))) standing.place = Place::sidecar;
                    if (!all_go(real, places_.needed_sidecars(real)))
                        standing.place = Place::needs_sidecar;
                }
                if (standing.place == Place::ordinary) continue;
                for (const std::string& real : names) going.erase(key_of(real));
                has_changed = true;
            }
        }
    }

    Inventory& inventory_;
    const FileList& files_;
    std::vector<Standing> standings_;  // by file
    std::vector<Surplus> copies_;
    bool is_saved_ = false;
    std::set<FileId> planned_;  // of a saved plan
    Places places_;
    RealPaths real_paths_;
    Resolver resolver_;
};

}  // namespace

std::uint64_t plan_moves(Inventory& inventory, const Groups& groups, const std::string& destination,
                         Planner& planner) {
    MovePlanner moves(inventory);
    moves.add(groups);
    return moves.plan(destination, planner);
}

void plan_saved_moves(Inventory& inventory, std::span<const SavedMove> moves,
                      const std::string& destination, Planner& planner) {
    MovePlanner saved(inventory);
    saved.add(moves);
    saved.plan(destination, planner);
}

}  // namespace fhash::dedup
