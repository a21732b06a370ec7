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
        return {cached_.data() + (offset - cached_offset_), size};
    auto part = bytes_.read(offset, cached_, std::max<std::size_t>(size, 4 * kib));  // reads ahead
    if (part.data() != cached_.data()) {
        if (part.size() >= size) return {part.data(), size};
        cached_.assign(part.begin(), part.end());
    }
    cached_offset_ = offset;
    for (std::vector<char> buffer; cached_.size() < size && !part.empty();) {
        const std::size_t rest = size - cached_.size();
        part = bytes_.read(offset + cached_.size(), buffer, rest);
        part = part.first(std::min(part.size(), rest));
        cached_.insert(cached_.end(), part.begin(), part.end());
    }
    return {cached_.data(), std::min(size, cached_.size())};
}

void ByteSpool::overwrite(std::uint64_t offset, std::string_view bytes) {
    cached_.clear();
    bytes_.overwrite(offset, bytes);
}

}  // namespace fhash
