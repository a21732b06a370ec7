#include <algorithm>
#include <mutex>

#include "hash/parts.hpp"
#include "pipeline/split_file.hpp"

namespace fhash {
namespace {

std::uint64_t part_size_of(const FileFeed& feed) {
    const ReadRequest& request = feed.ticket().request;
    return request.part_sizes.empty() ? part_size_for(request.algorithms[0], feed.size())
                                      : request.part_sizes.front();
}

class PartedFile final : public SplitFile {
public:
    explicit PartedFile(std::unique_ptr<FileFeed> feed)
        : SplitFile(std::move(feed)),
          algorithm_(feed_->ticket().request.algorithms[0]),
          part_size_(part_size_of(*feed_)),
          count_(count_parts(feed_->size(), part_size_)),
          hashes_(count_ * part_hash_size(algorithm_)) {}

    Range range(std::size_t part) const override {
        return {part * part_size_, std::min((part + 1) * part_size_, feed_->size())};
    }
    Stretch stretch(std::size_t part, const Algorithm&) const override {
        return {.offset = part * part_size_, .part_size = uncut};
    }

    std::pair<std::size_t, std::size_t> next_pieces(const ReadContext& context) override {
        const std::scoped_lock lock(mutex_);
        // A head that moves, or a limited rate, gains nothing from parts side by side.
        const bool is_serial =
            feed_->ticket().holds_hdd_slot || context.options().bytes_per_second > 0;
        const std::size_t first = begun_;
        begun_ = is_serial ? std::min(ended_ + 1, count_) : count_;
        return {first, begun_};
    }

    bool take(std::size_t part, const Pass& pass) override {
        const std::size_t size = part_hash_size(algorithm_);
        const std::scoped_lock lock(mutex_);
        std::ranges::copy(pass.checksums[0].digest.bytes().first(size), &hashes_[part * size]);
        pass_.intact &= pass.intact && pass.bytes == range(part).end;
        if (pass.error) pass_.error = pass.error;
        return ++ended_ == count_;
    }

    std::unique_ptr<FileFeed> conclude(std::size_t /*map_size*/, bool& is_answered) override {
        pass_.bytes = feed_->size();
        pass_.checksums = {algorithm_, join_parts(algorithm_, hashes_)};
        is_answered = feed_->conclude(pass_);
        return std::move(feed_);
    }

private:
    const Algorithm& algorithm_;
    std::uint64_t part_size_;
    std::size_t count_;

    std::mutex mutex_;
    std::vector<std::uint8_t> hashes_;
    Pass pass_;
    std::size_t begun_ = 0;
    std::size_t ended_ = 0;
};

}  // namespace

bool SplitFile::has_parts(const FileFeed& feed) {
    const ReadRequest& request = feed.ticket().request;
    // A sink takes the windows in order, and several algorithms or part sizes share each window.
    if (request.algorithms[0].part_size == 0 || request.algorithms.size() > 1 || request.sink ||
        request.prefix)
        return false;
    const std::uint64_t part_size = part_size_of(feed);
    return count_parts(feed.size(), part_size) > 1 && part_size % direct_alignment == 0;
}

std::shared_ptr<SplitFile> SplitFile::into_parts(std::unique_ptr<FileFeed> feed) {
    return std::make_shared<PartedFile>(std::move(feed));
}

}  // namespace fhash
