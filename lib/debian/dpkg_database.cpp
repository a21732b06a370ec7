#include "debian/dpkg_database.hpp"

#include <algorithm>
#include <memory>

#include "base/digest.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "entry/content.hpp"
#include "lists/system_files.hpp"

namespace fhash {
namespace {

std::string in_database(std::string_view name) { return join_path(DpkgDatabase::folder, name); }

std::string_view unrooted(std::string_view path) {
    return path.substr(path.starts_with('/') ? 1 : 0);
}

/// `table` is the text of passwd or group.
std::optional<std::uint32_t> id_of(std::string_view name, std::string_view table) {
    if (name.starts_with('#')) return parse_number<std::uint32_t>(name.substr(1));
    if (name == "root") return 0;
    while (!table.empty()) {
        std::string_view line = take_until(table, "\n");
        if (take_until(line, ":") != name) continue;
        take_until(line, ":");
        return parse_number<std::uint32_t>(take_until(line, ":"));
    }
    return std::nullopt;
}

}  // namespace

bool DpkgDatabase::is_below(const std::string& root) {
    return static_cast<bool>(status_of(join_path(root, in_database("status"))));
}

DpkgDatabase::DpkgDatabase(std::string root, bool with_digests)
    : root_(std::move(root)), layout_(root_) {
    read_status();
    for (const std::string& name : names_of_files(root_, in_database("info"))) {
        const std::string package = name.substr(0, name.rfind('.'));
        if (const auto known = packages_.find(package);
            known != packages_.end() && name.ends_with(".list"))
            read_package(package, known->second, with_digests);
    }
    for (const std::string& name : names_of_files(root_, in_database("alternatives")))
        read_alternatives(name);
    if (with_digests) read_overrides();
    std::sort(claims_.begin(), claims_.end(),
              [](const Claim& a, const Claim& b) { return a.path_key < b.path_key; });
}

std::string DpkgDatabase::read(const std::string& name, bool is_optional) const {
    return is_optional ? read_optional_system_file(root_, name)
                       : read_system_file(root_, name).or_fail(join_path(root_, name));
}

std::string DpkgDatabase::without_linked_folders(std::string_view path) {
    const std::string_view listed = parent_path(path);
    auto known = real_folders_.find(listed);
    if (known == real_folders_.end()) {
        const auto real = resolver_.resolve_inside(root_.ends_with('/') ? root_ : root_ + '/', "",
                                                   std::string(listed));
        known = real_folders_.emplace(listed, real ? *real : without_linked_folders(listed)).first;
    }
    return join_path(known->second, base_name(path));
}

std::string DpkgDatabase::destination_of(const std::string& path, const std::string& target) {
    if (const auto real =
            resolver_.resolve_inside(root_.ends_with('/') ? root_ : root_ + '/', "", path))
        return *real;
    return without_linked_folders(
        unrooted(normal_path(join_path('/' + std::string(parent_path(path)), target))));
}

void DpkgDatabase::read_status() {
    const std::string status = read(in_database("status"), false) + "\n\n";
    std::map<std::string_view, std::string_view> fields;
    std::string_view field;
    Package package;
    for (std::string_view rest = status; !rest.empty();) {
        std::string_view line = take_until(rest, "\n");
        if (line.empty()) {
            const std::string name(fields["Package"]);
            if (!name.empty() && !fields["Status"].ends_with("not-installed"))
                packages_[name] = packages_[name + ':' + std::string(fields["Architecture"])] =
                    package;
            fields.clear();
            package = {};
        } else if (!line.starts_with(' ')) {
            field = take_until(line, ":");
            fields[field] = trimmed(line);
        } else if (field == "Conffiles") {
            for (const std::string_view mark : {" remove-on-upgrade", " obsolete"}) {
                if (line.ends_with(mark)) line.remove_suffix(mark.size());
            }
            const std::size_t blank = line.rfind(' ');
            package.conffiles.emplace_back(unrooted(trimmed(line.substr(0, blank))),
                                           line.substr(blank + 1));
        }
    }
}

void DpkgDatabase::read_package(const std::string& name, const Package& package,
                                bool with_digests) {
    const Owner& owner = owners_.emplace_back(
        Owner{in_database("info/" + name + ".list"), in_database("info/" + name + ".md5sums")});
    const std::string sums = with_digests ? read(owner.sums, true) : "";
    std::map<std::string_view, std::string_view> digests(package.conffiles.begin(),
                                                         package.conffiles.end());
    for (std::string_view rest = sums; !rest.empty();) {
        std::string_view line = take_until(rest, "\n");
        const std::string_view digest = take_word(line);
        digests.emplace(unrooted(line.substr(line.starts_with("./") ? 1 : 0)), digest);
    }
    const std::string list = read(owner.list, false);
    for (const std::string_view path : paths_in_dpkg_list(list)) {
        const std::string place =
            without_linked_folders(layout_.place(name.substr(0, name.find(':')), path));
        Claim& claim = claims_.emplace_back(
            Claim{text_key(place), static_cast<std::uint32_t>(owners_.size() - 1)});
        if (!with_digests) continue;
        claim.is_excluded = layout_.is_excluded(path);
        claim.is_conffile =
            std::any_of(package.conffiles.begin(), package.conffiles.end(),
                        [&](const auto& conffile) { return conffile.first == path; });
        const auto listed = digests.find(path);
        const auto md5 = listed != digests.end() ? Digest::from_hex(listed->second) : std::nullopt;
        claim.has_md5 = md5 && md5->size() == claim.md5.size();
        if (md5 && claim.has_md5)
            std::copy(md5->bytes().begin(), md5->bytes().end(), claim.md5.begin());
    }
}

// The mode and the main link; a name and a link for each slave; an empty line; the choices.
void DpkgDatabase::read_alternatives(const std::string& name) {
    const std::string text =
        read(owners_.emplace_back(Owner{in_database("alternatives/" + name)}).list, true);
    std::string_view rest = text;
    take_until(rest, "\n");
    for (std::string_view alias = name; !alias.empty(); alias = take_until(rest, "\n")) {
        const std::string link =
            without_linked_folders(unrooted(normal_path(take_until(rest, "\n"))));
        for (const std::string& path : {link, "etc/alternatives/" + std::string(alias)})
            claims_.push_back({text_key(path), static_cast<std::uint32_t>(owners_.size() - 1)});
    }
}

void DpkgDatabase::read_overrides() {
    const std::string text = read(in_database("statoverride"), true);
    const std::string users = read("etc/passwd", true);
    const std::string groups = read("etc/group", true);
    for (std::string_view rest = text; !rest.empty();) {
        std::string_view line = take_until(rest, "\n");
        const auto uid = id_of(take_word(line), users);
        const auto gid = id_of(take_word(line), groups);
        const auto mode = parse_number<std::uint16_t>(take_word(line), 8);
        if (uid && gid && mode)
            overrides_[without_linked_folders(unrooted(normal_path(line)))] = {*uid, *gid, *mode};
    }
}

std::span<const DpkgDatabase::Claim> DpkgDatabase::claims_on(std::string_view path) const {
    const std::uint64_t key = text_key(path);
    const auto first = std::partition_point(
        claims_.begin(), claims_.end(), [&](const Claim& claim) { return claim.path_key < key; });
    return {first, std::partition_point(first, claims_.end(),
                                        [&](const Claim& claim) { return claim.path_key == key; })};
}

bool DpkgDatabase::knows(std::string_view package) const { return packages_.contains(package); }

std::function<bool(std::string_view)> packaged_paths(const std::string& root,
                                                     const Notify& notify) {
    if (root.empty() || !DpkgDatabase::is_below(root)) return {};
    try {
        return [database = std::make_shared<const DpkgDatabase>(root, false)](
                   std::string_view path) { return !database->claims_on(path).empty(); };
    } catch (const Failure& failure) {
        notify(Severity::note,
               std::string("no file is recorded as a package's: ") + failure.what());
        return {};
    }
}

}  // namespace fhash
