#include <mutex>

#include "entry/content.hpp"
#include "pipeline/split_file.hpp"

namespace fhash {
namespace {

class CheckpointedFile final : public SplitFile {
public:
    explicit CheckpointedFile(std::unique_ptr<FileFeed> feed);

    Range range(std::size_t piece) const override {
        return {pieces_.begin(piece), pieces_.end(piece)};
    }
    Stretch stretch(std::size_t piece, const Algorithm& algorithm) const override {
        return recorded_.find(algorithm)->checkpoints->stretch(piece, algorithm);
    }
    std::pair<std::size_t, std::size_t> next_pieces(const ReadContext& context) override;
    bool take(std::size_t piece, const Pass& pass) override;
    std::unique_ptr<FileFeed> conclude(std::size_t map_size, bool& is_answered) override;

private:
    Bookmark bookmark_at(std::size_t piece) const;
    bool may_run_at_once(std::size_t count, const ReadContext& context) const;

    const ExpectedContent& expected_;
    Checksums recorded_;  // by the algorithms of the request
    Pieces pieces_;
    bool leaves_bookmarks_;
    bool locates_damage_;

    std::mutex mutex_;
    std::bitset<Pieces::most> passed_;
    std::bitset<Pieces::most> failed_;
    std::size_t wanted_ = pieces_.count();
    std::size_t begun_ = 0;
    std::size_t ended_ = 0;
    std::size_t proven_ = 0;  // all pieces before this one have passed
};

CheckpointedFile::CheckpointedFile(std::unique_ptr<FileFeed> feed)
    : SplitFile(std::move(feed)),
      expected_(*feed_->ticket().request.expected),
      recorded_(checksums_by(feed_->ticket().request.algorithms, expected_.checksums)),
      pieces_(feed_->size()),
      leaves_bookmarks_(expected_.on_progress &&
                        rest_of_tick(feed_->file().status, Timestamp::now()) == Seconds(0)),
      locates_damage_(expected_.mtime.value_or(feed_->file().status.mtime).seconds ==
                      feed_->file().status.mtime.seconds) {
    const std::uint64_t piece = expected_.from.offset / pieces_.interval();
    if (piece < pieces_.count() && bookmark_at(piece) == expected_.from) {
        begun_ = ended_ = proven_ = piece;
    } else if (expected_.from.offset > 0) {
        leaves_bookmarks_ =
            false;  // or a file that changes between runs would hold them up for good
    }
}

Bookmark CheckpointedFile::bookmark_at(std::size_t piece) const {
    const FileStatus& status = feed_->file().status;
    Bookmark bookmark{pieces_.begin(piece), status.mtime, status.ctime};
    for (std::size_t i = 0; i < recorded_.size(); ++i)
        bookmark.state += text_of(recorded_[i].checkpoints->before(piece, *recorded_[i].algorithm));
    return bookmark;
}

bool CheckpointedFile::may_run_at_once(std::size_t count, const ReadContext& context) const {
    if (count == 1) return true;
    if (feed_->ticket().holds_hdd_slot || context.options().bytes_per_second > 0) return false;
    if (!locates_damage_ && count > context.jobs() * kernels::max_lanes) return false;
    // Pieces that run side by side end together, and until then a stop would waste them all.
    constexpr Seconds most_wasted{30};
    const std::uint64_t bytes = count * pieces_.interval();
    return !leaves_bookmarks_ ||
           (context.has_time_for(bytes) && context.time_to_read(bytes) < most_wasted);
}

std::pair<std::size_t, std::size_t> CheckpointedFile::next_pieces(const ReadContext& context) {
    const std::scoped_lock lock(mutex_);
    const std::size_t first = begun_;
    while (begun_ < wanted_ && may_run_at_once(begun_ - ended_ + 1, context)) ++begun_;
    return {first, begun_};
}

bool CheckpointedFile::take(std::size_t piece, const Pass& pass) {
    bool fits = pass.intact && !pass.error && pass.bytes == pieces_.end(piece);
    for (std::size_t i = 0; i < recorded_.size(); ++i)
        fits &= pass.checksums[i].digest == recorded_[i].after(piece);

    const std::scoped_lock lock(mutex_);
    (fits ? passed_ : failed_).set(piece);
    if (!fits && !locates_damage_) wanted_ = begun_;
    const std::size_t before = proven_;
    while (proven_ < pieces_.count() && passed_[proven_]) ++proven_;
    if (leaves_bookmarks_ && proven_ > before && proven_ < pieces_.count())
        expected_.on_progress(bookmark_at(proven_));
    return ++ended_ == wanted_;
}

// Only the serial hash can tell a bad piece from a bad checkpoint, and give the file's digest.
std::unique_ptr<FileFeed> CheckpointedFile::conclude(std::size_t map_size, bool& is_answered) {
    if (proven_ == pieces_.count()) {
        is_answered = feed_->conclude({.checksums = recorded_, .bytes = feed_->size()});
    } else {
        feed_->go_on_from(proven_, wanted_ == pieces_.count() ? failed_ : decltype(failed_)(),
                          map_size);
    }
    return std::move(feed_);
}

}  // namespace

bool SplitFile::has_checkpoints(const FileFeed& feed) {
    const ReadRequest& request = feed.ticket().request;
    // A sink takes the windows in order.
    if (!request.expected || request.sink || request.prefix) return false;
    return checksums_by(request.algorithms, request.expected->checksums)
        .have_checkpoints_for(feed.size());
}

std::shared_ptr<SplitFile> SplitFile::at_checkpoints(std::unique_ptr<FileFeed> feed) {
    return std::make_shared<CheckpointedFile>(std::move(feed));
}

}  // namespace fhash
