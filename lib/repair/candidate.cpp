#include "repair/candidate.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/path.hpp"
#include "fs/output.hpp"
#include "pipeline/read_now.hpp"

namespace fhash::repair {

Location Candidate::beside(const Location& file) {
    Location location = file;
    location.path.replace(file.path.rfind('/') + 1, std::string::npos,
                          temporary_prefix(base_name(file.path)) + "repair");
    return location;
}

Candidate::Candidate(Location location, std::uint64_t size, bool keeps_holes)
    : location_(std::move(location)), size_(size), keeps_holes_(keeps_holes) {
    Resolver resolver;
    const Resolver::At at = resolver.locate(location_).or_fail("cannot write " + location_.path);
    const DeferInterrupts until_registered;
    unlinkat(at.folder, at.name, 0);
    file_ = Fd::open_at(at.folder, at.name, O_RDWR | O_CREAT | O_EXCL, 0600)
                .or_fail("cannot write " + location_.path);
    name_ = std::make_unique<TemporaryName>(location_.path);
    check(attempt([&] { return ftruncate(fd(), static_cast<off_t>(size)); }));
}

void Candidate::check(const std::optional<Error>& error) const {
    if (error) throw Failure("cannot write " + location_.path, *error);
}

void Candidate::write(std::uint64_t offset, Bytes bytes) {
    const Range range{offset, offset + bytes.size()};
    const bool is_first = offset >= std::exchange(written_, std::max(written_, range.end));
    if (bytes.empty() || (is_first && keeps_holes_ && Window{range, bytes.data()}.is_zeros(range)))
        return;
    check(write_all_at(fd(), bytes, offset));
    // The disk then works while we do.
    constexpr std::uint64_t write_behind = 8 * mib;
    if (is_first && range.end % write_behind == 0)
        sync_file_range(fd(), static_cast<off_t>(range.end - write_behind), write_behind,
                        SYNC_FILE_RANGE_WRITE);
}

void Candidate::read(std::uint64_t offset, std::span<std::uint8_t> into) const {
    if (read_full_at(fd(), into, offset).or_fail(location_.path) != into.size())
        throw Failure(location_.path, Error::system(EIO));
}

bool Candidate::proves_to_be(const Checksums& recorded, ReadContext& context) {
    // In this order, the hash runs while the disk catches up.
    const ReadResult result =
        read_now(context, {.location = location_, .algorithms = recorded.algorithms()});
    check(attempt([&] { return fsync(fd()); }));
    if (result.error) throw Failure(location_.path, *result.error);
    return result.checksums.match(recorded) && result.status &&
           result.status->id == status_of(fd()).or_fail(location_.path).id;
}

}  // namespace fhash::repair
