#include "fs/byte_spool.hpp"

#include <algorithm>

#include "fs/output.hpp"

namespace fhash {
namespace {

constexpr std::size_t read_ahead_size = 4 * kib;

Failure scratch_failure(const Error& error) {
    return {"a temporary file in " + scratch_folder(), error};
}

}  // namespace

std::uint64_t ByteSpool::add(std::string_view bytes) {
    if (rest_.size() >= memory_) spill();
    rest_ += bytes;
    return spilled_ + rest_.size() - bytes.size();
}

void ByteSpool::spill() {
    if (!file_) {
        if (auto opened = open_scratch_file()) file_ = std::move(*opened);
    }
    if (!file_ || write_all(file_.get(), bytes_of(rest_))) {
        memory_ = SIZE_MAX;
        return;
    }
    spilled_ += rest_.size();
    rest_.clear();
}

std::string_view ByteSpool::get(std::uint64_t offset, std::size_t size) const {
    if (offset >= spilled_) return std::string_view(rest_).substr(offset - spilled_, size);
    if (offset < cached_offset_ || offset + size > cached_offset_ + cached_.size()) {
        cached_offset_ = offset;
        cached_.resize(std::min<std::uint64_t>(std::max(size, read_ahead_size), spilled_ - offset));
        const auto got = read_full_at(file_.get(), writable_bytes_of(cached_), offset);
        if (!got || *got != cached_.size()) {
            cached_.clear();
            throw scratch_failure(got ? Error::system(EIO) : got.error());
        }
    }
    return std::string_view(cached_).substr(offset - cached_offset_, size);
}

void ByteSpool::overwrite(std::uint64_t offset, std::string_view bytes) {
    if (offset >= spilled_) {
        rest_.replace(offset - spilled_, bytes.size(), bytes);
        return;
    }
    cached_.clear();
    if (const auto error = write_all_at(file_.get(), bytes_of(bytes), offset))
        throw scratch_failure(*error);
}

}  // namespace fhash
