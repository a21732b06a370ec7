#include "debian/package_versions.hpp"

#include <array>
#include <cctype>
#include <utility>

#include "base/path.hpp"
#include "debian/dpkg_database.hpp"

namespace fhash {
namespace {

bool begins_with_digit(std::string_view text) {
    return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

/// A tilde comes before the end, that before letters, and those before the rest.
int take_rank(std::string_view& text) {
    if (text.empty() || begins_with_digit(text)) return 0;
    const auto c = static_cast<unsigned char>(text[0]);
    text.remove_prefix(1);
    return c == '~' ? -1 : std::isalpha(c) != 0 ? c : c + 256;
}

/// Numbers of any length compare as these pairs do.
std::pair<std::size_t, std::string_view> take_digits(std::string_view& text) {
    while (text.starts_with('0')) text.remove_prefix(1);
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return {digits.size(), digits};
}

int compare_parts(std::string_view a, std::string_view b) {
    while (!a.empty() || !b.empty()) {
        const int rank = take_rank(a);
        if (const int other = take_rank(b); rank != other) return rank - other;
        if (rank != 0) continue;
        const auto number = take_digits(a);
        if (const auto other = take_digits(b); number != other) return number < other ? -1 : 1;
    }
    return 0;
}

/// Epoch, upstream version and revision.
std::array<std::string_view, 3> parts_of_version(std::string_view version) {
    const std::size_t start = version.find(':') + 1;
    const std::string_view rest = version.substr(start);
    const std::size_t hyphen = rest.rfind('-');
    return {version.substr(0, start > 0 ? start - 1 : 0), rest.substr(0, hyphen),
            hyphen == std::string_view::npos ? "" : rest.substr(hyphen + 1)};
}

std::string version_in(const PackageVersions& versions, const std::string& name) {
    const auto found = versions.find(name);
    return found != versions.end() ? found->second : "";
}

std::string action_between(const std::string& before, const std::string& after, bool is_known) {
    if (after.empty()) return "removed";
    if (before.empty()) return is_known ? "installed" : "changed";
    const int order = compare_versions(before, after);
    return order < 0 ? "upgraded" : order > 0 ? "downgraded" : "reinstalled";
}

}  // namespace

std::string PackageChange::text() const {
    std::string words = action + ' ' + name;
    if (!before.empty()) words += ' ' + before;
    if (after.empty() || after == before) return words;
    return words + (action == "installed" ? " " : " to ") + after;
}

int compare_versions(std::string_view a, std::string_view b) {
    const auto ours = parts_of_version(a);
    const auto theirs = parts_of_version(b);
    for (std::size_t i = 0; i < ours.size(); ++i) {
        if (const int order = compare_parts(ours[i], theirs[i])) return order;
    }
    return 0;
}

void PackageTracker::note_rewritten(std::string_view path, bool is_new) {
    constexpr std::string_view suffix = ".list";
    if (parent_path(path) != DpkgDatabase::info_folder || !path.ends_with(suffix)) return;
    path.remove_suffix(suffix.size());
    rewritten_[std::string(base_name(path))] = is_new;
}

void PackageTracker::note_left(std::string_view path) {
    has_status_ &= path != DpkgDatabase::status_file;
}

std::vector<PackageChange> PackageTracker::apply(PackageVersions& recorded,
                                                 const PackageVersions& installed) const {
    const bool is_known = !recorded.empty();
    auto changed = rewritten_;
    for (const PackageVersions* side : {&std::as_const(recorded), &installed}) {
        for (const auto& [name, version] : *side) {
            if (is_known && has_status_ &&
                version_in(recorded, name) != version_in(installed, name))
                changed.emplace(name, false);
        }
    }
    std::vector<PackageChange> changes;
    for (const auto& [name, is_new] : changed) {
        const std::string before = version_in(recorded, name);
        const std::string after = version_in(installed, name);
        changes.push_back({action_between(before, after, is_known || is_new), name, before, after});
        recorded.erase(name);
        if (is_known && !after.empty()) recorded[name] = after;
    }
    if (has_status_) recorded = installed;
    return changes;
}

}  // namespace fhash
