#include "fs/batch_reader.hpp"

#include <fcntl.h>
#include <liburing.h>

#include <array>

#include "base/error.hpp"
#include "fs/sandbox.hpp"

namespace fhash {
namespace {

constexpr unsigned requests_per_file = 3;
// No slot has this number. UINT64_MAX would not do: liburing keeps it for its own timeouts.
constexpr std::uint64_t not_a_read = BatchReader::most_files;

// Older headers lack these flags of io_uring_setup(2).
constexpr unsigned submit_all = 1U << 7;
constexpr unsigned single_issuer = 1U << 12;
constexpr unsigned defer_task_run = 1U << 13;

constexpr auto empty_slots = [] {
    std::array<int, BatchReader::most_files> slots{};
    slots.fill(-1);
    return slots;
}();

/// The file is in the ring's descriptor table, at `slot`.
void queue_file(io_uring& ring, int folder, const BatchReader::File& file, unsigned slot) {
    const auto add = [&](unsigned flags, std::uint64_t tag, auto prepare) {
        io_uring_sqe* const request = io_uring_get_sqe(&ring);
        prepare(request);
        io_uring_sqe_set_flags(request, flags);
        request->user_data = tag;
    };
    const auto fd = static_cast<int>(slot);
    add(IOSQE_IO_LINK, not_a_read, [&](io_uring_sqe* request) {
        io_uring_prep_openat(request, folder, file.name,
                             O_RDONLY | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW | O_NOATIME, 0);
        request->splice_fd_in = fd + 1;  // file_index, by the name that older headers have too
    });
    // Unlike pread, a ring's read would take from a FIFO. This fails on one, and cancels the read.
    add(IOSQE_FIXED_FILE | IOSQE_IO_LINK, not_a_read, [&](io_uring_sqe* request) {
        io_uring_prep_fadvise(request, fd, 0, 0, POSIX_FADV_NORMAL);
    });
    add(IOSQE_FIXED_FILE, slot, [&](io_uring_sqe* request) {
        io_uring_prep_read(request, fd, file.buffer.data(),
                           static_cast<unsigned>(file.buffer.size()), 0);
        request->rw_flags = RWF_NOWAIT;
    });
}

}  // namespace

BatchReader::BatchReader(std::unique_ptr<io_uring> ring) : ring_(std::move(ring)) {}

BatchReader::~BatchReader() { io_uring_queue_exit(ring_.get()); }

std::unique_ptr<BatchReader> BatchReader::make() {
    if (!is_safe_to_call(OptionalCall::io_uring)) return nullptr;
    auto ring = std::make_unique<io_uring>();
    // A kernel that knows these flags also looks a slot up only after the open that fills it.
    constexpr unsigned flags = single_issuer | defer_task_run | submit_all;
    if (io_uring_queue_init(requests_per_file * most_files, ring.get(), flags) != 0) return nullptr;
    std::unique_ptr<BatchReader> reader(new BatchReader(std::move(ring)));
    if (io_uring_register_files(reader->ring_.get(), empty_slots.data(), most_files) != 0)
        return nullptr;
    return reader;
}

bool BatchReader::read(int folder, std::span<File> files) {
    const auto count = static_cast<unsigned>(files.size());
    for (unsigned slot = 0; slot < count; ++slot) queue_file(*ring_, folder, files[slot], slot);
    const int submitted = io_uring_submit_and_wait(ring_.get(), requests_per_file * count);
    // Whatever has been submitted may write to its buffer until it completes.
    for (int left = submitted; left > 0;) {
        io_uring_cqe* completion = nullptr;
        const int result = io_uring_wait_cqe(ring_.get(), &completion);
        if (result == -EINTR || result == -EAGAIN) continue;
        if (result != 0) throw Failure("io_uring", Error::system(-result));
        if (completion->user_data != not_a_read && completion->res > 0) {
            File& file = files[completion->user_data];
            file.content = file.buffer.first(completion->res);
        }
        io_uring_cqe_seen(ring_.get(), completion);
        --left;
    }
    auto closed = empty_slots;
    return io_uring_register_files_update(ring_.get(), 0, closed.data(), count) >= 0 &&
           submitted == static_cast<int>(requests_per_file * count);
}

}  // namespace fhash
