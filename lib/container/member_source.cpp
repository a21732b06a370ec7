#include "container/member_source.hpp"

#include "base/path.hpp"
#include "entry/content.hpp"

namespace fhash {

MemberSource::MemberSource(const MemberIndex& members, Options options)
    : members_(members), options_(std::move(options)), excludes_(options_.scope.walk.excludes) {
    if (!options_.scope.shard.is_whole()) options_.selection.shards.push_back(options_.scope.shard);
}

bool MemberSource::is_walked(const Entry& entry) {
    const Scope& scope = options_.scope;
    // Patterns are relative to the nearest operand.
    std::string_view operand = entry.path;
    while (!std::binary_search(scope.paths.begin(), scope.paths.end(), operand)) {
        if (operand == ".") return false;
        operand = parent_path(operand);
    }
    if (scope.rules.of(entry.path, entry.type).watch == Watch::skip) return false;
    if (scope.walk.excludes.empty()) return true;
    if (operand == entry.path)
        return entry.is_folder() || !excludes_.matches(base_name(entry.path), false);
    std::string_view below = entry.path;
    if (operand != ".") below.remove_prefix(operand.size() + 1);
    for (bool is_folder = entry.is_folder(); below != "."; is_folder = true) {
        if (excludes_.matches(below, is_folder)) return false;
        below = parent_path(below);
    }
    return true;
}

Entries MemberSource::next_batch() {
    const std::string& root = options_.root;
    Entries batch;
    batch.reserve(batch_size);
    while (next_ < members_.size() && batch.size() < batch_size) {
        Entry entry = members_[next_++];
        if (!root.empty()) {
            if (entry.path == root || !is_within(entry.path, root)) continue;
            entry.path.erase(0, root.size() + 1);
        }
        if (!is_walked(entry) || !options_.selection.holds(entry) ||
            (options_.leaves_out && options_.leaves_out(entry)))
            continue;
        entry.checksums = checksums_by(options_.algorithms, entry.checksums);
        batch.push_back(std::move(entry));
    }
    return batch;
}

}  // namespace fhash
