#include "compare/part_size_search.hpp"

#include <algorithm>

#include "hash/parts.hpp"

namespace fhash {
namespace {

/// A pair, seen from the side that is an object of a listing.
struct Object {
    const Checksum* etag = nullptr;  // null if neither side is
    const Entry* listed = nullptr;
    const Entry* other = nullptr;
    /// If the user has named the part size.
    const Algorithm* stated = nullptr;

    std::uint64_t parts() const { return part_count_of(etag->digest); }
};

Object object_in(const Entry& listed, const Entry& other) {
    const Checksums& all = listed.checksums;
    Object object{.listed = &listed, .other = &other};
    for (std::size_t i = 0; listed.access == Access::none && i < all.size(); ++i) {
        if (i == 0 && all[i].algorithm->has_any_part_size) {
            object.etag = &all[i];
        } else if (all[i].algorithm->counts_parts && all[i].digest == all[0].digest) {
            object.stated = all[i].algorithm;
        }
    }
    return object;
}

Object object_of(const Pair& pair) {
    if (!pair.before || !pair.after) return {};
    const Object object = object_in(*pair.before, *pair.after);
    return object.etag != nullptr ? object : object_in(*pair.after, *pair.before);
}

/// Under SSE-KMS or SSE-C, an ETag looks the same but is no digest of the content.
bool may_be_encrypted(const Object& object) {
    return object.listed->size && object.listed->checksums.size() == 1 &&
           object.etag->algorithm->name.starts_with("s3etag");
}

}  // namespace

void try_part_sizes(ReadRequest& request, const Algorithm& etag, std::vector<std::uint64_t> sizes) {
    const AlgorithmList all = std::exchange(request.algorithms, {});
    for (std::size_t i = 0; i < sizes.size(); ++i) request.algorithms.add_again(etag);
    for (std::size_t i = 0; i < all.size(); ++i) request.algorithms.add(all[i]);
    request.part_sizes = std::move(sizes);
}

void PartSizeSearch::prepare(const Pair& pair, Resolver& resolver, ReadRequest& request) {
    const Object object = object_of(pair);
    if (object.etag == nullptr || &request.algorithms[0] != object.etag->algorithm) return;
    std::uint64_t size = object.listed->size.value_or(object.other->size.value_or(0));
    if (size == 0 && object.parts() > 1) {
        if (const auto status = resolver.status(request.location)) size = status->size;
    }
    auto sizes = object.stated != nullptr ? std::vector{part_size_for(*object.stated, size)}
                                          : likely_part_sizes(size, object.parts());
    // With none that fits, reading still tells whether the file is there, and has that size.
    if (sizes.empty()) sizes = {uncut};
    try_part_sizes(request, *object.etag->algorithm, std::move(sizes));
}

void PartSizeSearch::conclude(Pair& pair, const ReadRequest& request) {
    const std::size_t tried = request.part_sizes.size();
    const Object object = tried > 0 ? object_of(pair) : Object{};
    if (object.etag == nullptr || object.other->checksums.empty()) return;
    Entry& file = *(object.other == &*pair.after ? pair.after : pair.before);
    const Checksums all = std::exchange(file.checksums, {});
    std::size_t best = tried - 1;
    while (best > 0 && all[best].digest != object.etag->digest) --best;
    file.checksums.add(all[best]);
    for (std::size_t i = tried; i < all.size(); ++i) file.checksums.add(all[i]);

    if (all[best].digest != object.etag->digest) return;
    const std::scoped_lock lock(mutex_);
    has_match_ = true;
    if (object.parts() > 1) matched_.insert(request.part_sizes[best]);
}

bool PartSizeSearch::rests_on_guess(const Verdict& verdict) {
    if (verdict.status != Status::modified || !verdict.changes.content) return false;
    const Object object = object_of(verdict);
    if (object.etag == nullptr) return false;
    const Entry& other = *object.other;
    if (object.listed->size && other.size && object.listed->size != other.size) return false;
    if (other.access != Access::none)
        return object.parts() > 1 ? object.stated == nullptr : may_be_encrypted(object);

    // Two records can be compared only as far as they were cut alike.
    const Object second = object_in(other, *object.listed);
    const Checksum* const theirs = second.etag != nullptr     ? second.etag
                                   : second.stated != nullptr ? other.checksums.find(*second.stated)
                                                              : nullptr;
    return object.parts() > 1 ||
           object.parts() != (theirs != nullptr ? part_count_of(theirs->digest) : 0);
}

void PartSizeSearch::decide(Verdict& verdict, const Notify& notify) {
    if (!rests_on_guess(verdict)) return;
    const Object object = object_of(verdict);
    const bool was_read = object.other->access != Access::none;
    const auto has_matched = [&](std::uint64_t size) { return matched_.contains(size); };
    const std::scoped_lock lock(mutex_);
    const bool is_whole = was_read && object.parts() < 2;
    if (is_whole ? has_match_
                 : was_read && std::ranges::any_of(likely_part_sizes(object.other->size.value_or(0),
                                                                     object.parts()),
                                                   has_matched))
        return;
    verdict.status = Status::undecided;
    verdict.changes = {};
    if (std::exchange(has_explained_, true)) return;
    if (was_read && !has_match_ && may_be_encrypted(object))
        notify(Severity::note,
               "undecided: no object matches; under SSE-KMS or SSE-C, an ETag is not a digest of "
               "the content");
    if (is_whole) return;
    const std::string_view name = object.etag->algorithm->name;
    notify(Severity::note,
           was_read ? "undecided: the file differs, or was uploaded in parts of an unusual size; "
                      "if you know the size, give it as in -a " +
                          std::string(name.substr(0, name.find(':'))) + ":16M"
                    : "undecided: the digests differ, but may be of one content in different "
                      "parts; compare the listing with the files themselves");
}

}  // namespace fhash
