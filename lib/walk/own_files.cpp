#include "walk/own_files.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "entry/scope.hpp"
#include "fs/identity.hpp"
#include "fs/lock.hpp"
#include "fs/output.hpp"
#include "sign/signature.hpp"

namespace fhash {

void OwnFiles::add(const std::string& path) {
    if (path.empty()) return;
    add_name(path);
    if (const auto real = real_path(path)) add_name(*real);
}

void OwnFiles::add_folder(const std::string& path) {
    const std::string folder(parent_path(path));
    if (const auto status = status_of(folder))
        files_.push_back(
            {path, folder, status->id, std::string(base_name(path)), "", false, FileType::dir});
}

void OwnFiles::add_name(const std::string& path) {
    const std::string folder(parent_path(path));
    const auto status = status_of(folder);
    if (!status) return;
    for (const std::string_view suffix :
         {std::string_view(), signature_suffix, next_signature_suffix}) {
        const std::string name = std::string(base_name(path)).append(suffix);
        files_.push_back({path, folder, status->id, name, temporary_prefix(name),
                          suffix.empty() || suffix == signature_suffix});
    }
}

std::optional<OwnFiles::Found> OwnFiles::find(const std::string& folder, const FileId& id,
                                              std::string_view name, FileType type) const {
    for (const File& file : files_) {
        if (file.folder_id != id || !file.goes_by(name)) continue;
        const bool is_our_link = type == FileType::symlink && name == file.name && file.may_be_link;
        if ((type == file.type || is_our_link) && is_same_place(folder, file.folder))
            return Found{name != file.name && is_stale(join_path(folder, name), file.owner)};
    }
    if (includes_leftovers && type == FileType::file && is_temporary_name(name)) return Found{true};
    return std::nullopt;
}

bool OwnFiles::holds(const std::string& path) const {
    const std::string_view name = base_name(path);
    if (std::none_of(files_.begin(), files_.end(),
                     [&](const File& file) { return file.goes_by(name); }))
        return false;
    const std::string folder(parent_path(path));
    const auto status = status_of(folder);
    return status && find(folder, status->id, name, FileType::file);
}

}  // namespace fhash
