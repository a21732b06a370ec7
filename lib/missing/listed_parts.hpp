#pragma once

#include <deque>

#include "entry/source.hpp"
#include "pipeline/read_request.hpp"

namespace fhash {

/// Into how many parts the objects of each size in a bucket's listing were cut. A file of that size
/// may be any of them, so it gets an ETag for each way of cutting it.
class ListedParts {
public:
    /// `etag` is the listing's algorithm.
    void add(EntrySource& objects, const Algorithm& etag);
    /// Safe from any thread.
    void prepare(Resolver& resolver, ReadRequest& request) const;

private:
    const Algorithm* etag_ = nullptr;
    std::deque<std::pair<std::uint64_t, std::uint64_t>> counts_by_size_;  // sorted
};

}  // namespace fhash
