#include "source/diff_operand.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/path.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "baseline/tree_check.hpp"
#include "lists/bag.hpp"
#include "lists/list_reader.hpp"
#include "lists/list_root.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

/// A list in its own order, read for the second time: its faults have been reported.
class ListStream final : public EntrySource {
public:
    ListStream(Input& input, const Algorithm* algorithm) : reader_(input, algorithm, say_nothing) {}

    Entries next_batch() override {
        Entries batch;
        while (batch.size() < batch_size) {
            const auto file = reader_.next();
            if (!file) break;
            batch.push_back(file->entry());
        }
        return batch;
    }

private:
    ListReader reader_;
};

}  // namespace

DiffOperand::DiffOperand(Executor& executor, std::string path, Side side,
                         const Algorithm* algorithm, const Trust& trust)
    : executor_(executor),
      notify_(executor.context().notify()),
      path_(std::move(path)),
      name_(path_),
      algorithm_(algorithm) {
    if (const auto status = status_of(path_);
        path_ != "-" && status && status->type == FileType::dir) {
        root_ = real_root(path_);
        if (side == Side::alone || !Bag::is_at(path_)) return;
        // Taking the new side's manifests at their word would call a ruined copy equal.
        kind_ = side == Side::before ? Kind::bag_record : Kind::bag_payload;
        if (kind_ == Kind::bag_payload) return;
        notify_(Severity::note,
                path_ + ": the bag's manifests stand for its payload; 'fhash verify' reads that");
        for (auto& [file, checksums] : Bag::read(path_, trust, notify_).payload)
            files_.push_back({.path = file, .checksums = std::move(checksums)});
        list_algorithms_ = shared_algorithms(files_);
        return;
    }
    input_ = std::make_shared<Input>(trust.key ? trust.open(path_, notify_) : Input(path_));
    Input& input = *input_;
    name_ = input.name();
    if (looks_like_manifest(input)) {
        kind_ = Kind::manifest;
        baseline_ = std::make_unique<Baseline>(executor, path_, input_, trust);
        manifest_ = baseline_->records();
        manifest_->tolerate_damage(notify_);
        root_ = baseline_->root_if_known();
        return;
    }
    kind_ = Kind::list;
    if (side == Side::alone) input.allow_rereading();
    ListReader reader(input, algorithm, notify_);
    list_algorithms_ = AlgorithmList::all();
    while (auto file = reader.next()) {
        if (file->is_doubtful()) doubtful_algorithm_ = file->checksums[0].algorithm;
        if (side == Side::alone) {
            list_algorithms_ = file->entry().checksums.algorithms().shared_with(list_algorithms_);
            if (file->may_be_cut) cut_ = std::move(file);
        } else {
            file->path = normal_listed_path(std::move(file->path));
            files_.push_back(std::move(*file));
        }
    }
    if (side == Side::alone) return;
    sort_and_unite(files_, name_);
    list_algorithms_ = shared_algorithms(files_);
}

std::optional<AlgorithmList> DiffOperand::algorithms() const {
    if (is_on_disk()) return std::nullopt;
    return manifest_ ? manifest_->header().algorithms : list_algorithms_;
}

std::string DiffOperand::described() const {
    const auto list = algorithms();
    if (!list) return name_;
    return name_ + " (" + (list->empty() ? "no one algorithm throughout" : list->names()) + ")";
}

void DiffOperand::warn_of_guess() const {
    if (doubtful_algorithm_ == nullptr) return;
    std::string text = name_ + ": no file matches. Its digests were taken for " +
                       std::string(doubtful_algorithm_->name) + "; -a names another algorithm";
    const AlgorithmList rivals = rivals_of(*doubtful_algorithm_);
    for (std::size_t i = 0; i < rivals.size(); ++i)
        text.append(i == 0 ? ": try -a " : ", -a ").append(rivals[i].name);
    notify_(Severity::warning, text);
}

