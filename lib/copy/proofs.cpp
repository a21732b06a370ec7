#include "copy/proofs.hpp"

#include "entry/content.hpp"

namespace fhash::copy {
namespace {

std::uint64_t stamp_of(std::uint64_t size, Timestamp mtime) {
    return mix(size, mtime.seconds, mtime.nanoseconds) | 1;
}

}  // namespace

std::size_t Proofs::add_file(const Entry& file) {
    const std::scoped_lock lock(mutex_);
    files_.add(file);
    keys_.push_back(text_key(file.path));
    for (auto& stamps : stamps_) stamps.push_back(0);
    std::size_t first = keys_.size() - 1;
    if (2 * keys_.size() > slots_.size()) {
        slots_.assign(2 * slots_.size(), 0);
        first = 0;
    }
    for (std::size_t number = first; number < keys_.size(); ++number) {
        std::size_t slot = keys_[number] % slots_.size();
        while (slots_[slot] != 0) slot = (slot + 1) % slots_.size();
        slots_[slot] = static_cast<std::uint32_t>(number + 1);
    }
    return keys_.size() - 1;
}

void Proofs::add_proof(std::size_t target, std::size_t file, const FileStatus& status) {
    const std::scoped_lock lock(mutex_);
    stamps_[target][file] = stamp_of(status.size, status.mtime);
}

Checksums Proofs::content_of(std::size_t target, const Entry& found) {
    if (!found.size || !found.mtime) return {};
    const std::uint64_t key = text_key(found.path);
    const std::scoped_lock lock(mutex_);
    for (std::size_t slot = key % slots_.size(); slots_[slot] != 0;
         slot = (slot + 1) % slots_.size()) {
        const std::size_t number = slots_[slot] - 1;
        if (keys_[number] != key || stamps_[target][number] != stamp_of(*found.size, *found.mtime))
            continue;
        if (Entry file = files_[number]; file.path == found.path) return std::move(file.checksums);
    }
    return {};
}

}  // namespace fhash::copy
