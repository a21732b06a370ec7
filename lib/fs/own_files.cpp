#include "fs/own_files.hpp"

#include <algorithm>

#include "base/path.hpp"

namespace fhash {

std::string temporary_prefix(std::string_view name) {
    constexpr std::size_t kept = 200;  // leaves room within NAME_MAX
    if (const std::size_t suffix = name.rfind(signature_suffix); suffix != std::string_view::npos) {
        name = name.substr(0, suffix);
    }
    return "." + std::string(name.substr(0, kept)) + ".fhash-tmp-";
}

void OwnFiles::add(const std::string& path) {
    if (path.empty()) return;
    add_name(path);
    if (const auto real = real_path(path)) add_name(*real);
}

void OwnFiles::add_name(const std::string& path) {
    if (const auto folder = status_of(std::string(parent_path(path)))) {
        files_.push_back({folder->id, std::string(base_name(path))});
    }
}

bool OwnFiles::File::goes_by(std::string_view other) const {
    if (other.starts_with('.') && other.starts_with(temporary_prefix(name))) return true;
    if (!other.starts_with(name)) return false;
    const std::string_view suffix = other.substr(name.size());
    return suffix.empty() || suffix == signature_suffix || suffix == next_signature_suffix;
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
