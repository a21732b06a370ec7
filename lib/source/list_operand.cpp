#include "source/list_operand.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "lists/etag.hpp"
#include "lists/mhl_history.hpp"
#include "lists/store.hpp"
#include "manifest/header.hpp"

namespace fhash {
namespace {

/// `docker save` writes a manifest.json of its own, and a model may have one.
bool is_foreign_manifest(const std::string& path) {
    const auto status = status_of(path);
    if (!status || status->type != FileType::file) return false;
    Input input(path);
    const std::string_view start = input.peek();
    return start.find_first_of("[{") == 0 &&
           start.find(manifest_format) == std::string_view::npos &&
           start.find("\"entries\"") == std::string_view::npos;
}

}  // namespace

ListOperand::ListOperand(Executor& executor, std::string path, std::shared_ptr<Input> input,
                         const Algorithm* algorithm)
    : Operand(executor, input->name()),
      path_(std::move(path)),
      input_(std::move(input)),
      location_(input_->location()),
      algorithm_(algorithm) {}

ListOperand::ListOperand(Executor& executor, std::string path, std::shared_ptr<Input> input,
                         Catalog catalog)
    : ListOperand(executor, std::move(path), std::move(input), nullptr) {
    root_ = catalog.root;
    catalog_ = std::move(catalog);
}

OwnFiles ListOperand::own_files() const {
    OwnFiles own;
    own.add(path_ == "-" ? location_ : path_);
    return own;
}

ListReader ListOperand::reader(Notify notify) {
    is_streamed_ = true;
    if (catalog_) return {*input_, *catalog_, std::move(notify), strip_};
    return {*input_, algorithm_, std::move(notify), strip_};
}

const ListSpool& ListOperand::spool() {
    if (files_) return *files_;
    files_ = std::make_shared<ListSpool>();
    ListReader lines = reader(notify());
    while (auto file = lines.next()) {
        if (file->is_doubtful()) guessed_algorithm_ = file->checksums[0].algorithm;
        if (files_->empty() || !file->path.starts_with(common_prefix_)) {
            const std::string path = normal_listed_path(file->path);
            if (files_->empty()) common_prefix_ = path;
            common_prefix_.erase(std::ranges::mismatch(common_prefix_, path).in1,
                                 common_prefix_.end());
        }
        files_->add(*file);
    }
    return *files_;
}

void ListOperand::for_each_path(const std::function<void(const std::string&)>& visit) {
    const auto take = [&](Listed file) { visit(normal_listed_path(std::move(file.path))); };
    if (files_ || catalog_ || !is_streamed_) return spool().for_each(take);
    // Of a pipe that is being streamed, only the first block can be read again.
    const bool is_whole = !location_.empty() || input_->peek().size() < Input::block_size;
    Input start = Input::from_memory(name_, is_whole ? "" : input_->peek());
    try {
        ListReader lines(is_whole ? *input_ : start, algorithm_, say_nothing, strip_);
        while (auto file = lines.next()) take(std::move(*file));
    } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the pass that counts reports it
    }
}

/// "sum dir" lists dir/a where "sum dir -o m.json" records a.
std::string ListOperand::strippable_prefix(Operand& other) {
    if (other.root().empty() || catalog_) return "";
    const auto here = real_path(".");
    for (std::string top : {other.root(), here ? relative_path(other.root(), *here) : "."}) {
        if (!top.ends_with('/')) top += '/';
        if (!common_prefix_.starts_with(top)) continue;
        notify()(Severity::note,
                 name_ + ": its paths are compared without " + top +
                     (other.baseline() != nullptr ? ", the manifest's root" : ", the folder"));
        return top;
    }
    return "";
}

void ListOperand::align_with(Operand& other) {
    const ListSpool& files = spool();
    ListRoot root(*this, other, strippable_prefix(other), notify());
    const AlgorithmList theirs = other.algorithms().value_or(AlgorithmList());
    ListSorter sorter;
    files.for_each([&](Listed file) {
        if (!root.resolve(file)) return;
        file.path = normal_listed_path(root.name_of(file.path));
        add_counterpart(file, theirs);
        sorter.add(file);
    });
    files_ = sorter.finish(name_);
    path_hashes_.clear();
}

