#pragma once

#include "hash/message.hpp"
#include "pipeline/file_reader.hpp"
#include "pipeline/reading.hpp"

namespace fhash {

/// A regular file as a message in a lane. It is used for one file after another, to keep its
/// buffer.
class FileFeed final : public Message {
public:
    explicit FileFeed(ReadContext& context) : reader_(context) {}

    /// Optional, between opening a file and taking its status. A small file that is read first
    /// needs one status call and not two: an old ctime afterwards shows that nothing happened.
    void speculative_read(int fd) {
        glanced_at_ = Timestamp::now();
        glance_ = reader_.speculative_read(fd);
    }
    void forget_glance() { glance_ = {}; }

    /// Returns whether the first piece is at hand; if not, the disk is fetching it.
    bool begin(Reading reading, std::size_t window) {
        reading_.emplace(std::move(reading));
        begin_pass(window);
        const bool whole = !glance_.empty() && glance_.size() == size();
        if (!whole || !reading_->ctime_predates(glanced_at_)) return reader_.prepare();
        reader_.use_glance(glance_);
        return true;
    }

    Ticket& ticket() const { return reading_->ticket(); }
    std::uint64_t size() const { return reading_->file().status.size; }
    std::uint64_t unhashed() const { return size() - std::min(size(), absorbed()); }
    bool left_lane() const { return !pass_.digest.empty(); }

    /// After it left its lane: true if the job has its result, false if it needs a lane again.
    bool conclude() {
        pass_.bytes = reader_.offset();
        pass_.intact = reader_.finish();
        const bool settled = reading_->conclude(pass_);
        if (settled) {
            reading_.reset();
        } else {
            begin_pass(0);
        }
        return settled;
    }

    Bytes next_piece() override {
        const auto piece = reader_.next();
        if (piece) return *piece;
        pass_.error = piece.error();
        return {};
    }

    void finished(const Digest& digest) override { pass_.digest = digest; }

private:
    void begin_pass(std::size_t window) {
        pass_ = {};
        reader_.start(reading_->file(), window, ticket().holds_hdd_slot);
    }

    FileReader reader_;
    std::optional<Reading> reading_;
    Reading::Pass pass_;
    Bytes glance_;
    Timestamp glanced_at_;
};

}  // namespace fhash
