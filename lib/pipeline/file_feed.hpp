#pragma once

#include "hash/tree_hash.hpp"
#include "pipeline/read_request.hpp"
#include "pipeline/stability.hpp"
#include "pipeline/workspace.hpp"

namespace fhash {

class SplitFile;

/// Answers one request: reads the file once, and lends each window to every algorithm. The next
/// window is read when all have absorbed the last. Used for one file after another.
class FileFeed {
public:
    explicit FileFeed(ReadContext& context) : context_(context), reader_(context) {}
    FileFeed(const FileFeed&) = delete;

    /// Opens the ticket's regular file. If that fails, the ticket has its result.
    ///
    /// With `speculate`, a small file is read before its status is taken. That saves the second
    /// status, as an old ctime then shows that nothing happened meanwhile.
    bool open(Ticket& ticket, Resolver& resolver, bool speculate);
    /// In place of open(): a speculative read into speculative_buffer(), which `began` before the
    /// status was taken. False, with the ticket untouched, unless that status vouches for it.
    bool adopt(Ticket& ticket, Bytes content, const FileStatus& status, Timestamp began);
    std::span<std::uint8_t> speculative_buffer() { return reader_.speculative_buffer(); }
    /// The whole content is at hand, and the file need not be looked at again.
    bool is_vouched_for() const { return !speculative_.empty(); }
    void close();
    void begin_reading(std::size_t map_size);
    /// The same. Returns whether the first window is at hand; if not, the disk is fetching it.
    bool prefetch(std::size_t map_size);

    /// In place of open() and prefetch(). The pass is then the split file's to conclude.
    bool open_piece(std::shared_ptr<SplitFile> file, std::size_t piece, std::size_t map_size);
    /// Null unless it reads a piece.
    const std::shared_ptr<SplitFile>& split_file() const { return split_file_; }
    std::size_t piece() const { return first_piece_; }
    /// Makes the next pass start at the checkpoint before that piece, which has been proved.
    void go_on_from(std::size_t piece, const std::bitset<Pieces::most>& failed,
                    std::size_t map_size);

    /// Begins a pass in these schedulers' lanes.
    void start(Schedulers& schedulers);
    /// A whole pass, in schedulers that have nothing else to do.
    void run(Schedulers& schedulers);
    /// After a scheduler's step: puts back the lanes that waited for a window which has come. With
    /// only trees, which take no lane, it reads the next window.
    void proceed() {
        // The hash hides the wait for memory, so the sink follows it and finds all in the cache.
        if (lane_count_ > 0)
            feed_sink(lanes_.front()->absorbed() / direct_alignment * direct_alignment);
        if (lane_count_ > 1) proceed_waiting_lanes();
        if (lane_count_ == 0 && !at_end_) read_window();
    }
    /// It is only hashed as a tree, and big enough to have no use for other files beside it.
    bool fills_lanes_alone() const;
    bool pass_ended() const { return at_end_ && lanes_finished_ == lane_count_; }
    Pass end_pass();
    /// In place of that: true if the ticket has its result, false if start() must be called again.
    bool conclude();
    /// The same for a pass that was made elsewhere.
    bool conclude(const Pass& pass);

    /// Takes a half-hashed file out of one thread's lanes, for resume() on another.
    void suspend();
    void resume(Schedulers& schedulers);

    Ticket& ticket() const { return *ticket_; }
    const OpenFile& file() const { return file_; }
    /// Of the file, or of the piece.
    std::uint64_t size() const { return file_.status.size; }
    std::uint64_t unhashed() const;

    /// Reads a pipe, a device or standard input to its end, on this thread.
    static void read_stream(ReadContext& context, Ticket& ticket);
    /// The same for any stream, in schedulers that have nothing else to do. If it is made of what
    /// has been read already, the request's location is a part in memory, of its size.
    Pass read_stream(Ticket& ticket, const ByteStream& stream, Schedulers& schedulers);

private:
    /// One chained algorithm's way through the windows.
    class Lane final : public Message {
    public:
        explicit Lane(FileFeed& feed) : feed_(feed) {}

        bool has_piece() override;
        Bytes next_piece() override;
        void finished(const Digest& result) override;
        using Message::absorbed;

        const Algorithm* algorithm = nullptr;
        std::optional<std::uint64_t> part_size;
        std::uint64_t offset = 0;  // up to which it has taken pieces
        bool waiting = false;
        Digest digest;
        std::string states;  // at the checkpoints so far

    private:
        FileFeed& feed_;
    };

    struct Tree {
        const Algorithm* algorithm;
        std::unique_ptr<TreeHash> hash;  // null if the file is one small window, or none has come
        Digest digest;                   // of such a file
    };

    std::span<const std::unique_ptr<Lane>> lanes() const { return {lanes_.data(), lane_count_}; }
    bool fail(Error error);
    void take_speculative_read(Bytes content, Timestamp began);
    void read_window();
    void feed_sink(std::uint64_t end);
    void feed_tree(Tree& tree);
    void proceed_waiting_lanes();
    void start_lane(Lane& lane);

    ReadContext& context_;
    FileReader reader_;
    Ticket* ticket_ = nullptr;
    OpenFile file_;
    std::optional<StabilityCheck> stability_;
    Bytes speculative_;  // the whole file, if its ctime vouches for that

    std::shared_ptr<SplitFile> split_file_;
    std::size_t first_piece_ = 0;
    std::uint64_t begin_ = 0;     // of that piece
    std::uint64_t interval_ = 0;  // between the checkpoints that this pass notes, if any
    std::bitset<Pieces::most> failed_;

    Schedulers* schedulers_ = nullptr;
    std::vector<std::unique_ptr<Lane>> lanes_;  // kept for later files
    std::size_t lane_count_ = 0;
    std::size_t lanes_finished_ = 0;
    std::vector<Tree> trees_;
    std::uint64_t longest_hole_ = 0;
    Window window_;
    std::uint64_t sunk_ = 0;  // how much the request's sink has seen
    bool at_end_ = false;
    std::optional<Error> error_;
};

/// One thread's idle feeds. The last that was used comes first, as its buffer is in the cache.
class FeedPool {
public:
    explicit FeedPool(ReadContext& context) : context_(context) {}

    std::unique_ptr<FileFeed> take() {
        if (idle_.empty()) return std::make_unique<FileFeed>(context_);
        std::unique_ptr<FileFeed> feed = std::move(idle_.back());
        idle_.pop_back();
        return feed;
    }
    void give_back(std::unique_ptr<FileFeed> feed) {
        feed->close();
        idle_.push_back(std::move(feed));
    }

private:
    ReadContext& context_;
    std::vector<std::unique_ptr<FileFeed>> idle_;
};

}  // namespace fhash
