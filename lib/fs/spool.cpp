#include "fs/spool.hpp"

#include <cstring>

#include "fs/output.hpp"

namespace fhash {
void fail_in_scratch(const Error& error) {
    throw Failure("cannot keep a temporary file in " + scratch_folder() + ": " + error.message +
                  "; set TMPDIR to another folder");
}

Scratch::Scratch(std::uint64_t memory)
    : block_size_(std::clamp(memory / (8 * fan_out), 4 * kib, 64 * kib)),
      // Half is left for the blocks that are being filled.
      spare_blocks_(memory / 2 / block_size_) {}

bool Scratch::reserve_memory() {
    if (spare_blocks_ == 0) return false;
    --spare_blocks_;
    return true;
}

std::uint64_t Scratch::allocate() {
    if (!file_) {
        auto file = open_scratch_file();
        if (!file) fail_in_scratch(file.error());
        file_ = std::move(*file);
    }
    if (free_offsets_.empty()) return std::exchange(file_size_, file_size_ + block_size_);
    const std::uint64_t offset = free_offsets_.back();
    free_offsets_.pop_back();
    return offset;
}

void Scratch::write(std::uint64_t offset, std::span<const std::byte> bytes) {
    const Bytes raw(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (const auto error = write_all_at(file_.get(), raw, offset)) fail_in_scratch(*error);
    bytes_written_ += bytes.size();
}

void Scratch::read(std::uint64_t offset, std::span<std::byte> bytes) const {
    const auto got = read_full_at(
        file_.get(), {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()}, offset);
    if (!got) fail_in_scratch(got.error());
    if (*got != bytes.size()) fail_in_scratch(Error::system(EIO));
}

void Spool<std::string>::add(std::string_view text) {
    const std::size_t size = text.size();
    bytes_.append({reinterpret_cast<const char*>(&size), sizeof size});
    bytes_.append(text);
}

bool Spool<std::string>::Reader::fill(std::size_t size) {
    for (text_.clear(); text_.size() < size;) {
        const auto part = bytes_.take(size - text_.size());
        if (part.empty()) return false;
        text_.append(part.data(), part.size());
    }
    return true;
}

const std::string* Spool<std::string>::Reader::next() {
    std::size_t size = 0;
    if (!fill(sizeof size)) return nullptr;
    std::memcpy(&size, text_.data(), sizeof size);
    return fill(size) ? &text_ : nullptr;
}

}  // namespace fhash
