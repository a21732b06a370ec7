#include "pipeline/merkle_file.hpp"

namespace fhash {

void hash_merkle_alone(Reading& reading, FileReader& reader, Scheduler& scheduler) {
    Reading::Pass pass;
    do {
        pass = {};
        MerkleTree tree;
        reader.start(reading.file(), reading.is_first_pass() ? MerkleFile::segment_size : 0);
        auto piece = reader.next();
        for (; piece && !piece->empty(); piece = reader.next()) {
            tree.add_leaves(scheduler, MerkleTree::hash_blocks(scheduler, *piece));
        }
        if (!piece) pass.error = piece.error();
        pass.bytes = reader.offset();
        pass.intact = reader.finish();
        pass.digest = tree.finish(scheduler, pass.bytes);
    } while (!reading.conclude(pass));
}

MerkleFile::MerkleFile(ReadContext& context, Reading reading)
    : context_(context),
      reading_(std::move(reading)),
      segments_((reading_.file().status.size + segment_size - 1) / segment_size) {
    if (context.options().bypass_cache) bypass_cache(reading_.file());
}

Result<Bytes> MerkleFile::load(std::uint64_t offset, std::size_t length, FileView& view) {
    const OpenFile& file = reading_.file();
    context_.count_read(length);
    if (context_.should_map(file.status.size)) {
        if (const auto mapped = view.map(file, offset, length)) return *mapped;
    }
    return view.read(file, offset, segment_size);
}

bool MerkleFile::hash_segment(std::uint64_t index, FileView& view, Scheduler& scheduler) {
    const std::uint64_t offset = index * segment_size;
    const std::size_t length =
        std::min<std::uint64_t>(segment_size, reading_.file().status.size - offset);
    const auto data = load(offset, length, view);
    auto leaves = MerkleTree::hash_blocks(scheduler, data ? *data : Bytes());
    const bool intact = view.release() && data && data->size() == length;

    const std::scoped_lock lock(mutex_);
    if (!data) pass_.error = data.error();
    pass_.intact &= intact;
    pass_.bytes += length;
    early_.emplace(index, std::move(leaves));
    while (auto next = early_.extract(segments_in_tree_)) {
        tree_.add_leaves(scheduler, next.mapped());
        ++segments_in_tree_;
    }
    if (segments_in_tree_ < segments_) return false;

    pass_.digest = tree_.finish(scheduler, pass_.bytes);
    if (!reading_.conclude(pass_)) {
        FileReader reader(context_);
        hash_merkle_alone(reading_, reader, scheduler);
    }
    return true;
}

}  // namespace fhash
