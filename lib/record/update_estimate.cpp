#include "baseline/manifest_check.hpp"
#include "baseline/unchanged.hpp"
#include "compare/join.hpp"
#include "compare/stamp_filter.hpp"
#include "manifest/manifest_reader.hpp"
#include "record/update.hpp"
#include "walk/named_paths.hpp"

namespace fhash {

std::uint64_t bytes_to_update(const UpdateRequest& request, const std::function<bool()>& goes_on) {
    if (!request.accept_from.empty() || !request.scope.empty()) return 0;
    ReadContext context({.jobs = 1}, say_nothing);
    Executor executor(context);
    Input input(request.manifest);
    ManifestReader manifest(input, &executor);
    ManifestCheck check(input, request.manifest, manifest, request.root);
    leave_out_leftovers(input.location(), check.own_files);
    const Selection selection{.paths = NamedPaths("--accept", request.accept).resolve(check.root)};
    const ParityShare share = request.parity.value_or(check.header.parity);
    const bool reads_all =
        selection.paths || request.accepts_packages || (share && share != check.header.parity);
    const auto stamps = request.trusts_moves ? std::optional<StampFilter>(manifest) : std::nullopt;

    manifest.select(selection);
    TreeSource tree(executor, check.tree(selection), say_nothing);
    Join join(manifest, tree);
    Resolver resolver;
    std::uint64_t total = 0;
    while (const auto segment = join.next()) {
        for (Pair& pair : segment->take()) {
            if (!goes_on()) return 0;
            if (!pair.after || !pair.after->is_unread()) continue;
            Entry& found = *pair.after;
            examine(found, resolver, false);
            const bool is_known =
                pair.before ? !unchanged_content(&*pair.before, found, check.header.created).empty()
                            : stamps && stamps->may_hold(found);
            if (reads_all || !is_known)
                total +=
                    found.size.value_or(0) / std::max(found.links, 1U);  // hard links are read once
        }
    }
    return total;
}

}  // namespace fhash
