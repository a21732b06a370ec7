// BLAKE3's tree. The specification splits from the top, giving the left subtree the largest power
// of two of chunks. The same tree grows from the bottom if each level pairs its nodes from the
// left and passes an odd last one up, and then a whole level can go through the lanes at once.
#include "kernels/portable/blake3.hpp"

#include <algorithm>

#include "hash/tree_hash.hpp"
#include "kernels/portable/words.hpp"

namespace fhash {
namespace {

using Node = kernels::Blake3State;
/// The chaining values of neighbouring nodes, end to end, so that each pair is a parent's block.
using Level = std::vector<std::uint8_t>;

constexpr std::size_t chunk_size = 1024;
constexpr std::size_t value_size = 32;
constexpr std::size_t pair_size = 2 * value_size;
constexpr std::size_t widest_kernel = 16;
/// So many nodes' parents fill any kernel, and none of them can be the root.
constexpr std::size_t wide_level = widest_kernel * pair_size;

/// Gathers nodes until they fill the lanes. Their inputs and outputs must stay until flush(),
/// which must also come between chunks and parents.
class NodeLanes {
public:
    explicit NodeLanes(Scheduler& scheduler) : scheduler_(scheduler) {}

    /// Makes `leaves` the chunks of `data`. With `is_whole`, a lone chunk is the root.
    void add_chunks(Bytes data, std::uint64_t offset, bool is_whole, Level& leaves) {
        const std::size_t count = data.empty() ? 1 : (data.size() + chunk_size - 1) / chunk_size;
        const std::int32_t flags =
            Node::chunk_start | Node::chunk_end | (is_whole && count == 1 ? Node::root : 0);
        leaves.resize(count * value_size);
        for (std::size_t i = 0; i < count; ++i) {
            const Bytes rest = data.subspan(i * chunk_size);
            const std::size_t size = std::min(rest.size(), chunk_size);
            add(size == chunk_size ? rest.data() : padded(rest), size, offset / chunk_size + i,
                flags, &leaves[i * value_size]);
        }
    }

    /// Appends the level above `children` to `parents`. With `is_whole`, a lone pair's is the root.
    void add_parents(Bytes children, bool is_whole, Level& parents) {
        const std::size_t pairs = children.size() / pair_size;
        const std::int32_t flags =
            Node::parent | (is_whole && children.size() == pair_size ? Node::root : 0);
        const std::size_t first = parents.size();
        parents.resize(first + pairs * value_size);
        const Bytes odd_one = children.subspan(pairs * pair_size);
        parents.insert(parents.end(), odd_one.begin(), odd_one.end());
        for (std::size_t i = 0; i < pairs; ++i)
            add(&children[i * pair_size], pair_size, 0, flags, &parents[first + i * value_size]);
    }

    void flush() {
        if (count_ == 0) return;
        scheduler_.run(std::span(lanes_).first(count_), (longest_ + pair_size - 1) / pair_size);
        for (std::size_t i = 0; i < count_; ++i) {
            kernels::store_words<std::endian::little>(outputs_[i],
                                                      states_[i].load<decltype(Node::chain)>());
        }
        count_ = 0;
        longest_ = 1;
    }

private:
    /// A lane reads as far as the longest, so a short chunk is copied to where it can.
    const std::uint8_t* padded(Bytes chunk) {
        auto& copy = short_chunks_[count_];
        std::fill(std::copy(chunk.begin(), chunk.end(), copy.begin()), copy.end(), 0);
        return copy.data();
    }

    void add(const std::uint8_t* data, std::size_t size, std::uint64_t counter, std::int32_t flags,
             std::uint8_t* output) {
        states_[count_].store(
            Node{kernels::sha256_iv,
                 {static_cast<std::uint32_t>(counter), static_cast<std::uint32_t>(counter >> 32)},
                 static_cast<std::int32_t>(size),
                 flags});
        lanes_[count_] = {&states_[count_], data};
        outputs_[count_] = output;
        longest_ = std::max(longest_, size);
        if (++count_ == widest_kernel) flush();
    }

