#include "missing/missing_operand.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"
#include "fs/listing.hpp"

namespace fhash {
namespace {

/// A match by name asks whether one file has changed. This asks whether any of a million is equal
/// to any of another million, and among so many pairs a short digest matches by chance.
constexpr std::size_t shortest_digest_for_search = 16;

const Algorithm& algorithm_for_pair(const MissingOperand& source, const MissingOperand& reference,
                                    const AlgorithmList& shared) {
    AlgorithmList long_enough;
    for (std::size_t i = 0; i < shared.size(); ++i) {
        if (shared[i].digest_size >= shortest_digest_for_search) long_enough.add(shared[i]);
    }
    if (!long_enough.empty()) return long_enough.best();
    throw Failure("cannot look for " + source.described() + " in " + reference.described() +
                  (shared.empty()
                       ? ""
                       : ": different files may share a " + shared.names() + " digest by chance"));
}

}  // namespace

MissingOperand::MissingOperand(Executor& executor, const std::string& path,
                               const Algorithm* algorithm)
    : DiffOperand(executor, path, Side::alone, algorithm, {}) {
    if (!is_list()) return;
    // A list does not say where its paths start. As for verify, it is one of two folders.
    if (const std::string list = location(); !list.empty())
        starts_.emplace_back(std::string(parent_path(list)));
    starts_.emplace_back(real_path(".").or_fail("the current folder"));
}

std::string MissingOperand::place_of(const Entry& entry) {
    if (!is_list()) return root().empty() ? "" : join_path(root(), entry.path);
    std::string place;
    for (FolderOfNames& start : starts_) {
        place = start.place_of(normal_listed_path(entry.path));
        if (status_of(place)) break;
    }
    return place;
}

std::vector<std::string> MissingOperand::unanchored_names(const Entry& entry,
                                                          bool may_be_remounted) const {
    if (const Header* const manifest = header()) {
        if (!manifest->root.starts_with('/')) return {entry.path};
        if (may_be_remounted) return {join_path(base_name(manifest->root), entry.path)};
        return {};
    }
    const std::string path = normal_listed_path(entry.path);
    if (!path.starts_with('/')) return {path};
    // A list does not say where its root ends. As of a manifest, one folder at least has stayed.
    std::vector<std::string> tails;
    for (std::size_t at = 0; may_be_remounted && at != path.rfind('/'); at = path.find('/', at + 1))
        tails.push_back(path.substr(at + 1));
    return tails;
}

bool MissingOperand::has_occupied_folder() const {
    if (header() == nullptr || !header()->root.starts_with('/')) return false;
    const std::vector<std::string>& paths = header()->scope.paths;
    return std::any_of(paths.begin(), paths.end(), [&](const std::string& path) {
        const auto folder = Fd::open(join_path(root(), path), O_RDONLY | O_DIRECTORY);
        const auto names = folder ? Listing::read(folder->get()) : folder.error();
        return names && names->size() > 0;
    });
}

bool MissingOperand::follows_links() const {
    return header() != nullptr &&
           (header()->scope.walk.follow_links || !header()->scope.followed.empty());
}

std::string MissingOperand::shown(const Entry& entry) const {
    return join_path(is_on_disk() ? name() : root(), entry.path);
}

void choose_algorithms(std::deque<MissingOperand>& sources, std::deque<MissingOperand>& references,
                       const Algorithm* for_folders, const Notify& notify) {
    AlgorithmList used;
    for (MissingOperand& source : sources) {
        for (MissingOperand& reference : references) {
            const auto ours = source.algorithms();
            const auto theirs = reference.algorithms();
            const AlgorithmList any = for_folders != nullptr ? *for_folders : sha256();
            const Algorithm& algorithm = algorithm_for_pair(
                source, reference,
                ours && theirs ? ours->shared_with(*theirs) : ours.value_or(theirs.value_or(any)));
            source.compared_by.add(algorithm);
            reference.compared_by.add(algorithm);
            if (algorithm.broken && !used.contains(algorithm)) {
                notify(Severity::warning,
                       "comparing by " + std::string(algorithm.name) +
                           ": files that were made to share a digest will pass for each other");
            }
            used.add(algorithm);
        }
    }
}

}  // namespace fhash
