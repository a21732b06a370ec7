#include "fs/byte_spool.hpp"

namespace fhash {

// A Scratch leaves half of its memory for the open blocks of many spools, and here is only one.
ByteSpool::ByteSpool(std::size_t memory)
    : scratch_(std::make_unique<Scratch>(2 * std::min(memory, SIZE_MAX / 2))), bytes_(*scratch_) {}

std::uint64_t ByteSpool::add(std::string_view bytes) {
    bytes_.append(bytes);
    return bytes_.size() - bytes.size();
}

std::string_view ByteSpool::get(std::uint64_t offset, std::size_t size) const {
    if (offset >= cached_offset_ && offset + size <= cached_offset_ + cached_.size())
        return std::string_view(cached_).substr(offset - cached_offset_, size);
    const std::size_t limit = std::max<std::size_t>(size, 4 * kib);  // reads ahead
    auto part = bytes_.read(offset, buffer_, limit);
    if (part.size() >= size && part.data() != buffer_.data()) return {part.data(), size};
    cached_offset_ = offset;
    cached_.assign(part.data(), part.size());
    while (cached_.size() < size && !part.empty()) {
        part = bytes_.read(offset + cached_.size(), buffer_, limit);
        cached_.append(part.data(), std::min(part.size(), limit));
    }
    return std::string_view(cached_).substr(0, size);
}

void ByteSpool::overwrite(std::uint64_t offset, std::string_view bytes) {
    cached_.clear();
    bytes_.overwrite(offset, bytes);
}

}  // namespace fhash