    std::array<kernels::State, widest_kernel> states_;
    std::array<std::array<std::uint8_t, chunk_size>, widest_kernel> short_chunks_;
    std::array<kernels::Lane, widest_kernel> lanes_;
    std::array<std::uint8_t*, widest_kernel> outputs_;
    Scheduler& scheduler_;
    std::size_t count_ = 0;
    std::size_t longest_ = 1;  // the empty input, too, has a block
};

/// Replaces each tree's whole level by its root. The trees rise together, to share the lanes.
void rise_to_roots(NodeLanes& lanes, std::span<Level> trees) {
    const auto is_root = [](const Level& level) { return level.size() == value_size; };
    std::vector<Level> below(trees.size());
    while (!std::all_of(trees.begin(), trees.end(), is_root)) {
        for (std::size_t i = 0; i < trees.size(); ++i) {
            if (is_root(trees[i])) continue;
            below[i].swap(trees[i]);
            trees[i].clear();
            lanes.add_parents(below[i], true, trees[i]);
        }
        lanes.flush();
    }
}

class Blake3Tree final : public TreeHash {
public:
    Nodes hash_stretch(Scheduler& scheduler, Bytes data, std::uint64_t offset) const override;
    void append(Scheduler& scheduler, const Nodes& nodes) override;
    Digest finish(Scheduler& scheduler, std::uint64_t file_size) override;
    void hash_files(Scheduler& scheduler, std::span<const Bytes> inputs,
                    std::span<Digest> digests) override;

private:
    void pass_up(NodeLanes& lanes, std::size_t level, std::size_t size);

    /// The nodes that have no parent yet. Those of a higher level come earlier in the file.
    std::vector<Level> levels_;
};

// The stretch rises as long as no pair straddles its ends and the lanes stay full. That leaves
// little to append(), which only one thread can run.
TreeHash::Nodes Blake3Tree::hash_stretch(Scheduler& scheduler, Bytes data,
                                         std::uint64_t offset) const {
    Nodes nodes;
    if (data.empty()) return nodes;
    NodeLanes lanes(scheduler);
    // A lone chunk is less than `alignment`, so nothing follows it.
    lanes.add_chunks(data, offset, offset == 0, nodes.digests);
    lanes.flush();
    Level below;
    for (std::uint64_t first = offset / chunk_size;
         first % 2 == 0 && nodes.digests.size() % pair_size == 0 &&
         nodes.digests.size() >= wide_level;
         first /= 2, ++nodes.level) {
        below.swap(nodes.digests);
        nodes.digests.clear();
        lanes.add_parents(below, false, nodes.digests);
        lanes.flush();
    }
    return nodes;
}

/// Replaces the first `size` bytes of a level by their parents.
void Blake3Tree::pass_up(NodeLanes& lanes, std::size_t level, std::size_t size) {
    if (level + 1 == levels_.size()) levels_.emplace_back();
    Level& waiting = levels_[level];
    lanes.add_parents(Bytes(waiting).first(size), false, levels_[level + 1]);
    lanes.flush();
    waiting.erase(waiting.begin(), waiting.begin() + static_cast<std::ptrdiff_t>(size));
}

void Blake3Tree::append(Scheduler& scheduler, const Nodes& nodes) {
    if (nodes.digests.empty()) return;
    NodeLanes lanes(scheduler);
    if (levels_.size() <= nodes.level) levels_.resize(nodes.level + 1);
    // The stretch begins at a node of its level, so what waits below that pairs off evenly.
    std::size_t level = 0;
    for (; level < nodes.level; ++level) pass_up(lanes, level, levels_[level].size());
    levels_[level].insert(levels_[level].end(), nodes.digests.begin(), nodes.digests.end());
    for (; levels_[level].size() >= wide_level; ++level)
        pass_up(lanes, level, levels_[level].size() / wide_level * wide_level);
}

Digest Blake3Tree::finish(Scheduler& scheduler, std::uint64_t /*file_size*/) {
    NodeLanes lanes(scheduler);
    if (levels_.empty()) {
        lanes.add_chunks({}, 0, true, levels_.emplace_back());
        lanes.flush();
    }
    for (std::size_t level = 0; level + 1 < levels_.size(); ++level)
        pass_up(lanes, level, levels_[level].size());
    rise_to_roots(lanes, std::span(levels_).last(1));
    const Digest digest(levels_.back());
    levels_.clear();
    return digest;
}

void Blake3Tree::hash_files(Scheduler& scheduler, std::span<const Bytes> inputs,
                            std::span<Digest> digests) {
    NodeLanes lanes(scheduler);
    std::vector<Level> trees(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) lanes.add_chunks(inputs[i], 0, true, trees[i]);
    lanes.flush();
    rise_to_roots(lanes, trees);
    for (std::size_t i = 0; i < inputs.size(); ++i) digests[i] = Digest(trees[i]);
}

}  // namespace

std::unique_ptr<TreeHash> make_blake3_tree() { return std::make_unique<Blake3Tree>(); }

}  // namespace fhash
