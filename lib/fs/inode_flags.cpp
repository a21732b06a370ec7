#include "fs/inode_flags.hpp"

#include <linux/fs.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "fs/fd.hpp"

namespace fhash {
namespace {

constexpr std::array<std::pair<char, std::uint32_t>, 14> flag_letters{{{'s', FS_SECRM_FL},
                                                                       {'u', FS_UNRM_FL},
                                                                       {'S', FS_SYNC_FL},
                                                                       {'D', FS_DIRSYNC_FL},
                                                                       {'i', FS_IMMUTABLE_FL},
                                                                       {'a', FS_APPEND_FL},
                                                                       {'d', FS_NODUMP_FL},
                                                                       {'A', FS_NOATIME_FL},
                                                                       {'c', FS_COMPR_FL},
                                                                       {'j', FS_JOURNAL_DATA_FL},
                                                                       {'t', FS_NOTAIL_FL},
                                                                       {'T', FS_TOPDIR_FL},
                                                                       {'C', FS_NOCOW_FL},
                                                                       {'P', FS_PROJINHERIT_FL}}};

}  // namespace

Result<std::uint32_t> read_inode_flags(int fd) {
    unsigned long all = 0;  // FUSE writes a long, and the others an int
    if (retry([&] { return ioctl(fd, FS_IOC_GETFLAGS, &all); }) != 0) {
        if (errno == ENOTTY || errno == EOPNOTSUPP || errno == ENOSYS || errno == EINVAL) return 0U;
        return Error::last();
    }
    std::uint32_t flags = 0;
    std::memcpy(&flags, &all, sizeof flags);
    std::uint32_t known = 0;
    for (const auto& [letter, flag] : flag_letters) known |= flag;
    return flags & known;
}

std::optional<Error> add_inode_flags(int fd, std::uint32_t flags) {
    if (flags == 0) return std::nullopt;
    std::array<std::uint32_t, 2> all{};  // with room for FUSE's long
    if (auto error = attempt([&] { return ioctl(fd, FS_IOC_GETFLAGS, all.data()); })) return error;
    all[0] |= flags;
    return attempt([&] { return ioctl(fd, FS_IOC_SETFLAGS, all.data()); });
}

std::string inode_flags_text(std::uint32_t flags) {
    std::string letters;
    for (const auto& [letter, flag] : flag_letters) {
        if ((flags & flag) != 0) letters += letter;
    }
    return letters;
}

std::optional<std::uint32_t> parse_inode_flags(std::string_view letters) {
    std::uint32_t flags = 0;
    for (const char letter : letters) {
        const auto* const known =
            std::find_if(flag_letters.begin(), flag_letters.end(),
                         [&](const auto& row) { return row.first == letter; });
        if (known == flag_letters.end()) return std::nullopt;
        flags |= known->second;
    }
    return flags;
}

}  // namespace fhash
