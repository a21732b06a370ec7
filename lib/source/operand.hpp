#pragma once

#include <map>

#include "baseline/baseline.hpp"

namespace fhash {

class ContainerOperand;
class ListOperand;

struct OperandOptions {
    enum class Folders { as_tree, as_manifest };
    /// A bag is a folder like any other, or stands for its payload: as it is on the disk, or as the
    /// bag's manifests describe it.
    enum class Bags { as_folder, as_payload, as_manifests };

    Folders folders = Folders::as_tree;
    Bags bags = Bags::as_folder;
    /// For a list that does not say. May be null.
    const Algorithm* algorithm = nullptr;
    /// Null if the command has no way to check a signature.
    const Trust* trust = nullptr;
    /// A manifest's entries are marked as corrupt wherever its baseline knows of damage.
    bool marks_damage = false;
    /// If set, a pipe is kept here, so that it can be opened again.
    std::map<std::string, std::shared_ptr<Input>>* pipes = nullptr;
};

/// What a word on the command line stands for: a set of files, on the disk or in a record.
class Operand {
public:
    enum class Kind { folder, bag, manifest, list, container };

    Operand(const Operand&) = delete;
    virtual ~Operand() = default;

    virtual Kind kind() const = 0;
    /// Null unless it is of that kind.
    virtual Baseline* baseline() { return nullptr; }
    virtual ListOperand* list() { return nullptr; }
    virtual ContainerOperand* container() { return nullptr; }

    /// For messages.
    const std::string& name() const { return name_; }
    /// With its algorithms.
    std::string describe();
    /// The real folder that its paths are relative to; "" if it does not say.
    const std::string& root() const { return root_; }
    /// The real path of the manifest or list; "" for a folder or pipe.
    virtual std::string location() const { return ""; }
    /// What a walk that is compared with it leaves out.
    virtual OwnFiles own_files() const { return {}; }
    /// Its entries are found by a walk, and have yet to be read.
    virtual bool is_on_disk() const { return false; }
    bool has_only_files() const { return kind() == Kind::list || kind() == Kind::bag; }
    /// Those by which it has a digest of every file; nothing for a folder or container, where any
    /// will do.
    virtual std::optional<AlgorithmList> algorithms() = 0;

    /// Whether it has a file of exactly this path. A record answers from hashes, made in one pass.
    virtual bool contains(const std::string& path);
    /// The same, but for Unicode normalisation.
    bool contains_equivalent(const std::string& path);
    virtual bool contains_folder(const std::string& path);

    /// Before a comparison: spells its paths as `other` does, and sorts them.
    virtual void align_with(Operand& /*other*/) {}
    /// If not "", it says nothing of what lies outside this folder.
    virtual std::string_view subtree() const { return ""; }
    /// For a join with `other`, once it is aligned. A folder is walked as a manifest there was.
    virtual std::unique_ptr<EntrySource> sorted_entries(Selection selection, Operand& other) = 0;

    /// In any order. A file that vanishes during a walk is an entry with an error.
    virtual std::unique_ptr<EntrySource> entries(const WalkOptions& walk) = 0;
    /// Where one of those entries is, or would be.
    virtual std::string place_of(const std::string& path);

protected:
    Operand(Executor& executor, std::string name) : executor_(executor), name_(std::move(name)) {}

    const Notify& notify() const { return executor_.context().notify(); }
    /// The files of a record, without a word about its faults.
    virtual void for_each_path(const std::function<void(const std::string&)>& /*visit*/) {}

    Executor& executor_;
    std::string name_;
    std::string root_;
    /// Sorted; empty until it is needed.
    std::vector<std::size_t> path_hashes_;
};

/// The manifest.json in `operand` if that is a folder, but no bag, and has one; else `operand`.
std::string manifest_or_bag(const std::string& operand);

/// The one place that tells what an operand is. "-" is standard input. Throws if it cannot be
/// opened, or lacks the signature that `options.trust` demands.
std::unique_ptr<Operand> open_operand(Executor& executor, const std::string& operand,
                                      const OperandOptions& options);

}  // namespace fhash
