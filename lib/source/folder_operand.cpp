#include "source/folder_operand.hpp"

#include <fcntl.h>

#include "base/path.hpp"
#include "lists/bag.hpp"
#include "lists/sorted_list.hpp"
#include "source/list_operand.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

class FolderOperand : public Operand {
public:
    FolderOperand(Executor& executor, const std::string& path) : Operand(executor, path) {
        root_ = real_root(path);
    }

    Kind kind() const override { return Kind::folder; }
    bool is_on_disk() const override { return true; }
    std::optional<AlgorithmList> algorithms() override { return std::nullopt; }

    bool contains(const std::string& path) override {
        return static_cast<bool>(status_at(AT_FDCWD, place_of(path).c_str(), false));
    }
    bool contains_folder(const std::string& path) override { return contains(path + '/'); }

    std::unique_ptr<EntrySource> sorted_entries(Selection selection, Operand& other) override {
        Tree tree{.root = root_,
                  .scope = {.paths = {"."}},
                  .own_files = other.own_files(),
                  .selection = std::move(selection)};
        if (const ListOperand* const list = other.list();
            list != nullptr && list->catalog() != nullptr)
            tree.scope.walk.excludes = list->catalog()->ignored;
        if (const Baseline* const baseline = other.baseline()) {
            tree.scope = baseline->header().scope;
            tree.is_copy = other.root() != root_;
            if (!tree.scope.shard.is_whole()) tree.selection.shards.push_back(tree.scope.shard);
        }
        return std::make_unique<TreeSource>(executor_, std::move(tree), notify());
    }

    std::unique_ptr<EntrySource> entries(const WalkOptions& walk) override {
        return std::make_unique<TreeSource>(
            executor_,
            Tree{.root = root_, .scope = {.paths = {"."}, .walk = walk}, .reports_absence = true},
            notify());
    }
};

/// The other side of a comparison is a record of the bag, or else of what was put into it.
class BagOperand : public FolderOperand {
public:
    using FolderOperand::FolderOperand;

    Kind kind() const override { return Kind::bag; }
    std::string_view subtree() const override { return keeps_prefix_ ? bag_payload_folder : ""; }

    void align_with(Operand& other) override {
        const std::string data(bag_payload_folder);
        keeps_prefix_ = other.kind() == Kind::bag || describes_whole_bag(other) ||
                        (other.contains_folder(data) && !contains_folder(data + '/' + data));
        if (!keeps_prefix_) root_ = join_path(root_, data);
    }

protected:
    static bool describes_whole_bag(Operand& other) {
        return other.kind() != Kind::bag && other.contains(std::string(bag_declaration_name));
    }

    bool keeps_prefix_ = true;
};

class BagPayload final : public BagOperand {
public:
    using BagOperand::BagOperand;

    std::string_view subtree() const override { return is_whole_ ? "" : BagOperand::subtree(); }
    /// The other side may name a file with or without the payload folder.
    bool contains(const std::string& path) override {
        return BagOperand::contains(path) ||
               BagOperand::contains(join_path(bag_payload_folder, path));
    }
    void align_with(Operand& other) override {
        is_whole_ = describes_whole_bag(other);
        BagOperand::align_with(other);
    }

private:
    bool is_whole_ = false;
};

class BagManifests final : public BagOperand {
public:
    BagManifests(Executor& executor, const std::string& path, const Trust* trust)
        : BagOperand(executor, path), trust_(trust != nullptr ? *trust : Trust()) {}

    bool is_on_disk() const override { return false; }
    std::optional<AlgorithmList> algorithms() override { return files_->shared_algorithms(); }
    // NOLINTBEGIN(bugprone-parent-virtual-call): it answers as a record, not from the disk
    bool contains(const std::string& path) override { return Operand::contains(path); }
    bool contains_folder(const std::string& path) override {
        return Operand::contains_folder(path);
    }
    // NOLINTEND(bugprone-parent-virtual-call)

    void align_with(Operand& other) override {
        notify()(
            Severity::note,
            name_ + ": only the bag's manifests are compared; 'fhash verify' reads the payload");
        files_ = spool_of(Bag::read(name_, trust_, notify()).payload);
        BagOperand::align_with(other);
        if (keeps_prefix_) return;
        const std::string prefix = std::string(bag_payload_folder) + '/';
        notify()(Severity::note, name_ + ": its paths are compared without " + prefix +
                                     ", the bag's payload folder");
        auto stripped = std::make_shared<ListSpool>();
        files_->for_each([&](Listed file) {
            file.path.erase(0, prefix.size());
            stripped->add(file);
        });
        files_ = std::move(stripped);
    }

    std::unique_ptr<EntrySource> sorted_entries(Selection selection, Operand&) override {
        return std::make_unique<ListSource>(files_, std::move(selection));
    }

private:
    void for_each_path(const std::function<void(const std::string&)>& visit) override {
        files_->for_each([&](const Listed& file) { visit(file.path); });
    }

    Trust trust_;
    std::shared_ptr<ListSpool> files_ = std::make_shared<ListSpool>();
};

}  // namespace

std::unique_ptr<Operand> folder_operand(Executor& executor, const std::string& path) {
    return std::make_unique<FolderOperand>(executor, path);
}

std::unique_ptr<Operand> bag_operand(Executor& executor, const std::string& path,
                                     const OperandOptions& options) {
    if (options.bags == OperandOptions::Bags::as_payload)
        return std::make_unique<BagPayload>(executor, path);
    return std::make_unique<BagManifests>(executor, path, options.trust);
}

}  // namespace fhash
