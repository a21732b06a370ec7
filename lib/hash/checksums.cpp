#include "hash/checksums.hpp"

#include <algorithm>

namespace fhash {

AlgorithmList AlgorithmList::all() {
    AlgorithmList list;
    for (const Algorithm& algorithm : algorithms()) list.add(algorithm);
    return list;
}

void AlgorithmList::add(const Algorithm& algorithm) {
    if (!contains(algorithm)) add_again(algorithm);
}

void AlgorithmList::add_again(const Algorithm& algorithm) {
    rows_.at(size_++) = static_cast<std::uint8_t>(&algorithm - algorithms().data());
}

bool AlgorithmList::contains(const Algorithm& algorithm) const {
    for (std::size_t i = 0; i < size_; ++i) {
        if (&(*this)[i] == &algorithm) return true;
    }
    return false;
}

AlgorithmList AlgorithmList::followed_by(const AlgorithmList& more) const {
    AlgorithmList both = *this;
    for (std::size_t i = 0; i < more.size(); ++i) both.add(more[i]);
    return both;
}

AlgorithmList AlgorithmList::shared_with(const AlgorithmList& other) const {
    AlgorithmList shared;
    for (std::size_t i = 0; i < size_; ++i) {
        if (other.contains((*this)[i])) shared.add((*this)[i]);
    }
    return shared;
}

const Algorithm& AlgorithmList::best() const {
    const Algorithm* best = &(*this)[0];
    for (std::size_t i = 1; i < size_; ++i) {
        const Algorithm* const other = &(*this)[i];
        if (std::pair(other->broken, other) < std::pair(best->broken, best)) best = other;
    }
    return *best;
}

std::string AlgorithmList::names() const {
    std::string text;
    for (std::size_t i = 0; i < size_; ++i) text.append(i == 0 ? "" : ", ").append((*this)[i].name);
    return text;
}

Digest Checksum::after(std::size_t piece) const {
    return piece + 1 == Pieces(checkpoints->size).count()
               ? digest
               : Digest(checkpoints->before(piece + 1, *algorithm));
}

bool Checksum::operator==(const Checksum& other) const {
    return algorithm == other.algorithm && digest == other.digest &&
           (checkpoints == other.checkpoints ||
            (checkpoints && other.checkpoints && checkpoints->states == other.checkpoints->states));
}

bool Checksums::have_checkpoints_for(std::uint64_t content_size) const {
    const auto has_them = [&](const Checksum& checksum) {
        return checksum.checkpoints && checksum.checkpoints->size == content_size;
    };
    return has_them(first_) && std::all_of(rest_.begin(), rest_.end(), has_them);
}

std::size_t Checksums::checkpoint_memory() const {
    std::size_t total = 0;
    for (std::size_t i = 0; i < size(); ++i)
        total += (*this)[i].checkpoints ? (*this)[i].checkpoints->states.capacity() : 0;
    return total;
}

void Checksums::add(const Checksum& checksum) {
    if (empty()) {
        first_ = checksum;
    } else {
        rest_.push_back(checksum);
    }
}

const Checksum* Checksums::find(const Algorithm& algorithm) const {
    for (std::size_t i = 0; i < size(); ++i) {
        if ((*this)[i].algorithm == &algorithm) return &(*this)[i];
    }
    return nullptr;
}

AlgorithmList Checksums::algorithms() const {
    AlgorithmList list;
    for (std::size_t i = 0; i < size(); ++i) list.add(*(*this)[i].algorithm);
    return list;
}

bool Checksums::match(const Checksums& other) const {
    bool compared = false;
    for (std::size_t i = 0; i < size(); ++i) {
        const Checksum* const theirs = other.find(*(*this)[i].algorithm);
        if (theirs != nullptr && theirs->digest != (*this)[i].digest) return false;
        compared |= theirs != nullptr;
    }
    return compared;
}

}  // namespace fhash
