// update -a: a record gains a digest only from a read that has also given its recorded one.
#pragma once

#include "compare/tally.hpp"
#include "record/next_manifest.hpp"

namespace fhash {

/// A record that is to stay gets the digests of its file, if that has the recorded content.
void add_new_digests(Decision& decision);

/// Throws if a record would lack one of the algorithms, and tells `tally` which.
void expect_new_digests(const NextManifest& next, const AlgorithmList& algorithms, Tally& tally);

}  // namespace fhash
