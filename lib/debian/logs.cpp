#include "debian/logs.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"
#include "container/decompressor.hpp"
#include "debian/log_family.hpp"
#include "entry/rules.hpp"
#include "fs/listing.hpp"
#include "pipeline/read_now.hpp"

namespace fhash {
namespace {

/// The first bytes of what a compressed file holds.
class Unpacked final : public Message {
public:
    Unpacked(ReadContext& context, const OpenFile& file, std::uint64_t size)
        : file_(context, file, ""), left_(size) {}

    Bytes next_piece() override {
        const std::size_t got =
            file_.read(std::span(buffer_).first(std::min<std::uint64_t>(left_, buffer_.size())));
        left_ -= got;
        return Bytes(buffer_).first(got);
    }
    void finished(const Digest& result) override { digest = result; }

    Digest digest;

private:
    Decompressor file_;
    std::uint64_t left_;
    std::vector<std::uint8_t> buffer_ = std::vector<std::uint8_t>(64 * kib);
};

bool begins_with(const Location& file, const Entry& recorded, ReadContext& context,
                 Resolver& resolver) {
    const AlgorithmList algorithms = recorded.checksums.algorithms();
    if (!has_compressed_name(file.path) || has_compressed_name(recorded.path))
        return read_now(context,
                        {.location = file, .algorithms = algorithms, .prefix = recorded.size})
            .checksums.match(recorded.checksums);
    const auto opened = resolver.open(file);
    if (!opened || opened->status.type != FileType::file) return false;
    try {
        Unpacked content(context, *opened, recorded.size.value_or(0));
        Scheduler scheduler(context.choice(algorithms.best()));
        scheduler.start(content);
        scheduler.drain();
        return Checksums(algorithms.best(), content.digest).match(recorded.checksums);
    } catch (const Failure&) {
        return false;  // a damaged copy vouches for nothing
    }
}

std::optional<LogFamily::File> examine_log(const Location& file, Resolver& resolver) {
    const auto status = resolver.status(file);
    const auto at = resolver.locate(file);
    const auto born = at ? birth_time_at(at->folder, at->name) : std::nullopt;
    if (!status || !born) return std::nullopt;
    return LogFamily::File{.born = *born,
                           .written = status->mtime,
                           .is_empty = status->size == 0,
                           .is_compressed = has_compressed_name(file.path)};
}

}  // namespace

bool Logs::was_rotated_to(const Location& copy, const Entry& recorded, ReadContext& context) {
    if (recorded.checksums.empty() || recorded.size.value_or(0) == 0) return false;
    const std::string folder = copy.path.substr(0, copy.path.rfind('/') + 1);
    const Location origin{folder + std::string(base_name(recorded.path)),
                          std::min(copy.followed, folder.size()), copy.root};
    Resolver resolver;
    // Without the second, a log that holds only its usual heading would vouch for any edit.
    return begins_with(copy, recorded, context, resolver) &&
           !begins_with(origin, recorded, context, resolver);
}

Rotation Logs::rotation_of(const std::string& log) {
    std::call_once(read_once_, [&] { retention_ = LogRetention::of_system(root_); });
    return retention_.of(log);
}

bool Logs::still_begins_with(const Entry& recorded, ReadContext& context) {
    if (recorded.checksums.empty() || !recorded.size) return false;
    Resolver resolver;
    const auto place = [&](std::string_view path) { return Location::below(root_, path); };
    if (begins_with(place(recorded.path), recorded, context, resolver)) return true;

    const std::string_view folder = parent_path(recorded.path);
    const std::string_view log = unrotated_name(base_name(recorded.path));
    const auto opened = resolver.open(place(folder), O_DIRECTORY);
    const auto names = opened ? Listing::read(opened->fd.get()) : opened.error();
    if (!names) return false;
    LogFamily family;
    bool knows_all = true;
    for (std::size_t i = 0; i < names->size(); ++i) {
        const auto [name, type] = (*names)[i];
        if (type != FileType::file || family_name(name) != family_name(log)) continue;
        const Location file = place(join_path(folder, name));
        if (name != family_name(log) && begins_with(file, recorded, context, resolver)) return true;
        if (unrotated_name(name) != log) continue;
        const auto found = examine_log(file, resolver);
        knows_all &= found.has_value();
        if (name == log) family.log = found;
        if (name != log && found) family.copies.push_back(*found);
    }
    return knows_all && recorded.mtime &&
           family.has_rotated_out({.written = *recorded.mtime,
                                   .seen = recorded_at_,
                                   .is_of_copy = base_name(recorded.path) != log},
                                  rotation_of(join_path(folder, log)));
}

}  // namespace fhash
