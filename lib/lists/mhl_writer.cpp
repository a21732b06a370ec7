#include "lists/mhl_writer.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/unicode.hpp"
#include "lists/name_finder.hpp"
#include "text/xml.hpp"

namespace fhash {
namespace {

bool is_below(std::string_view path, std::string_view folder) {
    return folder.empty() || (path.size() > folder.size() && is_within(path, folder));
}

}  // namespace

std::optional<Error> why_mhl_cannot_hold(const Entry& entry) {
    if (!entry.error.empty()) return Error{0, entry.error};
    if (!entry.is_file() && !entry.is_folder())
        return Error{0, "is a " + std::string(type_name(entry.type)) + ", which MHL cannot hold"};
    if (!fits_xml(entry.path))
        return Error{0, "MHL cannot hold a name that is not UTF-8 or has control characters"};
    return std::nullopt;
}

MhlWriter::MhlWriter(const std::string& folder, Options options, Notify notify)
    : options_(std::move(options)),
      notify_(std::move(notify)),
      history_(read_mhl_folder(folder, options_.ignored, notify_)),
      ignored_(history_.files.ignored) {
    if (history_.files.is_damaged)
        throw Failure(folder + ": its history lacks digests, and is not continued");
    if (!std::ranges::all_of(options_.ignored, fits_xml))
        throw Failure("MHL cannot hold a pattern that is not UTF-8 or has control characters");
    choose_algorithms();
    for (MhlChain chain : history_.chains) {
        // A nested history is also checked on its own.
        for (const std::string& pattern : history_.chains.front().ignored) {
            if (pattern.find('/') >= pattern.size() - 1 &&
                std::ranges::count(chain.ignored, pattern) == 0)
                chain.ignored.push_back(pattern);
        }
        const std::string inner = chain.folder;
        generations_.try_emplace(inner, folder, std::move(chain), options_.creator, scratch_);
    }
    find_respelt_names(folder);
    recorded_ = history_.files.open();
    next_recorded_ = recorded_();
    open_folder({.type = FileType::dir});
}

void MhlWriter::choose_algorithms() {
    const AlgorithmList known = mhl_algorithms();
    if (const AlgorithmList& asked = options_.algorithms;
        asked.shared_with(known).size() < asked.size())
        throw Failure("ASC MHL holds only " + known.names() + " digests; it calls sha512 C4");
    AlgorithmList wanted = options_.algorithms;
    if (options_.key) wanted.add(c4_algorithm());
    if (wanted.empty() && history_.algorithms.empty()) wanted.add(algorithm_named("xxh128"));
    for (std::size_t i = 0; i < known.size(); ++i) {
        if (!wanted.contains(known[i]) && !history_.algorithms.contains(known[i])) continue;
        algorithms_.add(known[i]);
        hashers_.emplace_back(known[i]);
    }
}

/// Else a file from a Mac would be missing, and whatever it now holds a new original.
void MhlWriter::find_respelt_names(const std::string& folder) {
    NameFinder finder(folder, false, folder, notify_);
    for (const Catalog::Reader next = history_.files.open(); auto file = next();) {
        if (is_ascii(file->path)) continue;
        std::string name = finder.spelling(file->path);
        if (name == file->path) continue;
        spellings_[file->path] = name;
        respelt_.emplace(std::move(name), std::move(*file));
    }
}

void MhlWriter::pass_over_expected(const std::string* until) {
    for (; next_recorded_ && (until == nullptr || next_recorded_->path < *until);
         next_recorded_ = recorded_()) {
        if (on_missing && !spellings_.contains(next_recorded_->path))
            on_missing(next_recorded_->path);
    }
}

std::optional<Listed> MhlWriter::take_expected(const std::string& path) {
    pass_over_expected(&path);
    if (next_recorded_ && next_recorded_->path == path)
        return std::exchange(next_recorded_, recorded_());
    auto found = respelt_.extract(path);
    return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

Result<MhlWriter::Outcome> MhlWriter::add(const Entry& entry) {
    if (!is_plain_relative(entry.path) || entry.order_key() <= last_key_)
        throw Failure(entry.path + ": is out of order for an MHL generation");
    last_key_ = entry.order_key();
    if (ignored_.matches_any_level(entry.path, entry.is_folder())) return Outcome::ignored;
    const std::optional<Listed> expected =
        entry.is_folder() ? std::nullopt : take_expected(entry.path);
    enter_folder_of(entry.path);
    if (auto error = why_mhl_cannot_hold(entry)) {
        open_.back().is_whole = false;
        const std::string key = entry.order_key();
        pass_over_expected(&key);
        // What a folder hides is not missing.
        while (entry.is_folder() && next_recorded_ && next_recorded_->path.starts_with(key))
            next_recorded_ = recorded_();
        return std::move(*error);
    }
    if (entry.is_folder()) {
        open_folder(entry);
        return Outcome::original;
    }
    if (entry.checksums.algorithms().shared_with(algorithms_).size() < algorithms_.size())
        throw Failure(entry.path + ": the MHL generation needs its " + algorithms_.names());
    ++files_;
    open_.back().hash.add(base_name(entry.path), {entry.checksums, entry.checksums});
    open_.back().generation->add_file(entry, expected ? &*expected : nullptr);
    if (!expected) return Outcome::original;
    return entry.checksums.match(expected->entry().checksums) ? Outcome::verified : Outcome::failed;
}

/// Or the nearest folder above it whose name can be recorded.
void MhlWriter::enter_folder_of(const std::string& path) {
    while (!is_below(path, open_.back().entry.path)) close_folder();
    for (std::size_t end = open_.back().entry.path.size();
         (end = path.find('/', end + 1)) != std::string::npos && fits_xml(path.substr(0, end));)
        open_folder({.path = path.substr(0, end), .type = FileType::dir});
}

void MhlWriter::open_folder(Entry entry) {
    const auto own = generations_.find(entry.path);
    MhlGeneration* const generation =
        own != generations_.end() ? &own->second : open_.back().generation;
    open_.push_back({std::move(entry), {hashers_, scratch_}, generation});
}

void MhlWriter::close_folder() {
    OpenFolder folder = std::move(open_.back());
    open_.pop_back();
    OpenFolder* const above = open_.empty() ? nullptr : &open_.back();
    if (!folder.is_whole) {
        if (above != nullptr) above->is_whole = false;
        return;
    }
    const MhlFolderDigests digests = folder.hash.finish();
    folder.generation->add_folder(folder.entry, digests);
    if (above == nullptr) return;
    if (above->generation != folder.generation)
        above->generation->add_folder(folder.entry, digests);
    above->hash.add(base_name(folder.entry.path), digests);
}

std::string MhlWriter::commit() {
    pass_over_expected(nullptr);
    for (const auto& [name, file] : respelt_) {
        if (on_missing) on_missing(file.path);
    }
    if (files_ == 0) throw Failure("there is no file to record, so no MHL generation was added");
    while (!open_.empty()) close_folder();
    // A manifest names those of the histories in its folder, which sort after it.
    for (auto nested = generations_.rbegin(); !nested->first.empty(); ++nested) {
        const MhlLink link = nested->second.commit(std::nullopt, notify_);
        std::find_if(std::next(nested), generations_.rend(), [&](const auto& outer) {
            return is_below(nested->first, outer.first);
        })->second.add_reference(link);
    }
    return generations_.at("").commit(options_.key, notify_).path;
}

}  // namespace fhash
