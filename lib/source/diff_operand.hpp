#pragma once

#include "baseline/baseline.hpp"
#include "lists/sorted_list.hpp"
#include "pipeline/executor.hpp"
#include "walk/tree.hpp"

namespace fhash {

/// An operand of diff or missing: a manifest, a list, a bag or a folder.
class DiffOperand {
public:
    /// A bag stands for what its manifests say when `before`, and for its payload when `after`.
    /// What is `alone` is joined with nothing: a list keeps its order, and a bag is a folder.
    enum class Side { before, after, alone };

    /// `algorithm` is for a list that does not say, and may be null.
    DiffOperand(Executor& executor, std::string path, Side side, const Algorithm* algorithm,
                const Trust& trust);

    const std::string& name() const { return name_; }
    /// With its algorithms.
    std::string described() const;
    /// Those by which it has a digest of every file; nothing for a folder, which can have any.
    std::optional<AlgorithmList> algorithms() const;
    /// The real folder that its paths are relative to; "" if that cannot be told.
    const std::string& root() const { return root_; }
    bool is_on_disk() const { return kind_ == Kind::folder || kind_ == Kind::bag_payload; }
    bool is_list() const { return kind_ == Kind::list; }
    /// The real path of the manifest or list; "" for a folder or pipe.
    std::string location() const { return input_ ? input_->location() : ""; }
    /// For when no file has matched: says so, if a list's algorithm is in doubt.
    void warn_of_guess() const;
    bool has_only_files() const { return is_list() || is_bag(); }
    /// A folder is walked as the manifest on the other side was.
    Scope scope(const DiffOperand& other) const;
    /// Null unless it is a manifest.
    const Header* header() const { return manifest_ ? &manifest_->header() : nullptr; }
    Baseline* baseline() const { return baseline_.get(); }
    std::string header_error() const { return manifest_ ? manifest_->header_error() : ""; }
    bool is_folder() const { return kind_ == Kind::folder; }
    /// Its root folder itself, if it knows that.
    std::optional<Entry> top(bool with_xattrs) const;

    /// Respells the paths of a list or bag as the other side has them.
    void align_paths_with(DiffOperand& other);
    /// It is a bag whose paths still begin with data/, and so says nothing of any other.
    bool is_payload_folder() const { return is_payload_folder_; }

    bool may_be_cut() const { return cut_.has_value(); }
    /// Whether `path`, which the other side lacks, is the stump of a list's last line.
    bool report_if_cut(const std::string& path) const;

    /// Call once.
    EntrySource& entries(Selection selection, const DiffOperand& other);
    /// The same for one that is alone. A folder is walked as `walk` says, and a file that
    /// vanishes meanwhile is an entry with an error.
    EntrySource& entries(const WalkOptions& walk);

private:
    enum class Kind { manifest, list, bag_record, bag_payload, folder };

    bool is_bag() const { return kind_ == Kind::bag_record || kind_ == Kind::bag_payload; }
    void hint_at_encoding(DiffOperand& other) const;
    void leave_out_itself(const std::string& root);
    void align_bag_with(DiffOperand& other);

    void strip_windows_folder(DiffOperand& other);
    bool holds(const std::string& path);
    bool strip_prefix(const std::string& prefix, const std::string& what);

    Executor& executor_;
    const Notify& notify_;
    std::string path_;
    std::string name_;
    Kind kind_ = Kind::folder;
    std::string root_;
    std::shared_ptr<Input> input_;
    std::unique_ptr<Baseline> baseline_;
    std::unique_ptr<ManifestReader> manifest_;
    const Algorithm* algorithm_;
    const Algorithm* doubtful_algorithm_ = nullptr;
    AlgorithmList list_algorithms_;
    ListedFiles files_;
    std::optional<Listed> cut_;
    bool is_payload_folder_ = false;
    std::unique_ptr<EntrySource> source_;
};

}  // namespace fhash
