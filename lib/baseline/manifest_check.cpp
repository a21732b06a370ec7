#include "baseline/manifest_check.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "base/unicode.hpp"
#include "baseline/journal.hpp"
#include "debian/logs.hpp"
#include "lists/list_root.hpp"

namespace fhash {
namespace {

bool is_recorded_root(const Header& header, const std::string& location, const std::string& root) {
    if (location.empty() && !header.root.starts_with('/')) return false;
    const auto recorded = real_path(recorded_root(header, location));
    return recorded && *recorded == root;
}

/// An operand that was recorded on another system is walked under the name that it has here.
void respell_operands(Scope& scope, const std::string& root) {
    if (std::none_of(scope.paths.begin(), scope.paths.end(), has_other_spellings)) return;
    NameFinder finder(root, true, root, say_nothing);
    for (std::string& path : scope.paths) {
        if (!has_other_spellings(path)) continue;
        if (std::string spelling = finder.spelling(path);
            is_plain_relative(spelling) && portable_spelling(spelling) == portable_spelling(path))
            path = std::move(spelling);
    }
}

}  // namespace

Rule rule_of(const Scope& scope, bool content_only) {
    return {.mode_and_owner = !content_only,
            .xattrs = scope.xattrs && !content_only,
            .by_path = scope.rules};
}

decltype(Comparison::Options::has_only_grown) log_check(const std::string& root,
                                                        Timestamp recorded_at) {
    return [logs = std::make_shared<Logs>(root, recorded_at)](const Entry& recorded,
                                                              ReadContext& context) {
        return logs->still_begin_with(recorded, context);
    };
}

void leave_out_leftovers(const std::string& manifest, OwnFiles& own_files) {
    if (manifest.empty()) return;
    own_files.add_folder(beside_manifest(manifest, damaged_suffix));
    if (const std::string journal = beside_manifest(manifest, journal_suffix);
        Journal::is_at(journal))
        own_files.add(journal);
}

bool top_counts(const Header& header, bool is_copy) {
    return header.scope.xattrs || (!is_copy && header.root.starts_with('/'));
}

std::optional<Verdict> judge_root(const Entry& recorded, const std::optional<Entry>& found,
                                  const Comparison::Options& options) {
    Verdict verdict = judge({recorded, found}, options.rule);
    if (!found || verdict.status == Status::ok) return std::nullopt;
    if (!options.doubt.empty()) throw Failure(options.doubt);
    return verdict;
}

ManifestCheck::ManifestCheck(Input& source, const std::string& path, const ManifestReader& manifest,
                             const std::string& other_root)
    : input(source),
      header(manifest.header()),
      header_damage(manifest.header_damage()),
      rule(rule_of(header.scope)) {
    const std::string location = input.location();
    try {
        root = existing_root(header, location, other_root);
    } catch (const Failure&) {
        if (!header_damage.empty() && other_root.empty()) throw Failure(header_damage);
        throw;
    }
    is_copy = !other_root.empty() && !is_recorded_root(header, location, root);
    own_files.add(path == "-" ? location : path);
    if (header.parity && !location.empty())
        own_files.add_folder(beside_manifest(location, parity_suffix));
}

Comparison::Options ManifestCheck::options() const {
    return {.algorithms = header.algorithms,
            .rule = rule,
            .reads_xattrs = header.scope.xattrs,
            .doubt = rule.doubts_records ? header_damage : "",
            .describes_new_files = describes_new_files,
            .parity = parity,
            .has_only_grown = log_check(root, header.created)};
}

Tree ManifestCheck::tree(Selection selected) const {
    Tree tree{.root = root,
              .scope = header.scope,
              .own_files = own_files,
              .selection = std::move(selected),
              .is_copy = is_copy,
              .is_packaged = is_packaged};
    respell_operands(tree.scope, root);
    return tree;
}

bool ManifestCheck::compare(Comparison& comparison, ManifestReader& manifest, Executor& executor,
                            const Notify& notify) const {
    Selection selected = selection;
    if (!header.scope.shard.is_whole()) selected.shards.push_back(header.scope.shard);
    manifest.select(selected);
    selected.unreadable_folders = true;
    TreeSource source(executor, tree(std::move(selected)), notify);
    return comparison.compare(manifest, source);
}

std::optional<Entry> ManifestCheck::examine_top() const {
    const std::vector<std::string>& paths = header.scope.paths;
    if (!std::binary_search(paths.begin(), paths.end(), ".") || !selection.covers("."))
        return std::nullopt;
    return examine_root(root, header.scope.xattrs, header.scope.rules);
}

std::optional<Verdict> ManifestCheck::judge_top() const {
    if (!header.top || !top_counts(header, is_copy) || !selection.is_in_shards("."))
        return std::nullopt;
    return judge_root(*header.top, examine_top(), options());
}

bool ManifestCheck::scan(Executor& executor, const std::function<void(const Entry&)>& visit) const {
    ManifestReader manifest(input, &executor);
    manifest.tolerate_damage(say_nothing);
    for (Entries batch; !(batch = manifest.next_batch()).empty();) {
        for (const Entry& entry : batch) visit(entry);
    }
    return !manifest.is_damaged();
}

}  // namespace fhash
