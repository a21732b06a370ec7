#include "pipeline/stream.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "hash/merkle.hpp"

namespace fhash {
namespace {

class StreamFeed final : public Message {
public:
    StreamFeed(ReadContext& context, int fd) : context_(context), fd_(fd) {}

    Bytes next_piece() override {
        if (ended_) return {};
        const auto got = read_full(fd_, buffer_);
        if (!got) error = got.error();
        const std::size_t size = got ? *got : 0;
        ended_ = size < buffer_.size();  // a terminal would wait for a second end
        bytes += size;
        context_.count_read(size);
        return Bytes(buffer_).first(size);
    }

    void finished(const Digest& result) override { digest = result; }

    Digest digest;
    std::uint64_t bytes = 0;
    std::optional<Error> error;

private:
    ReadContext& context_;
    int fd_;
    bool ended_ = false;
    std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(64 * kib);  // as a pipe holds
};

FileResult hash_descriptor(ReadContext& context, const Algorithm& algorithm, int fd) {
    auto status = status_of(fd);
    if (!status) return {.error = status.error()};

    Scheduler scheduler(context.choice(algorithm));
    StreamFeed feed(context, fd);
    if (algorithm.merkle) {
        MerkleTree tree;
        for (Bytes piece = feed.next_piece(); !piece.empty(); piece = feed.next_piece()) {
            tree.add_leaves(scheduler, MerkleTree::hash_blocks(scheduler, piece));
        }
        feed.finished(tree.finish(scheduler, feed.bytes));
    } else {
        scheduler.start(feed);
        scheduler.drain();
    }
    context.record(scheduler);
    status->size = feed.bytes;
    return {.status = *status, .digest = feed.error ? Digest() : feed.digest, .error = feed.error};
}

}  // namespace

void hash_stream(ReadContext& context, FileJob& job) {
    if (job.source == FileJob::Source::standard_input) {
        job.result = hash_descriptor(context, *job.algorithm, STDIN_FILENO);
    } else if (const auto fd = Fd::open(job.location.path, O_RDONLY)) {
        job.result = hash_descriptor(context, *job.algorithm, fd->get());
    } else {
        job.result.error = fd.error();
    }
}

}  // namespace fhash
