#include "lists/list_root.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cctype>

#include "base/path.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "fs/listing.hpp"
#include "lists/list_reader.hpp"

namespace fhash {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string choose_folder(Input& input, const std::string& path, const ListOptions& options) {
    if (!options.root.empty()) return real_root(options.root);
    if (path == "-" || input.location().empty()) return ".";
    std::string own(parent_path(path));
    if (own == "." || is_within(own, "/dev") || is_within(own, "/proc")) return ".";

    NameFinder here(".", true, "", say_nothing);
    ListReader reader(input, options.algorithm, say_nothing);
    try {
        while (const auto file = reader.next()) {
            if (file->named_by_list && here.exists(join_path(own, file->path))) break;
            if (!file->path.starts_with('/') && here.exists(here.spelling(file->path))) return ".";
        }
    } catch (const Failure&) {
        return own;  // the pass that counts will meet the same trouble, and report it in its place
    }
    return own;
}

}  // namespace

bool is_absolute_on_windows(std::string_view path) {
    return path.starts_with("//") || (path.size() > 2 && path.substr(1, 2) == ":/" &&
                                      std::isalpha(static_cast<unsigned char>(path[0])) != 0);
}

NameFinder::NameFinder(std::string folder, bool lenient, std::string subject, Notify notify)
    : folder_(std::move(folder)),
      lenient_(lenient),
      padded_(lenient),
      subject_(std::move(subject)),
      notify_(std::move(notify)) {}

bool NameFinder::exists(const std::string& path) {
    const auto status = resolver_.status({join_path(folder_, path)});
    return status || !(status.error().is_absence() || status.error().code == ENAMETOOLONG);
}

std::string NameFinder::spelling(const std::string& listed) {
    const std::string_view bare =
        std::string_view(listed).substr(0, listed.find_last_not_of(blanks) + 1);
    // Blanks after only some names are more likely their own than an editor's.
    padded_ = padded_ && !bare.empty() && bare.size() < listed.size();
    const bool has_backslash = lenient_ && listed.find('\\') != npos;
    if (!has_backslash && !padded_ && is_ascii(listed)) return listed;
    auto found = find(listed);
    if (!found && padded_) found = find(std::string(bare));
    if (!found && has_backslash) found = find_from_windows(padded_ ? std::string(bare) : listed);
    if (!found || *found == listed) return listed;

    std::string text = subject_ + ": '" + listed + "' is taken for '" + *found + "'";
    if (!has_backslash && !padded_) text += ", which Unicode normalisation makes equal";
    if (!noted_) text += "; -v names any others";
    notify_(std::exchange(noted_, true) ? Severity::detail : Severity::note, text);
    return *found;
}

std::optional<std::string> NameFinder::find(const std::string& path) {
    if (exists(path)) return path;
    if (is_ascii(path)) return std::nullopt;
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
    for (std::size_t slash = path.find('/'); slash != npos; slash = path.find('/', slash + 1)) {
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

ListRoot::ListRoot(Input& input, const std::string& path, const ListOptions& options, Notify notify)
    : chosen_by_user_(!options.root.empty()),
      folder_(choose_folder(input, path, options)),
      real_(real_root(folder_)),
      finder_(folder_, true, input.name(), std::move(notify)) {}

bool ListRoot::is_elsewhere(std::string_view listed) const {
    return !chosen_by_user_ && listed.starts_with('/');
}

std::string ListRoot::place_of(const std::string& listed) {
    // Whoever names the folder of a copy must not be told about the original.
    if (chosen_by_user_ && listed.starts_with('/') && !is_within(listed, real_))
        return finder_.spelling(real_ + listed);
    return join_path(folder_, finder_.spelling(listed));
}

Location ListRoot::location_of(const std::string& listed) {
    Location location{place_of(listed)};
    const bool is_inside = location.path.starts_with(real_ + '/') && !listed.starts_with("../");
    if (chosen_by_user_ && is_inside) location.root = real_.size() + 1;
    return location;
}

}  // namespace fhash
