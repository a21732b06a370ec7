#include "pipeline/tree_file.hpp"

namespace fhash {
namespace {

constexpr std::uint64_t segment_size = 2 * mib;
static_assert(segment_size <= most_zeros);

}  // namespace

bool TreeFile::suits(const FileFeed& feed) {
    const ReadRequest& request = feed.ticket().request;
    if (request.sink != nullptr) return false;  // it takes the windows in order
    const AlgorithmList& algorithms = request.algorithms;
    if (algorithms.size() > 1 || !algorithms[0].is_tree() || feed.size() <= segment_size)
        return false;
    // A file that is nearly all holes would spend its time handing out empty segments.
    return !algorithms[0].skips_zeros || feed.size() / 1024 <= feed.file().status.allocated;
}

TreeFile::TreeFile(std::unique_ptr<FileFeed> feed)
    : feed_(std::move(feed)),
      algorithm_(ticket().request.algorithms[0]),
      segments_((feed_->size() + segment_size - 1) / segment_size),
      tree_(algorithm_.make_tree()) {}

bool TreeFile::hash_segment(std::uint64_t index, Workspace& workspace) {
    const Range range{index * segment_size, std::min((index + 1) * segment_size, feed_->size())};
    Scheduler& scheduler = workspace.schedulers.of(algorithm_);
    workspace.reader.start(feed_->file(), FileReader::any_size);
    const auto window = workspace.reader.window(range);
    Segment segment{.zeros = range.size()};
    if (window && (window->data != nullptr || !algorithm_.skips_zeros)) {
        const Bytes data = window->data != nullptr ? window->bytes() : zeros(range.size());
        segment = {tree_->hash_stretch(scheduler, data, range.begin)};
    }
    const bool intact = workspace.reader.release() && window;

    const std::scoped_lock lock(mutex_);
    if (!window && window.error().code != 0) pass_.error = window.error();
    pass_.intact &= intact;
    pass_.bytes += range.size();
    early_.emplace(index, std::move(segment));
    while (auto next = early_.extract(segments_in_tree_)) {
        if (next.mapped().zeros > 0)
            tree_->append_zeros(scheduler, next.mapped().zeros, segments_in_tree_ * segment_size);
        tree_->append(scheduler, next.mapped().nodes);
        ++segments_in_tree_;
    }
    if (segments_in_tree_ < segments_) return false;

    pass_.checksums = {algorithm_, tree_->finish(scheduler, pass_.bytes)};
    for (bool answered = feed_->conclude(pass_); !answered; answered = feed_->conclude())
        feed_->run(workspace.schedulers);
    return true;
}

}  // namespace fhash
