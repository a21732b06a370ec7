#include "pipeline/split_file.hpp"

#include "entry/content.hpp"

namespace fhash {

bool SplitFile::suits(const FileFeed& feed) {
    const ReadRequest& request = feed.ticket().request;
    // A sink takes the windows in order.
    if (!request.expected || request.sink || request.prefix) return false;
    return checksums_by(request.algorithms, request.expected->checksums)
        .have_checkpoints_for(feed.size());
}

SplitFile::SplitFile(std::unique_ptr<FileFeed> feed)
    : feed_(std::move(feed)),
      expected_(*feed_->ticket().request.expected),
      recorded_(checksums_by(feed_->ticket().request.algorithms, expected_.checksums)),
      pieces_(feed_->size()),
      leaves_bookmarks_(expected_.on_progress &&
                        rest_of_tick(feed_->file().status, Timestamp::now()) == Seconds(0)) {
    const std::uint64_t piece = expected_.from.offset / pieces_.interval();
    if (piece < pieces_.count() && bookmark_at(piece) == expected_.from)
        begun_ = ended_ = proven_ = piece;
    feed_->begin_reading(0);
}

Bookmark SplitFile::bookmark_at(std::size_t piece) const {
    const FileStatus& status = feed_->file().status;
    Bookmark bookmark{pieces_.begin(piece), status.mtime, status.ctime};
    for (std::size_t i = 0; i < recorded_.size(); ++i)
        bookmark.state += text_of(recorded_[i].checkpoints->before(piece, *recorded_[i].algorithm));
    return bookmark;
}

// Pieces that run side by side end together, and until then a stop would waste them all.
std::pair<std::size_t, std::size_t> SplitFile::next_pieces(const ReadContext& context) {
    const std::scoped_lock lock(mutex_);
    const auto may_add_one = [&] {
        return !feed_->ticket().holds_hdd_slot &&
               context.has_time_for((begun_ - ended_ + 1) * pieces_.interval());
    };
    const std::size_t first = begun_;
    while (begun_ < pieces_.count() && (begun_ == ended_ || may_add_one())) ++begun_;
    return {first, begun_};
}

bool SplitFile::take(std::size_t piece, const Pass& pass) {
    bool fits = pass.intact && !pass.error && pass.bytes == pieces_.end(piece);
    for (std::size_t i = 0; i < recorded_.size(); ++i)
        fits &= pass.checksums[i].digest == recorded_[i].after(piece);

    const std::scoped_lock lock(mutex_);
    (fits ? passed_ : failed_).set(piece);
    const std::size_t before = proven_;
    while (proven_ < pieces_.count() && passed_[proven_]) ++proven_;
    if (leaves_bookmarks_ && proven_ > before && proven_ < pieces_.count())
        expected_.on_progress(bookmark_at(proven_));
    return ++ended_ == pieces_.count();
}

std::unique_ptr<FileFeed> SplitFile::conclude(std::size_t map_size, bool& is_answered) {
    if (proven_ == pieces_.count()) {
        is_answered = feed_->conclude({.checksums = recorded_, .bytes = feed_->size()});
    } else {
        feed_->go_on_from(proven_, failed_, map_size);
    }
    return std::move(feed_);
}

}  // namespace fhash
