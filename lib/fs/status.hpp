#pragma once

#include <cstdint>
#include <string>

#include "base/error.hpp"
#include "base/timestamp.hpp"

namespace fhash {

enum class FileType : std::uint8_t { file, dir, symlink, fifo, socket, char_device, block_device };

/// From the S_IFMT bits of a mode.
FileType file_type_of(unsigned mode);

struct FileId {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;

    auto operator<=>(const FileId&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct FileStatus {
    FileId id;
    std::uint64_t size = 0;
    std::uint64_t allocated = 0;      // bytes on the disk
    std::uint64_t device_number = 0;  // of a device file
    Timestamp mtime;
    Timestamp ctime;
    std::uint32_t links = 0;
    std::uint32_t uid = 0;
    std::uint32_t gid = 0;
    std::uint16_t mode = 0;  // permissions, with the setuid, setgid and sticky bits
    FileType type = FileType::file;

    /// Whether nothing shows that the file was written between the two looks.
    bool same_version(const FileStatus& other) const {
        return id == other.id && size == other.size && mtime == other.mtime && ctime == other.ctime;
    }
};

Result<FileStatus> status_of(int fd);
Result<FileStatus> status_at(int folder, const char* name, bool follow);
/// Follows links.
Result<FileStatus> status_of(const std::string& path);
/// When the file was made, if its file system tells. No call can set that.
std::optional<Timestamp> birth_time_at(int folder, const char* name);
/// Its magic number; 0 if that cannot be told.
std::uint32_t file_system_type(int fd);

/// Absolute, with every link resolved.
Result<std::string> real_path(const std::string& path);
/// Like real_path, but the last part stays as it is and need not exist.
Result<std::string> real_folder_path(const std::string& path);
/// The real path of the top folder of a tree. Throws unless it is there.
std::string real_root(const std::string& root);
/// Where the regular file that is open as `fd` is, or "" if that cannot be told.
std::string path_of_open_file(int fd);

}  // namespace fhash
