#include "ops/diff_operand.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"
#include "base/unicode.hpp"
#include "lists/bag.hpp"
#include "lists/list_reader.hpp"
#include "lists/list_root.hpp"
#include "walk/tree_source.hpp"

namespace fhash {

DiffOperand::DiffOperand(Executor& executor, const std::string& path, const Algorithm* algorithm,
                         const Trust& trust)
    : executor_(executor), notify_(executor.context().notify()), path_(path), name_(path) {
    if (const auto status = status_of(path);
        path != "-" && status && status->type == FileType::dir) {
        root_ = real_root(path);
        if (!Bag::is_at(path)) return;
        kind_ = Kind::bag;
        for (auto& [file, checksums] : Bag::read(path, trust, notify_).payload)
            files_.push_back({.path = file, .checksums = std::move(checksums)});
        return;
    }
    Input& input = input_.emplace(trust.key ? trust.open(path, notify_) : Input(path));
    name_ = input.name();
    if (looks_like_manifest(input)) {
        kind_ = Kind::manifest;
        manifest_ = std::make_unique<ManifestReader>(input, &executor);
        manifest_->tolerate_damage(notify_);
        const Header& header = manifest_->header();
        if (const std::string location = input.location();
            !location.empty() || header.root.starts_with('/'))
            root_ = recorded_root(header, location);
        return;
    }
    kind_ = Kind::list;
    ListReader reader(input, algorithm, notify_);
    while (auto file = reader.next()) {
        file->path = normal_listed_path(std::move(file->path));
        files_.push_back(std::move(*file));
    }
    sort_and_unite(files_, name_);
}

std::optional<AlgorithmList> DiffOperand::algorithms() const {
    if (kind_ == Kind::folder) return std::nullopt;
    return manifest_ ? manifest_->header().algorithms : shared_algorithms(files_);
}

std::string DiffOperand::described() const {
    const auto list = algorithms();
    if (!list) return name_;
    return name_ + " (" + (list->empty() ? "no one algorithm throughout" : list->names()) + ")";
}

Scope DiffOperand::scope(const DiffOperand& other) const {
    if (manifest_) return manifest_->header().scope;
    return kind_ == Kind::folder && other.manifest_ ? other.manifest_->header().scope
                                                    : Scope{.paths = {"."}};
}

std::optional<Entry> DiffOperand::top(bool with_xattrs) const {
    if (kind_ == Kind::folder) return examine_root(root_, with_xattrs);
    return manifest_ ? manifest_->header().top : std::nullopt;
}

/// As verify does, it takes the longest end of the first path that the other side has.
void DiffOperand::strip_windows_folder(DiffOperand& other) {
    constexpr std::size_t most_files_tried = 4;
    for (std::size_t i = 0; i < std::min(files_.size(), most_files_tried); ++i) {
        const std::string path = files_[i].path;
        if (!is_absolute_on_windows(portable_spelling(path))) return;
        for (std::size_t end = 0;
             (end = path.find_first_of("\\/", end + 1)) != std::string::npos;) {
            const std::string tail = portable_spelling(path.substr(end + 1));
            if (is_plain_relative(tail) && other.holds(tail) &&
                strip_prefix(path.substr(0, end + 1), "its folder on Windows"))
                return;
        }
    }
}

/// Whether it has a file or folder of this name.
bool DiffOperand::holds(const std::string& path) {
    if (kind_ == Kind::folder)
        return static_cast<bool>(status_at(AT_FDCWD, join_path(root_, path).c_str(), false));
    if (!manifest_ || !input_)
        return std::any_of(files_.begin(), files_.end(),
                           [&](const Listed& file) { return is_within(file.path, path); });
    ManifestReader again(*input_, &executor_);
    again.tolerate_damage(say_nothing);
    again.select({.paths = {{path}}});
    return again.next().has_value();
}

bool DiffOperand::strip_prefix(const std::string& prefix, const std::string& what) {
    if (files_.empty() || !files_.front().path.starts_with(prefix) ||
        !files_.back().path.starts_with(prefix))
        return false;
    for (Listed& file : files_) file.path.erase(0, prefix.size());
    notify_(Severity::note, name_ + ": its paths are compared without " + prefix + ", " + what);
    return true;
}

void DiffOperand::align_paths_with(DiffOperand& other) {
    const std::string data(bag_payload_folder);
    if (kind_ == Kind::bag) {
        // The other side is a record of the bag, or else of what was put into it.
        is_payload_folder_ = other.kind_ == Kind::bag ||
                             other.holds(std::string(bag_declaration_name)) ||
                             (other.holds(data) && !holds(data + '/' + data));
        if (!is_payload_folder_ && strip_prefix(data + '/', "the bag's payload folder"))
            root_ = join_path(root_, data);
    } else if (kind_ == Kind::list && !other.root_.empty()) {
        // "sum dir" lists dir/a where "sum dir -o m.json" records a.
        const auto here = real_path(".");
        for (const std::string& top :
             {other.root_, here ? relative_path(other.root_, *here) : other.root_}) {
            if (strip_prefix(top.ends_with('/') ? top : top + '/',
                             other.manifest_ ? "the manifest's root" : "the folder"))
                break;
        }
    }
    if (kind_ == Kind::list) strip_windows_folder(other);
    const auto cut = std::find_if(files_.begin(), files_.end(),
                                  [](const Listed& file) { return file.may_be_cut; });
    if (cut != files_.end()) cut_ = *cut;
}

bool DiffOperand::report_if_cut(const std::string& path) const {
    if (!cut_ || cut_->path != path) return false;
    notify_(Severity::error, cut_short(name_, *cut_));
    return true;
}

EntrySource& DiffOperand::entries(const Selection& selection, const DiffOperand& other) {
    if (manifest_) {
        manifest_->select(selection);
        return *manifest_;
    }
    if (kind_ == Kind::folder) {
        Tree tree{.root = root_,
                  .scope = scope(other),
                  .selection = selection,
                  .is_copy = other.manifest_ && other.root_ != root_};
        if (!tree.scope.shard.is_whole()) tree.selection.shards.push_back(tree.scope.shard);
        if (other.input_)
            tree.own_files.add(other.path_ == "-" ? other.input_->location() : other.path_);
        source_ = std::make_unique<TreeSource>(executor_, std::move(tree), notify_);
    } else {
        source_ = std::make_unique<ListSource>(std::move(files_), selection);
    }
    return *source_;
}

}  // namespace fhash
