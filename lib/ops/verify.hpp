#pragma once

#include "compare/moves.hpp"
#include "compare/tally.hpp"
#include "ops/merge.hpp"
#include "pipeline/read_context.hpp"

namespace fhash {

/// A manifest, ready to be held against its tree.
struct ManifestCheck {
    Input& input;
    ManifestReader& manifest;
    std::string root;
    OwnFiles own_files;
    Shard shard;
};

/// Reads every file that the manifest lists, and gives each entry and each new path its verdict.
void verify_manifest(ReadContext& context, const ManifestCheck& check, Tally& tally);

/// Turns pairings into verdicts: at once where both sides are there, else in finish().
class Judge {
public:
    explicit Judge(Tally& tally) : tally_(tally) {}

    /// Takes the pipeline's result too. Returns whether all is well with the path.
    bool add(Pairing& pairing);
    void finish();

    Unmatched unmatched;

private:
    Tally& tally_;
};

}  // namespace fhash
