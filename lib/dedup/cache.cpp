#include "dedup/cache.hpp"

#include <fcntl.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <thread>

#include "base/path.hpp"
#include "base/raw_bytes.hpp"
#include "dedup/quick_hash.hpp"
#include "fs/identity.hpp"
#include "pipeline/stability.hpp"

namespace fhash::dedup {
namespace {

constexpr std::string_view cache_format = "fhash-dedup-cache ";
constexpr std::string_view cache_header = "fhash-dedup-cache 1\n";
constexpr std::string_view cache_trailer = "end of fhash-dedup-cache\n";
constexpr std::size_t longest_record = 64 * mib;

using FileVersion = std::array<std::uint64_t, 6>;

FileVersion version_of(const FileStatus& status) {
    return {status.id.inode,
            status.size,
            static_cast<std::uint64_t>(status.mtime.seconds),
            status.mtime.nanoseconds,
            static_cast<std::uint64_t>(status.ctime.seconds),
            status.ctime.nanoseconds};
}

/// Fewer bytes at the end of the file, and none after an error.
std::string bytes_at(const Fd& file, std::uint64_t offset, std::size_t size) {
    auto bytes = read_text_at(file.get(), size, offset);
    return bytes ? std::move(*bytes) : std::string();
}

std::uint64_t check_value_of(std::string_view record) {
    return quick_hash(bytes_of(record.substr(sizeof(std::uint64_t))), 0);
}

}  // namespace

struct Cache::Key {
    /// Where the inode number is unique: its file system, or else only its path.
    std::uint64_t scope;
    FileVersion version;
    CacheItem item;

    std::uint32_t hash() const {
        return static_cast<std::uint32_t>(quick_hash(bytes_of(raw_bytes(*this)), 0));
    }
    bool operator==(const Key&) const = default;
};

/// The path and the value follow it.
struct Cache::Head {
    std::uint64_t check;
    Key key;
    std::uint32_t path_size;
    std::uint32_t value_size;

