#include "ops/manifest_check.hpp"

namespace fhash {

bool ManifestCheck::compare(Comparison& comparison, ManifestReader& manifest, Executor& executor,
                            const Notify& notify) const {
    Selection selected = selection;
    if (!header.scope.shard.is_whole()) selected.shards.push_back(header.scope.shard);
    manifest.select(selected);
    selected.unreadable_folders = true;
    TreeSource tree(executor,
                    {.root = root,
                     .scope = header.scope,
                     .own_files = own_files,
                     .selection = std::move(selected)},
                    notify);
    return comparison.compare(manifest, tree);
}

}  // namespace fhash
