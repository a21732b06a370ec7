#include "dedup/spool.hpp"

#include <unistd.h>

#include "fs/output.hpp"

namespace fhash::dedup {

Scratch::Scratch(std::uint64_t memory, const char* purpose)
    : purpose_(purpose),
      block_size_(std::clamp(memory / (8 * fan_out), 4 * kib, 64 * kib)),
      // Half is left for the blocks that are being filled.
      spare_blocks_(memory / 2 / block_size_) {}

bool Scratch::reserve_memory() {
    if (spare_blocks_ == 0) return false;
    --spare_blocks_;
    return true;
}

void Scratch::create() {
    auto file = open_scratch_file();
    if (!file) fail(file.error());
    file_ = std::move(*file);
}

std::uint64_t Scratch::write(Bytes block) {
    if (!file_) create();
    if (free_offsets_.empty()) release(std::exchange(file_size_, file_size_ + block_size_));
    const std::uint64_t offset = free_offsets_.back();
    free_offsets_.pop_back();
    if (retry([&] { return lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET); }) < 0)
        fail(Error::last());
    if (const auto error = write_all(file_.get(), block)) fail(*error);
    bytes_written_ += block.size();
    return offset;
}

void Scratch::read(std::uint64_t offset, std::span<std::uint8_t> block) {
    const auto got = read_full_at(file_.get(), block, offset);
    if (!got) fail(got.error());
    if (*got != block.size()) fail(Error::system(EIO));
}

void Scratch::fail(const Error& error) const {
    throw Failure("cannot keep " + std::string(purpose_) + " in " + scratch_folder() + ": " +
                  error.message + "; set TMPDIR to another folder, or raise --memory");
}

}  // namespace fhash::dedup