    std::size_t record_size() const { return sizeof(Head) + path_size + value_size; }
};

Cache::Cache(std::string path, Notify notify) : path_(std::move(path)), notify_(std::move(notify)) {
    static_assert(std::has_unique_object_representations_v<Head> && sizeof(Head) == 104);
    if (!is_on()) return;
    if (path_ == "-") throw Failure("--cache needs a regular file");
    here_ = real_path(".").or_fail("the current folder");
    const auto status = status_of(path_);
    if (!status && status.error().code == ENOENT) {
        real_folder_path(path_).or_fail(path_);
        return;
    }
    if (!status) throw Failure(path_, status.error());
    if (status->type != FileType::file) throw Failure(path_ + ": --cache needs a regular file");
    old_ = Fd::open(path_, O_RDONLY).or_fail(path_);
    if (is_cache_file(status->size)) {
        load(status->size);
    } else {
        notify_(Severity::warning, std::exchange(path_, "") +
                                       ": not a cache of fhash dedup, so it is neither used nor "
                                       "replaced; remove it to start a cache there");
    }
}

/// A damaged cache still shows one of its ends, unless a crash has left it empty or all zeros.
bool Cache::is_cache_file(std::uint64_t size) const {
    const std::string start = bytes_at(old_, 0, cache_format.size());
    if (start.size() == std::min<std::uint64_t>(size, cache_format.size()) &&
        cache_format.starts_with(start))
        return true;
    if (size >= cache_trailer.size() &&
        bytes_at(old_, size - cache_trailer.size(), cache_trailer.size()) == cache_trailer)
        return true;
    for (std::uint64_t offset = 0; offset < size; offset += mib) {
        const std::string block = bytes_at(old_, offset, mib);
        if (block.empty() || block.find_first_not_of('\0') != block.npos) return false;
    }
    return true;
}

void Cache::load(std::uint64_t size) {
    if (bytes_at(old_, 0, cache_header.size()) == cache_header) {
        offsets_.push_back(cache_header.size());
        const std::uint64_t end = for_each_record([&](std::string_view record) {
            slots_.push_back({from_raw_bytes<Head>(record).key.hash(),
                              static_cast<std::uint32_t>(slots_.size())});
            offsets_.push_back(offsets_.back() + record.size());
        });
        is_whole_ = bytes_at(old_, end, cache_trailer.size() + 1) == cache_trailer;
    }
    std::sort(slots_.begin(), slots_.end());
    is_live_ = std::vector<std::atomic<bool>>(slots_.size());
    if (!is_whole_) {
        notify_(Severity::note, path_ + ": the cache is " +
                                    (size == 0 ? "empty" : "damaged or of another version") +
                                    ", and is rebuilt");
    }
}

std::uint64_t Cache::for_each_record(const std::function<void(std::string_view)>& visit) const {
    std::uint64_t offset = cache_header.size();
    std::string buffer;
    std::string_view rest;
    const auto has = [&](std::size_t size) {
        if (rest.size() < size)
            rest = buffer = bytes_at(old_, offset, std::max<std::size_t>(size, 120 * kib));
        return rest.size() >= size;
    };
    for (std::uint32_t count = 0; count < UINT32_MAX && has(sizeof(Head)); ++count) {
        const auto head = from_raw_bytes<Head>(rest);
        const std::size_t size = head.record_size();
        if (size > longest_record || !has(size) ||
            check_value_of(rest.substr(0, size)) != head.check)
            break;
        visit(rest.substr(0, size));
        rest.remove_prefix(size);
        offset += size;
    }
    return offset;
}

Cache::Key Cache::key_of(const File& file, const CacheItem& item) {
    const std::uint64_t device = file.status.id.device;
    const std::scoped_lock lock(mutex_);
    const auto [known, is_new] = file_systems_.try_emplace(device);
    std::optional<std::uint64_t>& id = known->second;
    // Unlike a device number, most file systems' own id outlasts a reboot.
    struct statvfs system {};
    if (is_new && has_unique_id(file.path()) && statvfs(file.path().c_str(), &system) == 0)
        id = system.f_fsid != 0 ? system.f_fsid : device;
    return {id ? *id : quick_hash(bytes_of(normal_path(join_path(here_, file.path()))), 0),
            version_of(file.status), item};
}

std::optional<std::string> Cache::find(const File& file, const CacheItem& item) {
    if (!is_on() || file.is_device()) return std::nullopt;
    const Key key = key_of(file, item);
    const auto [first, end] = std::equal_range(slots_.begin(), slots_.end(), Slot{key.hash(), 0});
    for (const Slot& slot : std::span(first, end)) {
        const std::uint64_t offset = offsets_[slot.record];
        std::string record = bytes_at(old_, offset, offsets_[slot.record + 1] - offset);
        if (record.size() < sizeof(Head)) continue;
        const auto head = from_raw_bytes<Head>(record);
        if (head.key != key || head.check != check_value_of(record)) continue;
        is_live_[slot.record] = true;
        record.erase(0, sizeof head + head.path_size);
        return record;
    }
    std::this_thread::sleep_for(rest_of_tick(file.status, Timestamp::now()));
    return std::nullopt;
}

void Cache::add(const File& file, const CacheItem& item, std::string_view value) {
    if (!is_on() || file.is_device()) return;
    const std::string path = join_path(here_, file.path());
    const Head head{0, key_of(file, item), static_cast<std::uint32_t>(path.size()),
                    static_cast<std::uint32_t>(value.size())};
    std::string record(raw_bytes(head));
    record.append(path).append(value);
    record.replace(0, sizeof head.check, raw_bytes(check_value_of(record)));
    write(record);
}

void Cache::write(std::string_view bytes) {
    if (has_failed_) return;
    try {
        if (!new_) new_.emplace(path_, 0600).write(cache_header);
        new_->write(bytes);
    } catch (const Failure& failure) {
        disable(failure);
    }
}

void Cache::disable(const Failure& failure) {
    has_failed_ = true;
    new_.reset();
    notify_(Severity::error, failure.what());
}

/// A record that this run has not used may serve another, with other operands or chunkings.
/// Returns whether any is of no use.
bool Cache::drop_obsolete() {
    const auto all_live = [&] {
        return std::all_of(is_live_.begin(), is_live_.end(),
                           [](const std::atomic<bool>& live) { return live.load(); });
    };
    if (all_live()) return false;
    Resolver resolver;
    Location last;
    Result<FileStatus> status = Error();
    std::size_t number = 0;
    for_each_record([&](std::string_view record) {
        if (number == is_live_.size() || is_live_[number++]) return;
        const auto head = from_raw_bytes<Head>(record);
        const std::string_view path = record.substr(sizeof head, head.path_size);
        if (path != last.path) status = resolver.status(last = {std::string(path)});
        is_live_[number - 1] = status && version_of(*status) == head.key.version;
    });
    return !all_live();
}

void Cache::commit() {
    if (!is_on() || (!drop_obsolete() && is_whole_ && !new_)) return;
    std::size_t number = 0;
    if (!is_live_.empty()) {
        for_each_record([&](std::string_view record) {
            if (number < is_live_.size() && is_live_[number++]) write(record);
        });
    }
    write(cache_trailer);
    try {
        if (new_) new_->commit();
    } catch (const Failure& failure) {
        disable(failure);
    }
}

}  // namespace fhash::dedup
