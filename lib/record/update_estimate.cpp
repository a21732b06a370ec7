#include "baseline/tree_check.hpp"
#include "compare/join.hpp"
#include "compare/stamp_filter.hpp"
#include "manifest/manifest_reader.hpp"
#include "record/update.hpp"
#include "walk/examine.hpp"
#include "walk/named_paths.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

std::uint64_t bytes_to_update(const UpdateRequest& request, const std::function<bool()>& goes_on) {
    if (!request.accept_from.empty() || !request.accept_since.empty() || !request.scope.empty())
        return 0;
    ReadContext context({.jobs = 1}, say_nothing);
    Executor executor(context);
    Baseline baseline(executor, request.manifest);
    const Header& header = baseline.header();
    const TreeCheck check(baseline, request.root);
    const Selection named{.paths = NamedPaths("--accept", request.accept).resolve(check.root)};
    const ParityShare share = request.parity.value_or(header.parity);
    const bool reads_all = request.accepts_packages || (share && share != header.parity) ||
                           header.algorithms.followed_by(request.algorithms) != header.algorithms;
    const auto records = baseline.records();
    const auto stamps = request.trusts_moves ? std::optional<StampFilter>(*records) : std::nullopt;

    TreeSource tree(executor, check.tree({}), say_nothing);
    Join join(*records, tree);
    Resolver resolver;
    std::uint64_t total = 0;
    while (const auto segment = join.next()) {
        for (Pair& pair : segment->take()) {
            if (!goes_on()) return 0;
            if (!pair.after || !pair.after->is_unread()) continue;
            Entry& found = *pair.after;
            examine(found, resolver, false);
            const bool is_known = pair.before
                                      ? baseline.vouches_for(*pair.before, found, header.created)
                                      : named.paths || (stamps && stamps->may_have_one(found));
            if (reads_all || !is_known || (named.paths && named.covers(found.path)))
                total +=
                    found.size.value_or(0) / std::max(found.links, 1U);  // hard links are read once
        }
    }
    return total;
}

}  // namespace fhash
