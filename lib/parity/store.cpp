#include "parity/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"
#include "fs/listing.hpp"
#include "fs/output.hpp"

namespace fhash::parity {
namespace {

std::optional<Store::OfManifest> manifest_named(std::string_view name) {
    std::string_view rest = name;
    take_until(rest, "-");
    const Store::OfManifest manifest{Digest::from_hex(take_until(rest, "-")).value_or(Digest()),
                                     parse_number<std::uint64_t>(take_until(rest, "-")).value_or(0),
                                     {parse_number<std::uint16_t>(rest).value_or(0)}};
    constexpr std::uint64_t beyond_any_manifest = 1024 * gib;
    return manifest.name() == name && manifest.share.is_valid() &&
                   manifest.size < beyond_any_manifest
               ? std::optional(manifest)
               : std::nullopt;
}

}  // namespace

Store::Store(ReadContext& context, std::string folder, bool audit)
    : context_(context), folder_(std::move(folder)), audit_(audit) {
    expect_support();
    load();
}

// The parity of a small file gives its content away, so it is for the owner alone.
void Store::create() {
    if (exists_) return;
    if (mkdir(folder_.c_str(), 0700) != 0) throw Failure("cannot write " + folder_, Error::last());
    sync_folder_of(folder_);
    exists_ = true;
}

Result<OpenFile> Store::open_file(const std::string& name) const {
    return Resolver().open(Location::below(folder_, name));
}

void Store::load() {
    packs_.clear();
    places_.clear();
    manifests_.clear();
    strays_.clear();
    auto folder = Fd::open(folder_, O_RDONLY | O_DIRECTORY);
    exists_ = folder || folder.error().code != ENOENT;
    if (!exists_) return;
    const Listing listing =
        Listing::read(std::move(folder).or_fail(folder_).get()).or_fail(folder_);
    for (std::size_t i = 0; i < listing.size(); ++i) {
        const std::string name(listing[i].text);
        listing[i].type == FileType::file ? load_file(name) : strays_.push_back(name);
    }
    // A record that has replaced a weaker one is longer, or is no longer in a pack.
    std::sort(places_.begin(), places_.end(), [](const Place& a, const Place& b) {
        if (a.label.key != b.label.key) return a.label.key < b.label.key;
        return std::pair(a.pack == none, a.size) > std::pair(b.pack == none, b.size);
    });
}

void Store::load_file(const std::string& name) {
    if (const auto manifest = manifest_named(name)) return manifests_.push_back(*manifest);
    if (const auto label = Label::parse(name)) return places_.push_back({*label});
    if (!name.starts_with(pack_prefix)) return strays_.push_back(name);
    auto opened = open_file(name);
    if (!opened && opened.error().code == EACCES) {
        if (closed_.insert(name).second)
            context_.notify()(Severity::warning,
                              join_path(folder_, name) + ": is another user's, and is not used");
        return;
    }
    SalvageReader pack(context_, std::move(opened).or_fail(join_path(folder_, name)));
    const PackDirectory directory = PackDirectory::read(pack, audit_);
    const auto index = static_cast<std::uint32_t>(packs_.size());
    Pack& file = packs_.emplace_back(
        Pack{name, directory.is_damaged, directory.records.empty() && !pack.bad_sectors().empty()});
    for (const PackedRecord& record : directory.records) {
        places_.push_back({record.label, false, index, record.offset, record.size});
        file.bytes_in_all += record.size;
    }
}

std::optional<std::size_t> Store::find(const Label& label) const {
    auto place = std::partition_point(places_.begin(), places_.end(), [&](const Place& other) {
        return other.label.key < label.key;
    });
    std::optional<std::size_t> found;
    for (; place != places_.end() && place->label.key == label.key; ++place) {
        found = place - places_.begin();
        if (place->label.share == label.share) break;
    }
    return found;
}

const Store::Place* Store::find_with_share(const Label& label) const {
    const auto found = find(label);
    return found && places_[*found].label.share == label.share ? &places_[*found] : nullptr;
}

bool Store::is_shorter(const Place& place, std::uint64_t size) const {
    if (place.pack != none) return place.size < size;
    const auto status = status_of(join_path(folder_, file_of(place)));
    return status && status->size < size;
}

bool Store::has(const Label& label, std::uint64_t content_size) {
    if (const Place* const place = find_with_share(label)) {
        const Range whole{0, content_size};
        const bool may_be_weak =
            content_size > 0 && content_size < 8 * mib &&
            layout_of(whole, label.share, 1).rows < layout_of(whole, label.share).rows;
        if (!may_be_weak || !is_shorter(*place, stored_size(content_size, label.share)))
            return true;
    }
    const std::scoped_lock lock(mutex_);
    return std::ranges::binary_search(added_[label.key[0]], label.key);
}

std::string Store::file_of(const Place& place) const {
    return place.pack == none ? place.label.name() : packs_[place.pack].name;
}

std::string Store::file_of(const Label& label) const {
    const auto found = find(label);
    return found ? file_of(places_[*found]) : "";
}

std::optional<Record> Store::open(const Label& label, std::uint64_t content_size) const {
    const auto found = find(label);
    if (!found) return std::nullopt;
    const Place& place = places_[*found];
    auto file = open_file(file_of(place));
    if (!file && (file.error().is_absence() || file.error().code == EACCES)) return std::nullopt;
    return Record(context_, std::move(file).or_fail(join_path(folder_, file_of(place))),
                  place.offset, content_size, place.label.share);
}

std::optional<Record> Store::open(const OfManifest& manifest) const {
    auto file = open_file(manifest.name());
    if (!file) return std::nullopt;
    return Record(context_, std::move(*file), 0, manifest.size, manifest.share);
}

void Store::add(const Label& label, Draft& draft, std::uint32_t owner, bool replaces) {
    const Place* const old = find_with_share(label);
    if (old != nullptr && !replaces && !is_shorter(*old, draft.size())) return;
    std::unique_lock lock(mutex_);
    auto& keys = added_[label.key[0]];
    const auto next = std::ranges::lower_bound(keys, label.key);
    if (next != keys.end() && *next == label.key) return;
    keys.insert(next, label.key);
    if (old == nullptr && draft.is_in_memory()) return add_to_pack(label, draft.bytes(), owner);
    lock.unlock();
    if (old == nullptr || old->pack == none || old->size != draft.bytes().size())
        return draft.store_as(label.name(), {owner});
    // The same content gives the same rows, so to write them over their ruins can lose nothing.
    const std::string path = join_path(folder_, file_of(*old));
    const Fd pack = Fd::open(path, O_WRONLY | O_NOFOLLOW).or_fail(path);
    if (const auto error = write_all_at(pack.get(), bytes_of(draft.bytes()), old->offset))
        throw Failure("cannot write " + path, *error);
    if (retry([&] { return fdatasync(pack.get()); }) != 0)
        throw Failure("cannot write " + path, Error::last());
}

bool Store::copy(const Store& other, const Label& label, const Label::Key& key) {
    const auto found = other.find(label);
    if (!found) return false;
    const Place& place = other.places_[*found];
    const Label copied{key, place.label.share};
    if (has(copied)) return true;
    const std::string name = other.file_of(place);
    SalvageReader reader(context_, other.open_file(name).or_fail(join_path(other.folder_, name)));
    const std::uint64_t size = place.pack == none ? reader.file().status.size : place.size;
    Draft draft(folder_);
    while (draft.size() < size) {
        std::string piece(std::min<std::uint64_t>(size - draft.size(), mib), '\0');
        reader.read(place.offset + draft.size(), writable_bytes_of(piece));
        draft.append(std::move(piece));
    }
    add(copied, draft, reader.file().status.uid);
    return true;
}

void Store::add_to_pack(const Label& label, std::string_view stored, std::uint32_t owner) {
    pack_.add(label, stored);
    pack_owners_.insert(owner);
    if (pack_.is_full()) write_pack();
}

void Store::write_pack() {
    if (pack_.empty()) return;
    Draft draft(folder_);
    draft.append(std::exchange(pack_, {}).bytes());
    draft.store_as(unique_name(pack_prefix), std::exchange(pack_owners_, {}));
}

void Store::commit() {
    write_pack();
    if (!exists_) return;
    sync_folder_of(folder_ + "/.");
    if (std::ranges::all_of(added_, [](const auto& keys) { return keys.empty(); })) return;
    added_ = {};
    load();
}

void Store::mark_needed(const Label& label) {
    if (const auto found = find(label)) mark_needed(places_[*found]);
}

void Store::mark_needed(Place& place) {
    if (!std::exchange(place.is_needed, true) && place.pack != none)
        packs_[place.pack].bytes_needed += place.size;
}

bool Store::is_parity(const std::string& name, const Place& place) const {
    auto file = open_file(name);
    if (!file) return false;
    const std::uint64_t size = place.pack == none ? file->status.size : place.size;
    return Record::is_some_parity(context_, std::move(*file), {place.offset, place.offset + size},
                                  place.label.share);
}

bool Store::is_parity(const OfManifest& manifest) const {
    return is_parity(manifest.name(), {{.share = manifest.share}});
}

std::vector<Store::Problem> Store::problems(bool checks_surplus) const {
    std::set<std::string> strays(strays_.begin(), strays_.end());
    for (const Place& place : places_) {
        if (!checks_surplus || place.is_needed) continue;
        const Pack* const pack = place.pack == none ? nullptr : &packs_[place.pack];
        if (pack != nullptr && (pack->is_damaged || !pack->is_wasteful())) continue;
        if (!is_parity(file_of(place), place)) strays.insert(file_of(place));
    }
    std::vector<Problem> problems;
    problems.reserve(strays.size());
    for (const std::string& name : strays) problems.push_back({name, true});
    for (const Pack& file : packs_) {
        if (file.is_damaged) problems.push_back({file.name, false});
    }
    return problems;
}

void Store::remove(const std::string& name) const {
    const std::string path = join_path(folder_, name);
    if (unlink(path.c_str()) != 0 && errno != ENOENT)
        throw Failure("cannot remove " + path, Error::last());
}

void Store::remove_other_manifests(const std::string& current) const {
    for (const OfManifest& manifest : manifests_) {
        if (manifest.name() != current) remove(manifest.name());
    }
}

void Store::mend_packs() {
    for (Place& place : places_) mark_needed(place);
    rewrite_packs();
}

void Store::rewrite_packs() {
    const auto goes = [](const Pack& file) {
        return !file.is_unreadable && (file.is_wasteful() || file.is_damaged);
    };
    std::vector<const Place*> survivors;
    for (const Place& place : places_) {
        if (place.is_needed && place.pack != none && goes(packs_[place.pack]))
            survivors.push_back(&place);
    }
    std::sort(survivors.begin(), survivors.end(), [](const Place* a, const Place* b) {
        return std::pair(a->pack, a->offset) < std::pair(b->pack, b->offset);
    });
    for (const Place* place : survivors) {
        Pack& file = packs_[place->pack];
        std::string stored(place->size, '\0');
        SalvageReader pack(context_, open_file(file.name).or_fail(join_path(folder_, file.name)));
        pack.read(place->offset, writable_bytes_of(stored));
        file.is_unreadable |= !pack.bad_sectors().empty();  // it may read another day
        if (pack.bad_sectors().empty()) add_to_pack(place->label, stored, pack.file().status.uid);
    }
    commit();
    for (const Pack& file : packs_) {
        if (goes(file)) remove(file.name);
    }
}

void Store::reclaim(const std::string& current) {
    rewrite_packs();
    for (const Place& place : places_) {
        if (place.pack == none && !place.is_needed) remove(file_of(place));
    }
    remove_other_manifests(current);
    for (const std::string& name : strays_) {
        if (name.starts_with(draft_prefix)) remove(name);
    }
    if (current.empty()) rmdir(folder_.c_str());  // unless it holds something of the user's
}

}  // namespace fhash::parity
