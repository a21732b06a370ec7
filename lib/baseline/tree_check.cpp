#include "baseline/tree_check.hpp"

#include "base/path.hpp"
#include "base/unicode.hpp"
#include "debian/logs.hpp"
#include "lists/name_finder.hpp"
#include "walk/examine.hpp"
#include "walk/tree_source.hpp"

namespace fhash {
namespace {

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

bool top_counts(const Header& header, const std::string& root) {
    return header.scope.xattrs || header.root == root;
}

std::optional<Verdict> judge_root(const Entry& recorded, const std::optional<Entry>& found,
                                  const Rule& rule, const std::string& header_error) {
    Verdict verdict = judge({recorded, found}, rule);
    if (!found || verdict.status == Status::ok) return std::nullopt;
    if (rule.checks_records && !header_error.empty()) throw Failure(header_error);
    return verdict;
}

TreeCheck::TreeCheck(Baseline& opened, const std::string& other_root)
    : baseline(opened),
      scope(opened.header().scope),
      own_files(opened.own_files()),
      rule(rule_of(scope)) {
    try {
        root = real_root(other_root.empty() ? baseline.root() : other_root);
    } catch (const Failure&) {
        if (!baseline.header_error().empty() && other_root.empty())
            throw Failure(baseline.header_error());
        throw;
    }
    is_copy = !other_root.empty() && root != baseline.root_if_known();
    if (is_copy) baseline.damage().known().forget_paths();
    rule.checks_records = !baseline.is_signature_checked();
}

Comparison::Options TreeCheck::options() const {
    return {.algorithms = baseline.header().algorithms,
            .rule = rule,
            .reads_xattrs = scope.xattrs,
            .header_error = rule.checks_records ? baseline.header_error() : "",
            .damage = &baseline.damage().known(),
            .logs = std::make_shared<Logs>(root, baseline.header().created)};
}

Tree TreeCheck::tree(Selection selected) const {
    Tree tree{.root = root,
              .scope = scope,
              .own_files = own_files,
              .selection = std::move(selected),
              .is_copy = is_copy,
              .is_packaged = is_packaged};
    respell_operands(tree.scope, root);
    return tree;
}

bool TreeCheck::compare(Comparison& comparison, ManifestReader& records, const Notify& notify,
                        Comparison::Pass pass) const {
    Selection selected = selection;
    if (!scope.shard.is_whole()) selected.shards.push_back(scope.shard);
    records.select(selected);
    selected.unreadable_folders = true;
    TreeSource source(baseline.executor(), tree(std::move(selected)), notify);
    return comparison.compare(records, source, std::move(pass));
}

std::optional<Entry> TreeCheck::examine_top() const {
    if (!std::binary_search(scope.paths.begin(), scope.paths.end(), ".") || !selection.covers("."))
        return std::nullopt;
    return examine_root(root, scope.xattrs, scope.rules);
}

std::optional<Verdict> TreeCheck::judge_top() const {
    const Header& header = baseline.header();
    if (!header.top || !top_counts(header, root) || !selection.is_in_shards("."))
        return std::nullopt;
    return judge_root(*header.top, examine_top(), rule, baseline.header_error());
}

std::string TreeCheck::shown(const std::string& path) const {
    return is_within(path, root) ? relative_path(path, root) : path;
}

}  // namespace fhash
