#include "pipeline/file_feed.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "fs/inode_flags.hpp"
#include "fs/page_cache.hpp"
#include "hash/parts.hpp"
#include "pipeline/split_file.hpp"

namespace fhash {
namespace {

// As many of these as there are lanes stay in the level-2 cache while they wait for each other.
constexpr std::uint64_t small_tree = 64 * kib;
// The thread must return now and then, to see a stop.
constexpr std::uint64_t zeros_hashed_at_once = 32 * mib;

Error not_regular(FileType type) {
    return type == FileType::dir ? Error::system(EISDIR) : Error{0, "is not a regular file"};
}

}  // namespace

bool FileFeed::Lane::has_piece() {
    if (offset < feed_.window_.range.end || feed_.at_end_) return true;
    const auto lanes = feed_.lanes();
    waiting = true;
    const auto is_through = [&](const auto& lane) {
        return lane->waiting && lane->offset == offset;
    };
    if (!std::all_of(lanes.begin(), lanes.end(), is_through)) return false;
    waiting = false;
    feed_.read_window();
    return true;
}

Bytes FileFeed::Lane::next_piece() {
    const Window& window = feed_.window_;
    std::uint64_t length = window.range.end - offset;
    if (const std::uint64_t interval = feed_.interval_; interval > 0 && algorithm->state_size > 0) {
        if (offset % interval == 0 && offset > feed_.begin_ && length > 0)
            states += text_of(state(*algorithm).bytes());
        length = std::min(length, interval - offset % interval);
    }
    const Bytes piece = window.data != nullptr ? Bytes(window.at(offset), length) : zeros(length);
    offset += piece.size();
    return piece;
}

void FileFeed::Lane::finished(const Digest& result) {
    digest = result;
    ++feed_.lanes_finished_;
}

bool FileFeed::fail(Error error) {
    ticket_->result.error = std::move(error);
    close();
    return false;
}

bool FileFeed::open(Ticket& ticket, Resolver& resolver, bool speculate) {
    ticket_ = &ticket;
    const ReadRequest& request = ticket.request;
    if (request.access == Access::listed) {
        const auto status = resolver.status(request.location);
        if (!status) return fail(status.error());
        ticket.result.status = *status;
        if (status->type != FileType::file) return fail(not_regular(status->type));
    }
    const Timestamp began = context_.options().now();
    Bytes content;
    auto file = resolver.open(request.location, 0, [&](int fd) {
        if (speculate) content = reader_.speculative_read(fd);
    });
    if (!file) return fail(file.error());
    file_ = std::move(*file);
    ticket.result.status = file_.status;
    if (file_.status.type != FileType::file) return fail(not_regular(file_.status.type));
    if (request.must_reach_disk && bypass_cache(file_) == pages_in_use)
        return fail({0, "another program holds it in memory, so it cannot be read from the disk"});
    file_.status.size = std::min(size(), request.prefix.value_or(UINT64_MAX));
    std::this_thread::sleep_for(pause_that_spares_a_pass(file_.status, began));
    take_speculative_read(content, began);
    return true;
}

bool FileFeed::adopt(Ticket& ticket, Bytes content, const FileStatus& status, Timestamp began) {
    if (status.type != FileType::file || content.size() == reader_.speculative_limit())
        return false;
    ticket_ = &ticket;
    file_ = {Fd(), status};
    take_speculative_read(content, began);
    return is_vouched_for();
}

void FileFeed::take_speculative_read(Bytes content, Timestamp began) {
    speculative_ =
        content.size() == size() && ctime_predates(file_.status, began) ? content : Bytes();
    stability_.emplace(file_.status, speculative_.empty() ? context_.options().now() : began);
}

void FileFeed::close() {
    file_ = {};
    split_file_.reset();
    first_piece_ = begin_ = 0;
    failed_.reset();
}

void FileFeed::begin_reading(std::size_t map_size) {
    reader_.start(file_, map_size, ticket_->holds_hdd_slot);
}

bool FileFeed::open_piece(std::shared_ptr<SplitFile> file, std::size_t piece,
                          std::size_t map_size) {
    split_file_ = std::move(file);
    const FileFeed& whole = split_file_->feed();
    const Range range = split_file_->range(piece);
    ticket_ = whole.ticket_;
    first_piece_ = piece;
    begin_ = range.begin;
    file_.status.size = range.size();
    reader_.start_part(whole.file_, {begin_, range.end < whole.size() ? range.end : UINT64_MAX},
                       map_size, ticket_->holds_hdd_slot);
    return reader_.prefetch();
}

void FileFeed::go_on_from(std::size_t piece, const std::bitset<Pieces::most>& failed,
                          std::size_t map_size) {
    first_piece_ = piece;
    begin_ = Pieces(size()).begin(piece);
    failed_ = failed;
    reader_.start_part(file_, {begin_, UINT64_MAX}, map_size, ticket_->holds_hdd_slot);
}

bool FileFeed::prefetch(std::size_t map_size) {
    begin_reading(map_size);
    if (speculative_.empty()) return reader_.prefetch();
    reader_.use_speculative_read(speculative_);
    return true;
}

void FileFeed::start(Schedulers& schedulers) {
    schedulers_ = &schedulers;
    window_ = {{begin_, begin_}};
    interval_ = split_file_ ? 0 : Pieces(size()).interval();
    sunk_ = 0;
    at_end_ = false;
    error_.reset();
    lane_count_ = lanes_finished_ = 0;
    trees_.clear();
    longest_hole_ = UINT64_MAX;
    if (const auto& sink = ticket_->request.sink) sink->begin(size());
    const AlgorithmList& algorithms = ticket_->request.algorithms;
    for (std::size_t i = 0; i < algorithms.size(); ++i) {
        const Algorithm& algorithm = algorithms[i];
        if (algorithm.is_tree()) {
            trees_.push_back({&algorithm});
            if (!algorithm.skips_zeros) longest_hole_ = zeros_hashed_at_once;
            continue;
        }
        if (lane_count_ == lanes_.size()) lanes_.push_back(std::make_unique<Lane>(*this));
        Lane& lane = *lanes_[lane_count_++];
        lane.algorithm = &algorithm;
        const auto& part_sizes = ticket_->request.part_sizes;
        lane.part_size = i < part_sizes.size() ? std::optional(part_sizes[i]) : std::nullopt;
        lane.offset = begin_;
        lane.waiting = false;
        lane.digest = {};
    }
    for (const auto& lane : lanes()) start_lane(*lane);
    proceed();
}

void FileFeed::start_lane(Lane& lane) {
    const Algorithm& algorithm = *lane.algorithm;
    Stretch stretch{.content_size = size(), .part_size = lane.part_size};
    lane.states.clear();
    if (split_file_) {
        stretch = split_file_->stretch(first_piece_, algorithm);
    } else if (first_piece_ > 0) {
        const Checkpoints& known =
            *ticket_->request.expected->checksums.find(algorithm)->checkpoints;
        stretch = known.stretch(first_piece_, algorithm);
        stretch.is_last = true;
        lane.states = known.states.substr(0, first_piece_ * algorithm.state_size);
    }
    schedulers_->of(algorithm).start(lane, stretch);
}

bool FileFeed::fills_lanes_alone() const {
    const AlgorithmList& algorithms = ticket_->request.algorithms;
    for (std::size_t i = 0; i < algorithms.size(); ++i) {
        if (!algorithms[i].is_tree()) return false;
    }
    return size() > small_tree;
}

void FileFeed::run(Schedulers& schedulers) {
    for (start(schedulers); !pass_ended(); proceed()) schedulers.step();
}

void FileFeed::feed_sink(std::uint64_t end) {
    const auto& sink = ticket_->request.sink;
    end = std::min(end, window_.range.end);  // a lane goes on into its padding
    if (!sink || end <= sunk_) return;
    const std::uint64_t begin = std::exchange(sunk_, end);
    sink->take({{begin, end}, window_.data != nullptr ? window_.at(begin) : nullptr});
}

void FileFeed::read_window() {
    feed_sink(window_.range.end);
    const ReadRequest& request = ticket_->request;
    const std::uint64_t end = request.prefix ? size() : UINT64_MAX;
    const Window nothing{{window_.range.end, window_.range.end}};
    const auto window = window_.range.end < end ? reader_.next(longest_hole_) : nothing;
    if (!window) error_ = window.error();
    window_ = window ? *window : nothing;
    window_.range.end = std::min(window_.range.end, end);
    at_end_ = window_.range.size() == 0;
    if (lane_count_ == 0) feed_sink(window_.range.end);
    for (Tree& tree : trees_) feed_tree(tree);
}

// A tree fills its lanes with one window, so it takes each at once, unless that is all of a file
// too small to fill them.
void FileFeed::feed_tree(Tree& tree) {
    const Range range = window_.range;
    if (range.begin == 0) {
        if (at_end_ || (window_.data != nullptr && reader_.ended() && range.end <= small_tree))
            return schedulers_->defer(*tree.algorithm, window_.bytes(), tree.digest);
        tree.hash = tree.algorithm->make_tree();
    }
    if (at_end_) return;
    Scheduler& scheduler = schedulers_->of(*tree.algorithm);
    if (window_.data == nullptr)
        return tree.hash->append_zeros(scheduler, range.size(), range.begin);
    tree.hash->append(scheduler, tree.hash->hash_stretch(scheduler, window_.bytes(), range.begin));
}

void FileFeed::proceed_waiting_lanes() {
    // A lane that proceeds may use up a short window and read the next, which frees the others.
    for (bool moved = true; std::exchange(moved, false);) {
        for (const auto& lane : lanes()) {
            if (!lane->waiting || (lane->offset == window_.range.end && !at_end_)) continue;
            lane->waiting = false;
            moved = true;
            schedulers_->of(*lane->algorithm).proceed(*lane);
        }
    }
}

void FileFeed::suspend() {
    schedulers_->catch_up();
    for (const auto& lane : lanes()) {
        if (!lane->waiting && lane->digest.empty())
            schedulers_->of(*lane->algorithm).suspend(*lane);
    }
}

void FileFeed::resume(Schedulers& schedulers) {
    schedulers_ = &schedulers;
    for (const auto& lane : lanes()) {
        if (!lane->waiting && lane->digest.empty()) schedulers.of(*lane->algorithm).resume(*lane);
    }
}

std::uint64_t FileFeed::unhashed() const {
    const std::uint64_t hashed = lane_count_ == 0 ? window_.range.end : lanes_.front()->absorbed();
    const std::uint64_t end = size() + (split_file_ ? begin_ : 0);
    return pass_ended() ? 0 : end - std::min(end, hashed);
}

Pass FileFeed::end_pass() {
    for (Tree& tree : trees_) {
        if (tree.hash)
            tree.digest = tree.hash->finish(schedulers_->of(*tree.algorithm), window_.range.end);
        if (tree.digest.empty()) schedulers_->catch_up();
    }
    Pass pass{.bytes = window_.range.end, .intact = reader_.release(), .error = std::move(error_)};
    const AlgorithmList& algorithms = ticket_->request.algorithms;
    auto lane = lanes_.begin();
    auto tree = trees_.begin();
    for (std::size_t i = 0; i < algorithms.size(); ++i) {
        const Algorithm& algorithm = algorithms[i];
        if (algorithm.is_tree()) {
            pass.checksums.add({&algorithm, (tree++)->digest});
            continue;
        }
        Lane& ended = **lane++;
        Checksum checksum{&algorithm, ended.digest};
        if (!ended.states.empty() && pass.bytes == size())
            checksum.checkpoints = std::make_shared<const Checkpoints>(
                Checkpoints{size(), std::move(ended.states), failed_});
        pass.checksums.add(checksum);
    }
    return pass;
}

bool FileFeed::conclude() { return conclude(end_pass()); }

bool FileFeed::conclude(const Pass& pass) {
    const auto failed = [&](const Error& error) { return !fail(error); };
    if (pass.error) return failed(*pass.error);
    auto xattrs = ticket_->request.wants_xattrs ? read_xattrs(file_.fd.get()) : Xattrs{};
    if (!xattrs) return failed(xattrs.error());
    const auto flags = ticket_->request.wants_flags ? read_inode_flags(file_.fd.get()) : 0U;
    if (!flags) return failed(flags.error());
    auto after = speculative_.empty() && !file_.part ? status_of(file_.fd.get()) : file_.status;
    if (!after) return failed(after.error());
    if (ticket_->request.prefix && after->size >= size()) after = file_.status;

    switch (stability_->after_pass(pass, *after, context_.options().now())) {
        case StabilityCheck::Outcome::keeps_changing:
            return failed({0, "kept changing while it was read"});
        case StabilityCheck::Outcome::read_again:
            std::this_thread::sleep_for(stability_->pause());
            if (!after->same_version(file_.status)) failed_.reset();
            file_.status = *after;
            speculative_ = {};
            first_piece_ = begin_ = 0;
            // Without mapping, so that a failing disk gives its error rather than a signal.
            begin_reading(0);
            return false;
        case StabilityCheck::Outcome::stable: break;
    }
    ticket_->result = {.status = *after,
                       .checksums = pass.checksums,
                       .xattrs = std::move(*xattrs),
                       .flags = *flags};
    ticket_->result.status->size = pass.bytes;
    close();
    return true;
}

Pass FileFeed::read_stream(Ticket& ticket, const ByteStream& stream, Schedulers& schedulers) {
    ticket_ = &ticket;
    if (const auto& part = ticket.request.location.part) file_ = {Fd(), part->status(), part};
    reader_.start_stream(file_, &stream);
    run(schedulers);
    Pass pass = end_pass();
    for (std::size_t i = 0; i < pass.checksums.size() && !pass.error; ++i) {
        if (!has_usual_parts(*pass.checksums[i].algorithm, pass.checksums[i].digest, pass.bytes))
            pass.error = Error{0, "its parts depend on its size, which a pipe does not tell"};
    }
    return pass;
}

void FileFeed::read_stream(ReadContext& context, Ticket& ticket) {
    ReadResult& result = ticket.result = {};
    const bool is_standard_input = ticket.request.access == Access::standard_input;
    const auto opened = is_standard_input ? Fd() : Fd::open(ticket.request.location.path, O_RDONLY);
    const int fd = opened && !is_standard_input ? opened->get() : STDIN_FILENO;
    const auto status = opened ? status_of(fd) : opened.error();
    if (!status) {
        result.error = status.error();
        return;
    }
    Schedulers schedulers(context);
    Pass pass = FileFeed(context).read_stream(ticket, std::bind_front(read_full, fd), schedulers);
    result = {.status = *status,
              .checksums = pass.error ? Checksums() : pass.checksums,
              .error = pass.error};
    result.status->size = pass.bytes;
}

}  // namespace fhash
