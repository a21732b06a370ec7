#include "missing/missing_operand.hpp"

#include "base/path.hpp"
#include "base/text.hpp"
#include "container/member_source.hpp"
#include "lists/etag.hpp"
#include "source/container_operand.hpp"
#include "source/list_operand.hpp"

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
    throw Failure("cannot look for " + source->describe() + " in " + reference->describe() +
                  (shared.empty()
                       ? ""
                       : ": different files may share a " + shared.names() + " digest by chance"));
}

/// The algorithm of each, if one is a bucket's listing and the other's digests may be its ETags.
std::optional<std::pair<const Algorithm*, const Algorithm*>> etag_pairing(
    const MissingOperand& source, const MissingOperand& reference) {
    const AlgorithmList ours = source->algorithms().value_or(AlgorithmList());
    const AlgorithmList theirs = reference->algorithms().value_or(AlgorithmList());
    if (ours.empty() || theirs.empty()) return std::nullopt;
    if (const Algorithm* other = counterpart_of(ours[0], theirs)) return {{&ours[0], other}};
    if (const Algorithm* other = counterpart_of(theirs[0], ours)) return {{other, &theirs[0]}};
    return std::nullopt;
}

/// Without those for what is no content: an MHL's defaults, and the manifest that copy adds.
std::vector<std::string> without_bookkeeping(std::vector<std::string> patterns) {
    std::erase_if(patterns, [](const std::string& pattern) {
        const std::string_view name = base_name(pattern);
        return name == ".DS_Store" || name == "ascmhl" || pattern == "ascmhl/" ||
               std::ranges::count(names_reserved_by("manifest.json"), name) > 0;
    });
    return patterns;
}

}  // namespace

std::unique_ptr<EntrySource> MissingOperand::entries(const WalkOptions& walk) const {
    ContainerOperand* const container = operand->container();
    if (container == nullptr || !is_source) return operand->entries(walk);
    return std::make_unique<MemberSource>(
        container->file().members(compared_by),
        MemberSource::Options{.scope = {.paths = {"."}, .walk = walk},
                              .algorithms = compared_by,
                              .gives_replaced = true});
}

bool MissingOperand::is_partial(const WalkOptions& asked) const {
    if (const ListOperand* const list = operand->list();
        list != nullptr && list->catalog() != nullptr) {
        const auto ignored = without_bookkeeping(list->catalog()->ignored);
        return !ignored.empty() && ignored != without_bookkeeping(asked.excludes);
    }
    if (operand->baseline() == nullptr) return false;
    Scope scope = operand->baseline()->header().scope;
    if (scope.walk.excludes == asked.excludes) scope.walk.excludes.clear();
    return scope.may_leave_out_names() || (scope.walk.one_file_system && !asked.one_file_system);
}

MissingOperand::Found MissingOperand::find(const Entry& entry) {
    std::string place = operand->place_of(entry.path);
    const Baseline* const baseline = operand->baseline();
    if (baseline != nullptr && operand->root().empty()) return {place, Error::system(ENOENT)};
    const bool follows = baseline != nullptr && (baseline->header().scope.walk.follow_links ||
                                                 !baseline->header().scope.followed.empty());
    auto status = resolver.status({place, follows ? place.size() : place.rfind('/') + 1});
    if (!status) return {normal_path(place), std::move(status)};
    auto real = real_path(place);
    return {real ? std::move(*real) : std::move(place), std::move(status)};
}

std::string MissingOperand::shown(const Entry& entry) const {
    return join_path(operand->algorithms() ? operand->root() : operand->name(), entry.path);
}

void choose_algorithms(std::deque<MissingOperand>& sources, std::deque<MissingOperand>& references,
                       const Algorithm* for_folders, const Notify& notify) {
    AlgorithmList used;
    for (MissingOperand& source : sources) {
        for (MissingOperand& reference : references) {
            const auto ours = source->algorithms();
            const auto theirs = reference->algorithms();
            const AlgorithmList any = for_folders != nullptr ? *for_folders : sha256();
            const AlgorithmList shared =
                ours && theirs ? ours->shared_with(*theirs) : ours.value_or(theirs.value_or(any));
            const auto by_etag = shared.empty() ? etag_pairing(source, reference) : std::nullopt;
            const Algorithm& algorithm =
                by_etag ? *by_etag->first : algorithm_for_pair(source, reference, shared);
            source.compared_by.add(algorithm);
            reference.compared_by.add(by_etag ? *by_etag->second : algorithm);
            if (algorithm.broken && !used.contains(algorithm)) {
                notify(Severity::warning,
                       "comparing by " + std::string(algorithm.name) +
                           ": files that were made to share a digest will be taken for equal");
            }
            used.add(algorithm);
        }
    }
}

}  // namespace fhash
