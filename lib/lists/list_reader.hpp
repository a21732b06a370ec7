#pragma once

#include <set>

#include "lists/catalog.hpp"
#include "lists/json_list.hpp"
#include "lists/list_dialect.hpp"
#include "lists/name_prefix.hpp"

namespace fhash {

/// Streams any tool's checksum list from its beginning. A line that cannot be understood is
/// reported as an error and passed over; a list without any file throws a Failure at its end.
class ListReader {
public:
    /// `algorithm` is for digests that have no tag, and may be null. `strip` is taken from the
    /// start of each name.
    ListReader(Input& input, const Algorithm* algorithm, Notify notify,
               std::string_view strip = {});
    /// Gives the files of a catalog that was made from `input`.
    ListReader(Input& input, const Catalog& catalog, Notify notify, std::string_view strip);

    /// Neighbouring lines that give one file's size, and its digests by several algorithms, come as
    /// one.
    std::optional<Listed> next();
    bool is_damaged() const { return catalog_is_damaged_ || lines_.is_damaged(); }

private:
    std::optional<Listed> next_record();
    Dialect::Parsed parse(ListLines::Line line);
    std::optional<Error> complete(Listed& file);
    std::optional<Error> name_after_list(Listed& file) const;

    std::string name_;
    ListLines lines_;
    ListAlgorithms algorithms_;
    NamePrefix prefix_;
    std::vector<std::unique_ptr<Dialect>> dialects_;
    std::optional<JsonList> json_;
    Catalog::Reader catalog_;
    bool catalog_is_damaged_ = false;
    std::optional<Listed> ahead_;
    std::uint64_t records_ = 0;
    bool has_given_ = false;
    /// Hashes of the first paths that had a digest. A distinfo may have all its sizes at the end.
    std::vector<std::size_t> first_paths_;
    std::set<std::string_view> unused_algorithms_;
};

}  // namespace fhash
