#include "ops/diff.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "compare/moves.hpp"
#include "compare/unreadable_folders.hpp"
#include "lists/list_reader.hpp"
#include "lists/sorted_list.hpp"
#include "manifest/manifest_reader.hpp"

namespace fhash {
namespace {

/// One of the two inputs, as entries in the order of a manifest.
class Side {
public:
    Side(Input& input, const Algorithm* algorithm, const Notify& notify) : input_(input) {
        if (looks_like_manifest(input)) {
            algorithms_ = {manifest_.emplace(input).header().algorithm};
            return;
        }
        ListReader reader(input, algorithm, notify);
        while (auto file = reader.next()) {
            file->path = normal_listed_path(std::move(file->path));
            files_.push_back(std::move(*file));
        }
        sort_and_unite(files_, input.name());
        algorithms_ = shared_algorithms(files_);
    }

    /// Leaves out what the other side cannot know, and settles on an algorithm that both have.
    void adapt_to(const Side& other, const Notify& notify) {
        const auto shared = std::find_first_of(algorithms_.begin(), algorithms_.end(),
                                               other.algorithms_.begin(), other.algorithms_.end());
        if (shared == algorithms_.end())
            throw Failure("cannot compare " + described() + " with " + other.described());
        algorithm_ = *shared;
        files_only_ = !other.manifest_;
        with_xattrs_ = other.manifest_ && other.manifest_->header().scope.xattrs;
        if (!manifest_ && other.manifest_) start_paths_at(other.root(), notify);
    }

    std::optional<Entry> next() {
        if (!manifest_) return next_listed();
        while (auto entry = manifest_->next()) {
            if (files_only_ && !entry->is_file() && entry->error.empty()) continue;
            if (!with_xattrs_) entry->xattrs.clear();
            return entry;
        }
        return std::nullopt;
    }

    /// Whether the entry just given, which the other side lacks, is the stump of a line.
    bool report_if_cut(const Notify& notify) const {
        if (current_.may_be_cut) notify(Severity::error, cut_short(input_.name(), current_));
        return current_.may_be_cut;
    }

private:
    std::optional<Entry> next_listed() {
        if (files_.empty()) return std::nullopt;
        current_ = std::move(files_.front());
        files_.pop_front();
        return current_.entry(*current_.checksum_by(*algorithm_));
    }

    std::string described() const {
        std::string names;
        for (const Algorithm* algorithm : algorithms_)
            names.append(names.empty() ? "" : ", ").append(algorithm->name);
        return input_.name() + " (" + (names.empty() ? "no one algorithm throughout" : names) + ")";
    }

    /// "" if that cannot be told.
    std::string root() const {
        const Header& header = manifest_->header();
        const std::string location = input_.location();
        if (location.empty() && !header.root.starts_with('/')) return "";
        return recorded_root(header, location);
    }

    // "sum dir" lists dir/a where "sum dir -o m.json" records a.
    void start_paths_at(const std::string& root, const Notify& notify) {
        if (root.empty()) return;
        const auto here = real_path(".");
        for (std::string prefix : {root, here ? relative_path(root, *here) : root}) {
            if (!prefix.ends_with('/')) prefix += '/';
            if (!files_.front().path.starts_with(prefix) || !files_.back().path.starts_with(prefix))
                continue;
            for (Listed& file : files_) file.path.erase(0, prefix.size());
            return notify(Severity::note, input_.name() + ": its paths are compared without " +
                                              prefix + ", the manifest's root");
        }
    }

    Input& input_;
    std::optional<ManifestReader> manifest_;
    ListedFiles files_;
    Listed current_;
    std::vector<const Algorithm*> algorithms_;
    const Algorithm* algorithm_ = nullptr;
    bool files_only_ = false;
    bool with_xattrs_ = false;
};

}  // namespace

void diff(Input& before, Input& after, const Algorithm* algorithm, Tally& tally,
          const Notify& notify) {
    Side old_side(before, algorithm, notify);
    Side new_side(after, algorithm, notify);
    old_side.adapt_to(new_side, notify);
    new_side.adapt_to(old_side, notify);

    Unmatched unmatched;
    UnreadableFolders unreadable;
    std::optional<Entry> recorded = old_side.next();
    std::optional<Entry> found = new_side.next();
    while (recorded || found) {
        const int order = !recorded ? 1 : !found ? -1 : compare_order(*recorded, *found);
        if (order >= 0) unreadable.notice(*found);
        if (order == 0) {
            tally.add(judge(*recorded, *found));
        } else if (order > 0) {
            if (!new_side.report_if_cut(notify)) unmatched.added.push_back(std::move(*found));
        } else if (const auto hidden = unreadable.stand_in_for(*recorded)) {
            Verdict verdict = judge(*recorded, *hidden);
            verdict.implied = true;
            tally.add(std::move(verdict));
        } else if (!old_side.report_if_cut(notify)) {
            unmatched.missing.push_back(std::move(*recorded));
        }
        if (order <= 0) recorded = old_side.next();
        if (order >= 0) found = new_side.next();
    }
    for (const Unmatched::Match& match : unmatched.match()) tally.add(match.verdict());
}

}  // namespace fhash