Scope DiffOperand::scope(const DiffOperand& other) const {
    if (manifest_) return manifest_->header().scope;
    return is_on_disk() && other.manifest_ ? other.manifest_->header().scope
                                           : Scope{.paths = {"."}};
}

std::optional<Entry> DiffOperand::top(bool with_xattrs) const {
    if (is_on_disk()) return examine_root(root_, with_xattrs);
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
    if (is_on_disk())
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

/// The other side is a record of the bag, or else of what was put into it.
void DiffOperand::align_bag_with(DiffOperand& other) {
    const std::string data(bag_payload_folder);
    if (is_on_disk() && !other.is_bag() && other.holds(std::string(bag_declaration_name))) {
        kind_ = Kind::folder;
        return;
    }
    is_payload_folder_ = other.is_bag() || other.holds(std::string(bag_declaration_name)) ||
                         (other.holds(data) && !holds(data + '/' + data));
    if (!is_payload_folder_ &&
        (is_on_disk() || strip_prefix(data + '/', "the bag's payload folder")))
        root_ = join_path(root_, data);
}

void DiffOperand::align_paths_with(DiffOperand& other) {
    if (is_bag()) {
        align_bag_with(other);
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
    if (kind_ == Kind::list) hint_at_encoding(other);
    if (kind_ == Kind::list && other.is_on_disk()) leave_out_itself(other.root_);
    const auto cut = std::find_if(files_.begin(), files_.end(),
                                  [](const Listed& file) { return file.may_be_cut; });
    if (cut != files_.end()) cut_ = *cut;
}

void DiffOperand::hint_at_encoding(DiffOperand& other) const {
    for (const Listed& file : files_) {
        if (is_utf8(file.path)) continue;
        if (!other.holds(file.path))
            return notify_(Severity::note, encoding_hint(name_, file.path));
        if (!other.is_on_disk()) return;  // each question would cost a pass over the record
    }
}

void DiffOperand::leave_out_itself(const std::string& root) {
    const std::string list = location();
    if (list.empty() || !is_within(list, root)) return;
    const std::string own = relative_path(list, root);
    if (std::erase_if(files_, [&](const Listed& file) { return file.path == own; }) > 0)
        notify_(Severity::note, name_ + ": left out the line that names the list itself");
}

bool DiffOperand::report_if_cut(const std::string& path) const {
    if (!cut_ || cut_->path != path) return false;
    notify_(Severity::error, cut_short(name_, *cut_));
    return true;
}

EntrySource& DiffOperand::entries(Selection selection, const DiffOperand& other) {
    if (manifest_) {
        selection.unreadable_folders = false;
        manifest_->select(selection);
        return *manifest_;
    }
    if (is_on_disk()) {
        Tree tree{.root = root_,
                  .scope = scope(other),
                  .selection = selection,
                  .is_copy = other.manifest_ && other.root_ != root_};
        if (!tree.scope.shard.is_whole()) tree.selection.shards.push_back(tree.scope.shard);
        if (other.input_)
            tree.own_files.add(other.path_ == "-" ? other.input_->location() : other.path_);
        if (other.baseline_) other.baseline_->folder().leave_out_of(tree.own_files);
        tree.own_files.includes_leftovers =
            other.baseline_ && !other.baseline_->is_signature_checked();
        source_ = std::make_unique<TreeSource>(executor_, std::move(tree), notify_);
    } else {
        source_ = std::make_unique<ListSource>(std::move(files_), selection);
    }
    return *source_;
}

EntrySource& DiffOperand::entries(const WalkOptions& walk) {
    if (manifest_) return *manifest_;
    if (input_) {
        source_ = std::make_unique<ListStream>(*input_, algorithm_);
    } else {
        source_ = std::make_unique<TreeSource>(
            executor_,
            Tree{.root = root_, .scope = {.paths = {"."}, .walk = walk}, .reports_absence = true},
            notify_);
    }
    return *source_;
}

}  // namespace fhash
