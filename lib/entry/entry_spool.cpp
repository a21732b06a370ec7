#include "entry/entry_spool.hpp"

#include <cstring>

namespace fhash {
namespace {

struct BareChecksum {
    const Algorithm* algorithm = nullptr;
    Digest digest;
    bool has_checkpoints = false;
};

// The bytes never leave this process, so values are stored as they lie in memory.
struct Packer {
    template <class Plain>
    void operator()(const Plain& value) {
        static_assert(std::is_trivially_copyable_v<Plain>);
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void operator()(const std::string& text) {
        (*this)(static_cast<std::uint32_t>(text.size()));
        bytes += text;
    }
    void operator()(const Checksum& checksum) {
        (*this)(BareChecksum{checksum.algorithm, checksum.digest, checksum.checkpoints != nullptr});
        if (!checksum.checkpoints) return;
        (*this)(checksum.checkpoints->size);
        (*this)(checksum.checkpoints->states);
        (*this)(checksum.checkpoints->failed);
    }
    void operator()(const Checksums& checksums) {
        (*this)(static_cast<std::uint8_t>(checksums.size()));
        for (std::size_t i = 0; i < checksums.size(); ++i) (*this)(checksums[i]);
    }
    void operator()(const Xattrs& xattrs) {
        (*this)(static_cast<std::uint32_t>(xattrs.size()));
        for (const auto& [name, value] : xattrs) {
            (*this)(name);
            (*this)(value);
        }
    }

    std::string& bytes;
};

struct Unpacker {
    template <class Plain>
    void operator()(Plain& value) {
        std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
        bytes.remove_prefix(sizeof value);
    }
    void operator()(std::string& text) {
        text = bytes.substr(sizeof(std::uint32_t), Unpacker(*this).take<std::uint32_t>());
        bytes.remove_prefix(sizeof(std::uint32_t) + text.size());
    }
    void operator()(Checksum& checksum) {
        const auto bare = take<BareChecksum>();
        checksum = {bare.algorithm, bare.digest};
        if (bare.has_checkpoints)
            checksum.checkpoints = std::make_shared<const Checkpoints>(Checkpoints{
                take<std::uint64_t>(), take<std::string>(), take<std::bitset<Pieces::most>>()});
    }
    void operator()(Checksums& checksums) {
        for (auto count = take<std::uint8_t>(); count > 0; --count) checksums.add(take<Checksum>());
    }
    void operator()(Xattrs& xattrs) {
        xattrs.resize(take<std::uint32_t>());
        for (auto& [name, value] : xattrs) {
            (*this)(name);
            (*this)(value);
        }
    }

    template <class Plain>
    Plain take() {
        Plain value;
        (*this)(value);
        return value;
    }

    std::string_view bytes;
};

template <class AnEntry, class Visit>
void for_each_field(AnEntry& entry, Visit visit) {
    // A new field of Entry that is not added here fails to compile.
    auto& [path, type, corrupt, is_mount, is_packaged, mode, uid, gid, size, mtime, flags, nlink,
           checksums, target, error, xattrs, unknown, check_error, access, grows, links, ctime,
           location] = entry;
    [&](auto&... fields) { (visit(fields), ...); }(
        path, type, corrupt, is_mount, is_packaged, mode, uid, gid, size, mtime, flags, nlink,
        checksums, target, error, xattrs, unknown, check_error, access, grows, links, ctime,
        location.path, location.followed, location.root);
}

}  // namespace

EntrySpool::Handle EntrySpool::add(const Entry& entry) {
    packed_.clear();
    for_each_field(entry, Packer{packed_});
    if (packed_.size() >> 24 != 0) throw Failure(entry.path + ": its attributes are too long");
    return {bytes_.add(packed_) & 0xff'ffff'ffff, packed_.size() & 0xff'ffff};
}

Entry EntrySpool::get(Handle handle) const {
    Entry entry;
    for_each_field(entry, Unpacker{bytes_.get(handle.offset, handle.size)});
    return entry;
}

}  // namespace fhash
