#include "fs/byte_spool.hpp"

#include "fs/output.hpp"

namespace fhash {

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

std::string ByteSpool::get(std::uint64_t offset, std::size_t size) const {
    if (offset >= spilled_) return rest_.substr(offset - spilled_, size);
    std::string bytes(size, '\0');
    const auto got =
        read_full_at(file_.get(), {reinterpret_cast<std::uint8_t*>(bytes.data()), size}, offset);
    if (!got || *got != size)
        throw Failure("a temporary file in " + scratch_folder(),
                      got ? Error::system(EIO) : got.error());
    return bytes;
}

}  // namespace fhash
