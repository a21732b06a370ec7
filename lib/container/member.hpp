#pragma once

#include "entry/entry.hpp"
#include "fs/file_view.hpp"
#include "pipeline/executor.hpp"

namespace fhash {

/// A file in a tar or zip file, as the reader of that format gives it.
struct Member {
    /// Its path is as stored. A file with a `target` is a hard link to an earlier member. The
    /// content is `location.part` if it can be had as bytes, and else `stream`.
    Entry entry;
    ByteStream stream;
    /// If set, this sets one of those two, on any thread. Otherwise the stream ends with the visit.
    std::function<void(Member&)> open;
    /// What the content must have.
    std::optional<std::uint32_t> crc32;
    /// What keeping it costs.
    std::size_t memory = 0;

    std::size_t extra_memory() const { return memory; }
};

/// An open tar or zip file.
struct ContainerFile {
    /// For messages.
    std::string name;
    OpenFile file;
    /// A mapping of it has shown zeros in place of its content.
    std::atomic<bool> is_poisoned{false};
};

using MemberVisitor = std::function<void(Member&&)>;

/// Up to this size, a member that comes as a stream is put into memory, to share the lanes.
inline constexpr std::size_t small_member = mib;

inline std::shared_ptr<std::uint8_t> uninitialised_bytes(std::size_t size) {
    return {static_cast<std::uint8_t*>(operator new(size)),
            [](void* bytes) { operator delete(bytes); }};
}

inline std::shared_ptr<const FilePart> part_of(const std::shared_ptr<ContainerFile>& container,
                                               std::uint64_t begin, std::uint64_t size) {
    const OpenFile& file = container->file;
    return std::make_shared<const FilePart>(
        FilePart{container, file.fd.get(), file.status.id.device, begin, size});
}

/// Whether these bytes begin with a tar's header.
bool has_tar_checksum(std::string_view start);

// Each visits all members in their order, or throws a Failure.
void read_tar(Executor& executor, const std::shared_ptr<ContainerFile>& container,
              const MemberVisitor& visit);
void read_zip(Executor& executor, const std::shared_ptr<ContainerFile>& container,
              const MemberVisitor& visit);

}  // namespace fhash
