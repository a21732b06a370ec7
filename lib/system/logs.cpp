#include "system/logs.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

#include "base/path.hpp"
#include "entry/rules.hpp"
#include "fs/listing.hpp"
#include "pipeline/read_now.hpp"

namespace fhash {
namespace {

/// The first bytes of what a gzip file holds.
class Unzipped final : public Message {
public:
    Unzipped(const OpenFile& file, std::uint64_t size)
        : file_(gzdopen(dup(file.fd.get()), "rb"), gzclose), left_(size) {}

    Bytes next_piece() override {
        const auto wanted = static_cast<unsigned>(std::min<std::uint64_t>(left_, buffer_.size()));
        const auto got =
            static_cast<std::size_t>(std::max(gzread(file_.get(), buffer_.data(), wanted), 0));
        left_ -= got;
        return Bytes(buffer_).first(got);
    }
    void finished(const Digest& result) override { digest = result; }

    Digest digest;

private:
    std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
    std::uint64_t left_;
    std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(64 * kib);
};

bool begins_with(const Location& file, const Entry& recorded, ReadContext& context,
                 Resolver& resolver) {
    const AlgorithmList algorithms = recorded.checksums.algorithms();
    if (!file.path.ends_with(".gz") || recorded.path.ends_with(".gz"))
        return read_now(context,
                        {.location = file, .algorithms = algorithms, .prefix = recorded.size})
            .checksums.match(recorded.checksums);
    const auto opened = resolver.open(file);
    if (!opened || opened->status.type != FileType::file) return false;
    Unzipped content(*opened, recorded.size.value_or(0));
    Scheduler scheduler(context.choice(algorithms.best()));
    scheduler.start(content);
    scheduler.drain();
    return Checksums(algorithms.best(), content.digest).match(recorded.checksums);
}

}  // namespace

std::size_t Logs::copies_kept(const std::string& log) {
    constexpr std::size_t assumed = 2;
    std::call_once(read_once_, [&] { retention_ = LogRetention::of_system(root_); });
    return retention_.copies_of(log).value_or(assumed);
}

bool Logs::still_begin_with(const Entry& recorded, ReadContext& context) {
    if (recorded.checksums.empty() || !recorded.size) return false;
    Resolver resolver;
    const auto place = [&](std::string_view path) { return Location::below(root_, path); };
    if (begins_with(place(recorded.path), recorded, context, resolver)) return true;

    const std::string_view folder = parent_path(recorded.path);
    const std::string_view log = unrotated_name(base_name(recorded.path));
    const auto opened = resolver.open(place(folder), O_DIRECTORY);
    const auto names = opened ? Listing::read(opened->fd.get()) : opened.error();
    if (!names) return false;
    std::size_t copies = 0;
    bool all_are_newer = true;
    for (std::size_t i = 0; i < names->size(); ++i) {
        const auto [name, type] = (*names)[i];
        if (type != FileType::file || name == log || unrotated_name(name) != log) continue;
        const Location copy = place(join_path(folder, name));
        if (begins_with(copy, recorded, context, resolver)) return true;
        const auto status = resolver.status(copy);
        all_are_newer &= status && recorded.mtime && status->mtime > *recorded.mtime;
        ++copies;
    }
    return copies > 0 && all_are_newer && copies >= copies_kept(join_path(folder, log));
}

}  // namespace fhash
