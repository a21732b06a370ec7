#include "walk/own_files.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "sign/signature.hpp"

namespace fhash {

void OwnFiles::add(const std::string& path) {
    if (path.empty()) return;
    add_name(path);
    if (const auto real = real_path(path)) add_name(*real);
}

void OwnFiles::add_name(const std::string& path) {
    const auto folder = status_of(std::string(parent_path(path)));
    if (!folder) return;
    for (const std::string_view suffix :
         {std::string_view(), signature_suffix, next_signature_suffix})
        files_.push_back({folder->id, std::string(base_name(path)).append(suffix)});
}

bool OwnFiles::File::goes_by(std::string_view other) const {
    return other == name || (other.starts_with('.') && other.starts_with(temporary_prefix(name)));
}

bool OwnFiles::holds(const FileId& folder, std::string_view name) const {
    return std::any_of(files_.begin(), files_.end(), [&](const File& file) {
        return file.folder == folder && file.goes_by(name);
    });
}

bool OwnFiles::holds(const std::string& path) const {
    const std::string_view name = base_name(path);
    const auto named_so = [&](const File& file) { return file.goes_by(name); };
    if (std::none_of(files_.begin(), files_.end(), named_so)) return false;
    const auto folder = status_of(std::string(parent_path(path)));
    return folder && holds(folder->id, name);
}

}  // namespace fhash
