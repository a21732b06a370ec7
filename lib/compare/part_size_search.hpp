#pragma once

#include <mutex>
#include <set>

#include "base/notice.hpp"
#include "compare/verdict.hpp"
#include "pipeline/read_request.hpp"

namespace fhash {

/// Makes the request give a digest by `etag` for each part size, and then those by its other
/// algorithms, all from one read.
void try_part_sizes(ReadRequest& request, const Algorithm& etag, std::vector<std::uint64_t> sizes);

/// A bucket's listing says into how many parts an object was cut, but not of what size. A size that
/// gives the ETag proves the file equal; one that does not proves little. This is what is learnt
/// from the objects of one listing.
class PartSizeSearch {
public:
    /// Makes the request for a file of `pair` try every likely part size, if the other side is such
    /// an object.
    static void prepare(const Pair& pair, Resolver& resolver, ReadRequest& request);
    /// Of the digests that `request` has given the file, keeps the best. Safe from any thread.
    void conclude(Pair& pair, const ReadRequest& request);

    /// The contents differ only if the part size was guessed right, and the ETag is a digest at
    /// all.
    static bool rests_on_guess(const Verdict& verdict);
    /// Once all are concluded: makes such a verdict `undecided`, unless a part size that was tried
    /// has matched another object. For an object in one part, any match will do.
    void decide(Verdict& verdict, const Notify& notify);

private:
    std::mutex mutex_;
    std::set<std::uint64_t> matched_;
    bool has_match_ = false;
    bool has_explained_ = false;
};

}  // namespace fhash
