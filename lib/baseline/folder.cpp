#include "baseline/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.hpp"
#include "baseline/history_file.hpp"
#include "baseline/journal.hpp"
#include "fs/output.hpp"
#include "fs/rename.hpp"

namespace fhash {
namespace {

using Part = BaselineFolder::Part;

constexpr std::array<std::string_view, 6> part_names{"history", "parity", "damaged",
                                                     "damage",  "state",  "journal"};
constexpr std::array parts_once_beside{Part::history, Part::parity, Part::damaged, Part::journal};

std::string name_of(Part part) { return std::string(part_names[static_cast<std::size_t>(part)]); }

std::optional<FileType> type_at(const std::string& path) {
    const auto status = status_at(AT_FDCWD, path.c_str(), false);
    return status ? std::optional(status->type) : std::nullopt;
}

bool is_file_that_begins(const std::string& path, std::string_view start) {
    const auto file = Fd::open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    const auto text = file ? read_text_at(file->get(), start.size(), 0) : file.error();
    return text && *text == start;
}

/// The folder is not signed, so it must not lead a writer elsewhere.
Fd make_folder(const std::string& path, unsigned mode) {
    if (const auto error = attempt([&] { return mkdir(path.c_str(), mode); }); !error) {
        sync_folder_of(path);
    } else if (error->code != EEXIST) {
        throw Failure("cannot write " + path, *error);
    }
    return Fd::open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW).or_fail(path);
}

}  // namespace

BaselineFolder::BaselineFolder(const std::string& manifest) {
    if (manifest.empty()) return;
    auto real = real_path(manifest);
    if (!real && real.error().is_absence()) real = real_folder_path(manifest);
    manifest_ = std::move(real).or_fail(manifest);
    path_ = manifest_ + ".fhash";
}

std::string BaselineFolder::inside(Part part) const {
    return path_.empty() ? "" : join_path(path_, name_of(part));
}

std::string BaselineFolder::migrated_history() const {
    const std::vector<HistoryFile> files = HistoryFile::all_in(inside(Part::history));
    return !files.empty() && files.front().generation == 0
               ? join_path(inside(Part::history), files.front().name())
               : "";
}

std::string BaselineFolder::beside_manifest(Part part) const {
    if (path_.empty() || part == Part::damage || part == Part::state) return "";
    std::string path = manifest_ + '.' + name_of(part);
    const bool is_there =
        part == Part::history   ? type_at(path) == FileType::file && migrated_history().empty()
        : part == Part::journal ? is_file_that_begins(path, journal_magic) && !type_at(inside(part))
                                : type_at(path) == FileType::dir && !type_at(inside(part));
    return is_there ? path : "";
}

std::string BaselineFolder::operator[](Part part) const {
    std::string beside = part == Part::history ? "" : beside_manifest(part);
    return beside.empty() ? inside(part) : beside;
}

std::string BaselineFolder::first_history() const {
    std::string beside = beside_manifest(Part::history);
    return beside.empty() ? migrated_history() : beside;
}

std::vector<std::string> BaselineFolder::unmigrated() const {
    std::vector<std::string> paths;
    for (const Part part : parts_once_beside) {
        if (std::string path = beside_manifest(part); !path.empty())
            paths.push_back(std::move(path));
    }
    return paths;
}

void BaselineFolder::create() const {
    const Fd folder = make_folder(path_, 0700);
    const auto manifest = status_of(manifest_);
    if (!manifest) return;
    // A file system may have no owners or modes, and only root can give a folder away.
    const bool has_group = fchown(folder.get(), manifest->uid, manifest->gid) == 0 ||
                           fchown(folder.get(), static_cast<uid_t>(-1), manifest->gid) == 0;
    const unsigned shared = manifest->mode & (has_group ? 0066 : 0006);
    std::ignore =
        attempt([&] { return fchmod(folder.get(), 0700 | shared | (shared & 0044) >> 2); });
}

void BaselineFolder::create(Part part) const {
    create();
    make_folder(inside(part), part == Part::history ? 0777 : 0700);
    hand_over(inside(part));
}

void BaselineFolder::hand_over(const std::string& path) const {
    if (const auto folder = geteuid() == 0 ? status_of(path_) : Error{})
        std::ignore = attempt([&] { return lchown(path.c_str(), folder->uid, folder->gid); });
}

void BaselineFolder::migrate() const {
    for (const Part part : parts_once_beside) {
        const std::string old = beside_manifest(part);
        if (old.empty()) continue;
        if (part == Part::history && !is_file_that_begins(old, R"({"generation":)")) continue;
        part == Part::history ? create(part) : create();
        const std::string place = part == Part::history
                                      ? join_path(inside(part), HistoryFile::of(old, 0).name())
                                      : inside(part);
        if (const auto error = attempt([&] { return rename(old.c_str(), place.c_str()); }))
            throw Failure("cannot move " + old, *error);
        sync_folder_of(place);
        sync_folder_of(old);
    }
}

void BaselineFolder::remove_if_empty() const { rmdir(path_.c_str()); }

void BaselineFolder::leave_out_of(OwnFiles& own_files) const {
    if (path_.empty()) return;
    own_files.add(manifest_);
    own_files.add_folder(path_);
    for (const std::string& path : unmigrated())
        type_at(path) == FileType::dir ? own_files.add_folder(path) : own_files.add(path);
}

std::string manifest_meant_by(const std::string& operand) {
    const auto status = status_of(operand);
    return operand != "-" && status && status->type == FileType::dir
               ? join_path(operand, "manifest.json")
               : operand;
}

}  // namespace fhash
