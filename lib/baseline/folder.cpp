#include "baseline/folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.hpp"
#include "baseline/history_file.hpp"
#include "baseline/journal.hpp"
#include "fs/output.hpp"
#include "fs/rename.hpp"
#include "sign/signature.hpp"

namespace fhash {
namespace {

using Part = BaselineFolder::Part;

constexpr std::array<std::string_view, 6> part_names{"history", "parity", "damaged",
                                                     "damage",  "state",  "journal"};
constexpr std::array parts_once_beside{Part::history, Part::parity, Part::damaged, Part::journal};
constexpr std::string_view draft_suffix = ".unsigned";

std::string name_of(Part part) { return std::string(part_names[static_cast<std::size_t>(part)]); }

std::optional<FileType> type_at(const std::string& path, bool follow = false) {
    const auto status = status_at(AT_FDCWD, path.c_str(), follow);
    return status ? std::optional(status->type) : std::nullopt;
}

/// As the kernel does in /tmp. A part may be kept on another disk, but root must not write wherever
/// a user's link leads.
void expect_no_foreign_link(const std::string& path) {
    const auto link = status_at(AT_FDCWD, path.c_str(), false);
    if (link && link->type == FileType::symlink && link->uid != geteuid() && link->uid != 0)
        throw Failure(path + ": is another user's link, so nothing is written through it");
}

bool is_file_that_begins(const std::string& path, std::string_view start) {
    const auto file = Fd::open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    const auto text = file ? read_text_at(file->get(), start.size(), 0) : file.error();
    return text && *text == start;
}

/// False if not even the group could be set. A file system may have no owners, and only root can
/// give a file away.
bool give_to_owner_of(const FileStatus& model, const Fd& file) {
    return fchown(file.get(), model.uid, model.gid) == 0 ||
           fchown(file.get(), static_cast<uid_t>(-1), model.gid) == 0;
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
    path_ = folder_name_for(manifest_);
}

std::string BaselineFolder::inside(Part part) const {
    return path_.empty() ? "" : part_name_for(manifest_, part);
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
                                : type_at(path, true) == FileType::dir && !type_at(inside(part));
    return is_there ? path : "";
}

std::string BaselineFolder::own(Part part) const {
    std::string beside = part == Part::history ? "" : beside_manifest(part);
    return beside.empty() ? inside(part) : beside;
}

std::string BaselineFolder::operator[](Part part) const {
    return part == Part::history || part == Part::parity ? shared().own(part) : own(part);
}

BaselineFolder BaselineFolder::shared() const {
    if (!manifest_.ends_with(draft_suffix) || type_at(inside(Part::history))) return *this;
    const std::string original = manifest_.substr(0, manifest_.size() - draft_suffix.size());
    return type_at(original) == FileType::file ? BaselineFolder(original) : *this;
}

std::string BaselineFolder::draft() const { return manifest_ + std::string(draft_suffix); }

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

void BaselineFolder::expect_safe_to_write() const {
    for (std::size_t part = 0; part < part_names.size(); ++part)
        expect_no_foreign_link((*this)[static_cast<Part>(part)]);
    expect_no_foreign_link(next_history());
}

std::string BaselineFolder::next_history() const {
    return join_path(inside(Part::history), "next");
}

void BaselineFolder::create_as_reader() const {
    const auto manifest = status_of(manifest_);
    if (manifest && manifest->uid != geteuid() && !type_at(path_)) {
        if (const auto error = attempt([&] { return eaccess(manifest_.c_str(), W_OK); }))
            throw Failure("cannot write " + path_, *error);
    }
    create();
}

void BaselineFolder::create() const {
    expect_safe_to_write();
    const Fd folder = make_folder(path_, 0700);
    const auto manifest = status_of(manifest_);
    if (!manifest) return;
    const bool has_group = give_to_owner_of(*manifest, folder);
    const unsigned shared = manifest->mode & (has_group ? 0066 : 0006);
    std::ignore =
        attempt([&] { return fchmod(folder.get(), 0700 | shared | (shared & 0044) >> 2); });
}

void BaselineFolder::create(Part part) const {
    create();
    share(make_folder(inside(part), 0700), part == Part::history ? 0777 : 0700);
}

void BaselineFolder::share(const Fd& inner, unsigned mode) const {
    const auto folder = status_of(path_);
    if (!folder) return;
    give_to_owner_of(*folder, inner);
    // The folder keeps out who may not read, so the writer's umask has no say.
    std::ignore = attempt([&] { return fchmod(inner.get(), mode & (folder->mode | 0555)); });
}

void BaselineFolder::hand_over(Output& file) const {
    file.sync();
    if (const auto written = Fd::open(file.temporary_path(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK))
        share(*written, 0644);
}

void BaselineFolder::migrate() const {
    expect_safe_to_write();
    if (eaccess(std::string(parent_path(manifest_)).c_str(), W_OK) != 0) return;
    for (const Part part : parts_once_beside) {
        const std::string old = beside_manifest(part);
        // A relative link would lead elsewhere from inside the folder.
        if (old.empty() || type_at(old) == FileType::symlink) continue;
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
    if (is_of_draft()) shared().leave_out_of(own_files);
    own_files.add(manifest_);
    own_files.add_folder(path_);
    for (const std::string& path : unmigrated())
        type_at(path) == FileType::dir ? own_files.add_folder(path) : own_files.add(path);
}

std::string folder_name_for(std::string_view manifest) { return std::string(manifest) + ".fhash"; }

std::string part_name_for(std::string_view manifest, Part part) {
    return join_path(folder_name_for(manifest), name_of(part));
}

std::vector<std::string> names_reserved_by(const std::string& manifest) {
    std::vector names{manifest, manifest + std::string(signature_suffix),
                      folder_name_for(manifest)};
    for (const Part part : parts_once_beside) names.push_back(manifest + '.' + name_of(part));
    return names;
}

std::string manifest_meant_by(const std::string& operand) {
    const auto status = status_of(operand);
    return operand != "-" && status && status->type == FileType::dir
               ? join_path(operand, "manifest.json")
               : operand;
}

}  // namespace fhash