std::unique_ptr<EntrySource> ListOperand::sorted_entries(Selection selection, Operand&) {
    return std::make_unique<ListSource>(files_, std::move(selection));
}

std::unique_ptr<EntrySource> ListOperand::entries(const WalkOptions&) {
    const ListSpool& files = spool();
    ListRoot& root = search_root_.emplace(*this, ListRoot::Options{.searches_both = true},
                                          is_offline_ ? Notify(say_nothing) : notify());
    auto resolved = std::make_shared<ListSpool>();
    files.for_each([&](Listed file) {
        // The digest is whole even if the name is not, and no file is there to tell.
        file.may_be_cut = file.may_be_cut && !is_offline_;
        if (root.resolve(file)) resolved->add(file);
    });
    return std::make_unique<ListSource>(std::move(resolved), Selection());
}

std::string ListOperand::place_of(const std::string& path) {
    if (!search_root_) return path;
    std::string place = search_root_->place_of(normal_listed_path(path));
    if (place.starts_with('/')) return place;
    return join_path(real_path(".").or_fail("the current folder"), place);
}

void ListOperand::warn_of_guessed_algorithm() const {
    if (guessed_algorithm_ == nullptr) return;
    std::string text = name_ + ": no file matches. Its digests were taken for " +
                       std::string(guessed_algorithm_->name) + "; -a names another algorithm";
    const AlgorithmList candidates = alternatives_to(*guessed_algorithm_);
    for (std::size_t i = 0; i < candidates.size(); ++i)
        text.append(i == 0 ? ": try -a " : ", -a ").append(candidates[i].name);
    notify()(Severity::warning, text + ". 'fhash verify' finds the right one by itself");
}

std::unique_ptr<Operand> list_operand(Executor& executor, const std::string& path,
                                      std::shared_ptr<Input> input, const OperandOptions& options) {
    if (!looks_like_mhl(*input))
        return std::make_unique<ListOperand>(executor, path, std::move(input), options.algorithm);
    const MhlView view = options.marks_damage ? MhlView::last_seen : MhlView::expected;
    Catalog catalog = read_mhl(*input, view, executor.context().notify()).files;
    return std::make_unique<ListOperand>(executor, path, std::move(input), std::move(catalog));
}

std::unique_ptr<Operand> open_folder_list(Executor& executor, const std::string& folder,
                                          const OperandOptions& options) {
    const Notify& notify = executor.context().notify();
    const auto open_history = [&](const std::string& chain) {
        expect_mhl_part(chain);
        auto input = options.trust != nullptr ? options.trust->open(chain, notify) : Input(chain);
        return list_operand(executor, chain, std::make_shared<Input>(std::move(input)), options);
    };
    if (const std::string chain = join_path(folder, mhl_chain_name); status_of(chain))
        return open_history(chain);
    if (options.folders == OperandOptions::Folders::as_tree) return nullptr;
    const std::string manifest = manifest_meant_by(folder);
    if (status_of(manifest) && !is_foreign_manifest(manifest)) return nullptr;
    if (has_mhl_history(folder)) return open_history(mhl_chain_of(folder));
    // Like a bag, a store is for a command that reads its files.
    if (options.bags != OperandOptions::Bags::as_manifests) return nullptr;
    // A store's names cover less than the manifest that was here did.
    for (const std::string& path : names_reserved_by(manifest)) {
        if (path != manifest && status_of(path)) return nullptr;
    }
    std::optional<Catalog> store = read_store(folder, notify);
    if (!store) return nullptr;
    if (options.trust != nullptr && options.trust->key)
        throw Untrusted(folder + ": a store has no signature for --pubkey to check");
    return std::make_unique<ListOperand>(executor, folder,
                                         std::make_shared<Input>(Input::from_memory(folder, "")),
                                         std::move(*store));
}

}  // namespace fhash
