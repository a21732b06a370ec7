#include "lists/name_finder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>

#include "base/path.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "fs/listing.hpp"

namespace fhash {
namespace {

/// Also without quotes, and without the star that marks a name in another part of a joined list.
std::string_view unpadded(std::string_view name) {
    name = trimmed(name);
    if (name.size() > 2 && name.starts_with('"') && name.ends_with('"'))
        return name.substr(1, name.size() - 2);
    return name.substr(name.starts_with('*') ? 1 : 0);
}

/// "C:/..." or "//server/...".
bool is_absolute_on_windows(std::string_view path) {
    return path.starts_with("//") || (path.size() > 2 && path.substr(1, 2) == ":/" &&
                                      std::isalpha(static_cast<unsigned char>(path[0])) != 0);
}

}  // namespace

NameFinder::NameFinder(std::string folder, bool lenient, std::string subject, Notify notify)
    : folder_(std::move(folder)),
      lenient_(lenient),
      subject_(std::move(subject)),
      notify_(std::move(notify)) {}

bool NameFinder::exists(const std::string& path) {
    const auto status = resolver_.status({join_path(folder_, path)});
    return status || !(status.error().is_absence() || status.error().code == ENAMETOOLONG);
}

std::string NameFinder::spelling(const std::string& listed) {
    const bool is_padded = lenient_ && unpadded(listed).size() < listed.size();
    const bool has_backslash = lenient_ && listed.find('\\') != std::string::npos;
    if (!has_backslash && !is_padded && (is_recorded ? is_utf8(listed) : is_ascii(listed)))
        return listed;
    auto found = find_respelt(listed);
    if (!found && is_padded) found = find_unpadded(listed);
    if (!found && lenient_ && !is_utf8(listed) && !std::exchange(noted_encoding_, true))
        notify_(Severity::note, subject_ + ": '" + listed +
                                    "' is not UTF-8; if the list has another encoding, convert it "
                                    "with iconv, as in 'iconv -f CP1252 -t UTF-8'");
    if (!found || *found == listed || (is_listed && is_listed(*found))) return listed;

    std::string text = subject_ + ": '" + listed + "' is taken for '" + *found + "'";
    if (!has_backslash && !is_padded) text += ", which Unicode normalisation makes equal";
    if (!noted_) text += "; -v names any others";
    notify_(std::exchange(noted_, true) ? Severity::detail : Severity::note, text);
    return *found;
}

std::optional<std::string> NameFinder::find_respelt(const std::string& path) {
    auto found = find(path);
    if (!found && lenient_ && path.find('\\') != std::string::npos) found = find_from_windows(path);
    return found;
}

std::optional<std::string> NameFinder::find_unpadded(std::string_view path) {
    const std::string_view bare = unpadded(path);
    const std::size_t start = bare.data() - path.data();
    for (const std::string_view name :
         {path.substr(0, start + bare.size()), path.substr(start), bare}) {
        if (name.empty() || name == path) continue;
        if (auto found = find_respelt(std::string(name)))
            return is_listed && is_listed(std::string(name)) ? std::nullopt : found;
    }
    return std::nullopt;
}

std::optional<std::string> NameFinder::find(const std::string& path) {
    if (is_recorded ? is_recorded(path) : exists(path)) return path;
    if (is_recorded || is_ascii(path)) return std::nullopt;
    std::string found = path.starts_with('/') ? "/" : "";
    std::size_t depth = 0;
    for (std::string_view rest = path; !rest.empty();) {
        const std::string_view name = take_until(rest, "/");
        if (name.empty()) continue;
        std::string next = join_path(found, name);
        if (!exists(next)) {
            const std::string other = equivalent_name(found, name, depth++);
            if (other.empty()) return std::nullopt;
            next = join_path(found, other);
        }
        found = std::move(next);
    }
    return found;
}

std::optional<std::string> NameFinder::find_from_windows(std::string path) {
    std::replace(path.begin(), path.end(), '\\', '/');
    if (!is_absolute_on_windows(path)) return path.starts_with('/') ? std::nullopt : find(path);
    // One folder for the whole list, or a lost file could pass on the strength of a namesake.
    if (windows_folder_) {
        if (!path.starts_with(*windows_folder_)) return std::nullopt;
        return find(path.substr(windows_folder_->size()));
    }
    for (std::size_t slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
        const std::string tail = path.substr(slash + 1);
        if (tail.empty() || tail.starts_with('/')) continue;
        if (auto found = find(tail)) {
            windows_folder_ = path.substr(0, slash + 1);
            return found;
        }
    }
    return std::nullopt;
}

std::string NameFinder::equivalent_name(const std::string& folder, std::string_view name,
                                        std::size_t depth) {
    if (is_ascii(name)) return "";
    if (depth == folders_.size()) folders_.emplace_back();
    Folder& known = folders_[depth];
    if (known.path != folder) {
        known = {.path = folder};
        const auto opened =
            resolver_.open({join_path(folder_, folder.empty() ? "." : folder)}, O_DIRECTORY);
        const auto listing = opened ? Listing::read(opened->fd.get()) : opened.error();
        for (std::size_t i = 0; listing && i < listing->size(); ++i) {
            const std::string_view other = (*listing)[i].text;
            if (is_ascii(other)) continue;
            const auto [place, is_first] = known.names.emplace(composed(other), other);
            if (!is_first) place->second.clear();
        }
    }
    const auto found = known.names.find(composed(name));
    return found == known.names.end() ? "" : found->second;
}

}  // namespace fhash
