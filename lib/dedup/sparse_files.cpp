#include "dedup/sparse_files.hpp"

#include <algorithm>
#include <list>

#include "dedup/parallel.hpp"
#include "fs/file_view.hpp"

namespace fhash::dedup {
namespace {

constexpr std::uint64_t piece_size = 128 * kib;

class SparseFeed final : public Message {
public:
    SparseFeed(Inventory& inventory, File& file, OpenFile opened, Digest& digest)
        : inventory_(inventory), file_(file), opened_(std::move(opened)), digest_(digest) {}

    Bytes next_piece() override {
        if (offset_ == file_.status.size) return {};
        const auto piece = read({offset_, std::min(offset_ + piece_size, file_.status.size)});
        if (!piece) inventory_.fail(file_, piece.error());
        offset_ = piece ? offset_ + piece->size() : file_.status.size;
        return piece ? *piece : Bytes();
    }

    void finished(const Digest& digest) override {
        if (const auto error = check_unchanged(opened_, file_)) inventory_.fail(file_, *error);
        if (!file_.failed) digest_ = digest;
        done_ = true;
    }

    bool done() const { return done_; }

private:
    /// The hole or the data that `range` begins with.
    Result<Bytes> read(Range range) {
        static const std::vector<std::uint8_t> zeros(piece_size);
        const auto data = finder_.within(opened_, range);
        if (!data) return data.error();
        const std::uint64_t hole = (data->empty() ? range.end : data->front().begin) - range.begin;
        if (hole > 0) return Bytes(zeros).first(hole);
        auto bytes = view_.read(opened_, range.begin, data->front().size());
        if (!bytes) return bytes;
        if (bytes->size() < data->front().size()) return changed_while_read();
        inventory_.context().count_read(bytes->size());
        return bytes;
    }

    Inventory& inventory_;
    File& file_;
    OpenFile opened_;
    Digest& digest_;
    DataFinder finder_;
    FileView view_;
    std::uint64_t offset_ = 0;
    bool done_ = false;
};

}  // namespace

std::vector<Digest> hash_sparse_files(Inventory& inventory, std::span<const std::size_t> files) {
    ReadContext& context = inventory.context();
    std::vector<Digest> digests(files.size());
    // No thread takes all of a few big files.
    const std::size_t most_open =
        std::min(context.files_per_job(), (files.size() + context.jobs() - 1) / context.jobs());
    in_parallel(context.jobs(), files.size(), 1, [&](Tasks& tasks) {
        Resolver resolver;
        std::list<SparseFeed> feeds;
        Scheduler scheduler(context.choice(sha256()));
        while (true) {
            feeds.remove_if([](const SparseFeed& feed) { return feed.done(); });
            const bool has_room = scheduler.has_free_lane() && feeds.size() < most_open;
            if (const auto index = has_room ? tasks.next() : std::nullopt) {
                File& file = inventory.files()[files[*index]];
                if (auto opened = open_unchanged(resolver, file)) {
                    scheduler.start(
                        feeds.emplace_back(inventory, file, std::move(*opened), digests[*index]));
                } else {
                    inventory.fail(file, opened.error());
                }
            } else if (scheduler.idle()) {
                break;
            } else {
                scheduler.step();
            }
        }
        context.record(scheduler);
    });
    return digests;
}

}  // namespace fhash::dedup
