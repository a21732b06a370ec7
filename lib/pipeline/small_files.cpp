#include "pipeline/small_files.hpp"

#include <algorithm>

#include "fs/identity.hpp"

namespace fhash {
namespace {

// Making and ending a ring costs what batches save on this many files.
constexpr std::size_t files_that_repay_a_ring = 200;
constexpr std::size_t shortest_batch = 4;
constexpr std::size_t batched_bytes_in_all = 16 * mib;

std::string_view folder_of(const Location& location) {
    return std::string_view(location.path).substr(0, location.path.rfind('/') + 1);
}

bool may_share_batch(const ReadRequest& request, const ReadRequest& first) {
    return request.access == Access::walked && !request.wants_xattrs && !request.wants_flags &&
           !request.prefix && !request.location.follows_last() &&
           request.location.followed == first.location.followed &&
           request.location.root == first.location.root &&
           folder_of(request.location) == folder_of(first.location);
}

}  // namespace

void SmallFiles::note_plain_open(const FileFeed& feed, bool opened) {
    if (refused_ > 0) --refused_;
    const FileStatus& status = feed.file().status;
    device_.reset();
    if (!opened || !feed.is_vouched_for() || status.links != 1 || !has_unique_id(feed.file()))
        return;
    device_ = status.id.device;
    if (++suitable_files_ == files_that_repay_a_ring &&
        context_.options().io == IoMethod::automatic)
        reader_ = BatchReader::make();
}

std::size_t SmallFiles::batch_length(const std::deque<Ticket*>& unopened) const {
    if (!reader_ || !device_ || refused_ > 0 || context_.has_high_latency()) return 0;
    const std::size_t buffer_size = std::min(FileReader::speculative_size, context_.buffer_size());
    const std::size_t most = std::min({unopened.size(), BatchReader::most_files,
                                       batched_bytes_in_all / (context_.jobs() * buffer_size)});
    std::size_t length = 0;
    while (length < most && may_share_batch(unopened[length]->request, unopened.front()->request))
        ++length;
    return length;
}

void SmallFiles::read_batch(std::deque<Ticket*>& unopened, Resolver& resolver, FeedPool& pool) {
    const std::size_t length = batch_length(unopened);
    if (length < shortest_batch) return;
    const auto at = resolver.locate(unopened.front()->request.location);
    if (!at) return;

    std::array<Feed, BatchReader::most_files> feeds;
    std::array<BatchReader::File, BatchReader::most_files> files{};
    for (std::size_t i = 0; i < length; ++i) {
        const Location& location = unopened[i]->request.location;
        feeds[i] = pool.take();
        files[i] = {location.path.c_str() + folder_of(location).size(),
                    feeds[i]->speculative_buffer()};
    }
    const Timestamp began = context_.options().now();
    if (!reader_->read(at->folder, std::span(files).first(length))) reader_.reset();

    for (std::size_t i = 0; i < length; ++i) {
        Ticket& ticket = *unopened[i];
        const auto status = status_at(at->folder, files[i].name, false);
        // Hard links go the plain way, to share one reading.
        if (status && status->id.device == device_ && status->links == 1 &&
            feeds[i]->adopt(ticket, files[i].content, *status, began)) {
            ready_.push_back(std::move(feeds[i]));
        } else {
            unopened[refused_++] = &ticket;
            pool.give_back(std::move(feeds[i]));
        }
    }
    unopened.erase(unopened.begin() + static_cast<std::ptrdiff_t>(refused_),
                   unopened.begin() + static_cast<std::ptrdiff_t>(length));
}

SmallFiles::Feed SmallFiles::take() {
    Feed feed = std::move(ready_.front());
    ready_.pop_front();
    return feed;
}

}  // namespace fhash
