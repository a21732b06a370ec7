#include "missing/wanted_digests.hpp"

#include <algorithm>

namespace fhash {

WantedDigests::Key WantedDigests::key_of(const Checksum& checksum) {
    Key key{static_cast<std::uint8_t>(checksum.algorithm - algorithms().data())};
    const Bytes bytes = checksum.digest.bytes();
    std::copy_n(bytes.begin(), std::min(bytes.size(), key.size() - 1), key.begin() + 1);
    return key;
}

void WantedDigests::add(const Checksum& checksum) { keys_.push_back(key_of(checksum)); }

void WantedDigests::seal() {
    std::sort(keys_.begin(), keys_.end());
    found_.resize(keys_.size() + 1);
    claimed_ = found_;
}

std::size_t WantedDigests::index_of(const Checksum& checksum) const {
    const Key key = key_of(checksum);
    const auto place = std::lower_bound(keys_.begin(), keys_.end(), key);
    return place != keys_.end() && *place == key ? place - keys_.begin() : keys_.size();
}

bool WantedDigests::lacks(const Checksum& checksum) const {
    const std::size_t index = index_of(checksum);
    return index < keys_.size() && !found_[index];
}

bool WantedDigests::has_found(const Checksum& checksum) const { return found_[index_of(checksum)]; }

void WantedDigests::set_found(const Checksum& checksum) {
    if (const std::size_t index = index_of(checksum); index < keys_.size()) found_[index] = true;
}

void WantedDigests::settle_claims(bool believed) {
    for (std::size_t i = 0; believed && i < keys_.size(); ++i) found_[i] = found_[i] || claimed_[i];
    claimed_.assign(claimed_.size(), false);
}

}  // namespace fhash
