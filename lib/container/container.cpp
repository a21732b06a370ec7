#include "container/container.hpp"

#include <fcntl.h>

#include <set>

#include "base/path.hpp"
#include "container/decompressor.hpp"
#include "container/libarchive.hpp"
#include "entry/content.hpp"
#include "fs/output.hpp"
#include "fs/page_cache.hpp"
#include "pipeline/pipeline.hpp"
#include "pipeline/read_now.hpp"

namespace fhash {
namespace {

constexpr std::size_t signature_size = 512;

std::string without_final_slashes(const std::string& path) {
    return path.substr(0, path.find_last_not_of('/') + 1);
}

bool begins_as_zip(std::string_view start) {
    return start.starts_with("PK\3\4") || start.starts_with("PK\5\6") ||
           start.starts_with("PK\7\x08");
}

const Algorithm& crc32_algorithm() {
    static const Algorithm& algorithm = algorithm_named("crc32");
    return algorithm;
}

std::uint32_t value_of(const Digest& crc) {
    std::uint32_t value = 0;
    for (const std::uint8_t byte : crc.bytes()) value = value << 8 | byte;
    return value;
}

ByteStream stream_of(const FilePart& part) {
    return [part, offset = std::uint64_t{0}](std::span<std::uint8_t> buffer) mutable {
        buffer = buffer.first(std::min<std::uint64_t>(buffer.size(), part.size - offset));
        const std::uint64_t at = std::exchange(offset, offset + buffer.size());
        if (part.fd >= 0) return read_full_at(part.fd, buffer, part.begin + at);
        std::copy_n(part.data + at, buffer.size(), buffer.begin());
        return Result<std::size_t>(buffer.size());
    };
}

/// Returns how much it has appended.
std::uint64_t append_to_scratch(const Fd& scratch, const ByteStream& stream,
                                const std::string& name) {
    std::vector<std::uint8_t> buffer(256 * kib);
    std::uint64_t size = 0;
    while (const std::size_t got = stream(buffer).or_fail(name)) {
        if (const auto error = write_all(scratch.get(), {buffer.data(), got}))
            fail_in_scratch(*error);
        size += got;
    }
    return size;
}

Fd new_scratch() {
    auto file = open_scratch_file();
    if (!file) fail_in_scratch(file.error());
    return std::move(*file);
}

}  // namespace

struct Container::Item : Member {
    std::uint64_t bytes_read = 0;
    bool needs_reading = false;
};

bool Container::is_at(const std::string& path) {
    const std::string name = without_final_slashes(path);
    if (const auto status = status_of(name); !status || status->type != FileType::file)
        return false;
    const auto file = Fd::open(name, O_RDONLY);
    const auto start = file ? read_text_at(file->get(), signature_size, 0) : file.error();
    return start && (begins_as_zip(*start) || compression_of(*start) != Compression::none ||
                     has_tar_checksum(*start) || name.ends_with(".tar") || name.ends_with(".zip"));
}

Container::Container(Executor& executor, const std::string& path)
    : executor_(executor), file_(std::make_shared<ContainerFile>()) {
    const std::string& name = file_->name = without_final_slashes(path);
    real_path_ = fhash::real_path(name).or_fail(name);
    Resolver resolver;
    const OpenFile& file = file_->file =
        open_version(resolver, {real_path_}, status_of(real_path_).or_fail(name)).or_fail(name);
    if (executor.context().options().bypass_cache) {
        // Members begin anywhere, so the reads cannot be direct. Its cached pages are gone, though.
        executor.context().note_cache_use(bypass_cache(file));
        give_up_direct_reads(file.fd.get());
    }
    const std::string start = read_text_at(file.fd.get(), signature_size, 0).or_fail(name);
    is_zip_ = !has_tar_checksum(start) && (begins_as_zip(start) || name.ends_with(".zip"));
    is_compressed_tar_ = compression_of(start) != Compression::none;
}

void Container::scan(const MemberVisitor& visit) {
    executor_.context().begin_phase(is_zip_ ? "zip" : "tar", file_->file.status.size);
    (is_zip_ ? read_zip : read_tar)(executor_, file_, visit);
}

void Container::keep(std::uint32_t number, Member& member) {
    if (member.open) std::exchange(member.open, nullptr)(member);
    auto& part = member.entry.location.part;
    if (!part || part->fd < 0) {
        if (!scratch_) scratch_ = std::make_shared<ContainerFile>();
        OpenFile& scratch = scratch_->file;
        if (!scratch.fd) scratch.fd = new_scratch();
        const std::uint64_t size = append_to_scratch(
            scratch.fd, part ? stream_of(*part) : std::exchange(member.stream, nullptr), name());
        part =
            part_of(scratch_, std::exchange(scratch.status.size, scratch.status.size + size), size);
    }
    kept_[number] = part;
}

/// Leaves either the content as a part, or the digests of one that is too big for memory.
void Container::prepare(Item& item, const AlgorithmList& algorithms, Schedulers& schedulers) const {
    if (item.open) std::exchange(item.open, nullptr)(item);
    Entry& entry = item.entry;
    const std::uint64_t size = entry.size.value_or(0);
    auto& part = entry.location.part;
    if (entry.type == FileType::symlink && part) item.stream = stream_of(*part);
    const ByteStream stream = std::exchange(item.stream, nullptr);
    if (!stream) return;
    if (size <= small_member) {
        const auto buffer = uninitialised_bytes(size + 1);
        const std::size_t got = stream({buffer.get(), size + 1}).or_fail(name());
        part = std::make_shared<const FilePart>(
            FilePart{.owner = buffer, .size = got, .data = buffer.get()});
        if (entry.type == FileType::symlink) entry.target = text_of({buffer.get(), got});
        item.memory = std::max(item.memory, got);
        return;
    }
    Pass pass = hash_stream(executor_.context(), schedulers, stream, size, algorithms);
    if (pass.error) throw Failure(name(), *pass.error);
    entry.checksums = std::move(pass.checksums);
    item.bytes_read = pass.bytes;
}

void Container::conclude(Item& item, const AlgorithmList& algorithms) const {
    Entry& entry = item.entry;
    entry.location = {};
    if (!item.needs_reading) return;
    if (item.bytes_read != entry.size)
        fail_as_damaged(name(), entry.path + " is not of the size that its header gives");
    if (!item.crc32) return;
    if (value_of(entry.checksums.find(crc32_algorithm())->digest) != item.crc32)
        fail_as_damaged(name(), entry.path + " fails its CRC");
    entry.checksums = checksums_by(entry.is_file() ? algorithms : AlgorithmList(), entry.checksums);
    if (!entry.is_file()) entry.size.reset();
}

void Container::index(const AlgorithmList& algorithms) {
    members_.reset();
    auto members = std::make_unique<MemberIndex>(name());
    AlgorithmList to_read = algorithms;
    if (is_zip_) to_read.add(crc32_algorithm());
    Pipeline<Item, Delivered<Entry>> pipeline(
        executor_, {.request =
                        [&](Item& item, Workspace& workspace, ReadRequests& requests) {
                            if (!item.needs_reading) return;
                            prepare(item, to_read, workspace.schedulers);
                            if (item.entry.checksums.empty())
                                requests.push_back({.location = std::move(item.entry.location),
                                                    .access = Access::listed,
                                                    .algorithms = to_read});
                        },
                    .conclude =
                        [&](Item& item, std::span<Ticket> reads, Delivered<Entry>& out) {
                            for (Ticket& read : reads) {
                                if (read.result.error) throw Failure(name(), *read.result.error);
                                item.entry.checksums = std::move(read.result.checksums);
                                item.bytes_read = read.result.status.value_or(FileStatus()).size;
                            }
                            conclude(item, algorithms);
                            out.push_back(std::move(item.entry));
                        },
                    .deliver =
                        [&](Delivered<Entry>& entries) {
                            for (const Entry& entry : entries) members->add(entry);
                        }});

    Schedulers schedulers(executor_.context());
    std::vector<Item> batch;
    std::size_t batch_memory = 0;
    std::uint32_t number = 0;
    scan([&](Member&& member) {
        Item& item = batch.emplace_back(Item{std::move(member)});
        Entry& entry = item.entry;
        entry.path = members->path_of(std::move(entry.path));
        if (entry.is_file() && will_open && will_open(entry.path) && !kept_.contains(number))
            keep(number, item);
        ++number;
        item.needs_reading = entry.size && (!entry.is_file() || !algorithms.empty());
        if (item.needs_reading && item.stream) prepare(item, to_read, schedulers);
        item.stream = nullptr;
        batch_memory += item.memory;
        if (batch.size() < executor_.batch_size() && batch_memory < 2 * small_member) return;
        pipeline.submit(std::exchange(batch, {}));
        batch.reserve(executor_.batch_size());
        batch_memory = 0;
    });
    pipeline.submit(std::move(batch));
    pipeline.finish();
    executor_.context().begin_phase("", 0);
    if (const auto error = check_version(file_->file)) throw Failure(name(), *error);
    if (file_->is_poisoned) throw Failure(name(), Error::system(EIO));
    members->seal();
    members_ = std::move(members);
    algorithms_ = algorithms;
}

const MemberIndex& Container::members(const AlgorithmList& algorithms) {
    // Beside decompressing, the likeliest digest costs little, and may spare a second pass.
    if (!members_ || algorithms.shared_with(algorithms_).size() < algorithms.size())
        index(algorithms.empty() && is_compressed_tar_ ? sha256() : algorithms);
    return *members_;
}

std::string Container::top_folder() {
    const MemberIndex& all = members();
    // The Finder puts these beside the folder that it packs.
    const auto is_resource_fork = [](const Entry& member) {
        return is_within(member.path, "__MACOSX") &&
               (member.is_folder() || base_name(member.path).starts_with("._"));
    };
    std::size_t first = 0;
    std::size_t end = all.size();
    while (first < end && is_resource_fork(all[first])) ++first;
    while (first < end && is_resource_fork(all[end - 1])) --end;
    if (first == end) return "";
    const Entry top = all[first];
    return top.is_folder() && is_within(all[end - 1].path, top.path) ? top.path : "";
}

std::map<std::string, Location> Container::open(const std::vector<std::string>& paths) {
    std::map<std::string, std::uint32_t> numbers;
    std::set<std::uint32_t> lacking;
    for (const std::string& path : paths) {
        const auto number = members().content_of(path);
        if (number) numbers.emplace(path, *number);
        if (number && !kept_.contains(*number)) lacking.insert(*number);
    }
    std::uint32_t number = 0;
    if (!lacking.empty()) {
        scan([&](Member&& member) {
            if (lacking.contains(number)) keep(number, member);
            ++number;
        });
        executor_.context().begin_phase("", 0);
        if (const auto error = check_version(file_->file)) throw Failure(name(), *error);
    }
    std::map<std::string, Location> places;
    for (const auto& [path, content] : numbers)
        places[path] = {.path = join_path(name(), path), .part = kept_.at(content)};
    return places;
}

Fd scratch_copy(const Location& member) {
    Fd copy = new_scratch();
    append_to_scratch(copy, stream_of(*member.part), member.path);
    return copy;
}

}  // namespace fhash
