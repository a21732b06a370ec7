#include "app/reports/next_step.hpp"

#include <algorithm>

#include "base/path.hpp"
#include "baseline/baseline.hpp"
#include "baseline/parity_check.hpp"
#include "sign/signature.hpp"

namespace fhash::app {
namespace {

NextStep review_step(const std::string& reason, const CheckedTree& tree) {
    return {reason +
                " To accept changes, save them as below, delete the lines that you do not trust, "
                "and give the file to 'fhash update --accept-from':",
            tree.command("verify").literal("--json >review.jsonl")};
}

NextStep repair_step(const std::string& advice, ShellCommand repair, bool needs_copy,
                     const CheckedTree& tree) {
    if (!needs_copy || !tree.copy.empty())
        return {advice + ':', repair.option("--from", tree.copy)};
    return {advice + ", with a backup's folder for COPY:", repair.option("--from", "COPY")};
}

NextStep step_for_damage(Finding finding, const std::string& path, const CheckedTree& tree) {
    const std::string file = join_path(tree.root, path);
    ShellCommand repair = tree.command("repair");
    switch (finding) {
        case Finding::damaged_manifest:
            return repair_step("To repair the manifest", repair, !tree.has_parity, tree);
        case Finding::damaged_parity: return {"To write the damaged parity again:", repair};
        case Finding::recorded_corruption:
            return {"An update has recorded corrupt content. To find the last good generation:",
                    ShellCommand("log").operand(tree.manifest).operand(path)};
        case Finding::held_new_file:
            return {path +
                    " may be a copy of a damaged file. Open it; if it is good, name it to 'fhash "
                    "update --accept'."};
        case Finding::held_edit:
            return repair_step(
                path +
                    " has changed in a way that may be damage. If it is good, name "
                    "it to 'fhash update --accept'. To put the recorded version back",
                repair.literal("--restore modified").option("--only", file), !tree.has_parity,
                tree);
        case Finding::missing:
            return repair_step(std::string(tree.is_copy ? ""
                                                        : "If you deleted the missing files, "
                                                          "'fhash update' records that. ") +
                                   "To restore what is missing",
                               repair.literal("--restore missing").options("--only", tree.only),
                               true, tree);
        default:
            return repair_step(
                std::string(tree.is_copy ? ""
                                         : "If you changed a corrupt file on purpose, name it to "
                                           "'fhash update --accept'. ") +
                    "To repair the damage",
                repair.option("--state", tree.state).options("--only", tree.only),
                !tree.has_parity || finding == Finding::beyond_parity, tree);
    }
}

NextStep step_for_changes(Finding finding, const CheckedTree& tree) {
    // The manifest describes the original, so a copy's changes must never be recorded in it.
    if (tree.is_copy && finding != Finding::edit) return {};
    if (tree.is_copy)
        return repair_step(
            "To put the recorded versions back in this copy",
            tree.command("repair").literal("--restore modified").options("--only", tree.only), true,
            tree);
    if (tree.is_signed) return review_step("The manifest is signed.", tree);
    if (tree.is_partial)
        return {"To see all that an update would record:", tree.command("update").literal("-n")};
    return {"If you made these changes, record them:", tree.command("update")};
}

}  // namespace

Finding finding_of(const Verdict& verdict) {
    if (verdict.record_is_damaged) return Finding::damaged_manifest;
    if (verdict.status == Status::ok || verdict.status == Status::repaired) return Finding::none;
    if (verdict.parity_of) return Finding::damaged_parity;
    if (verdict.is_of_history) return Finding::corruption;
    if (verdict.status == Status::corrupt && verdict.before && verdict.after &&
        !verdict.changes.content)
        return Finding::recorded_corruption;
    if (verdict.status == Status::corrupt || has_bad_sectors(verdict)) {
        const Damage* const damage = verdict.damage.get();
        return damage != nullptr && !damage->is_repairable && !damage->is_only_located
                   ? Finding::beyond_parity
                   : Finding::corruption;
    }
    if (verdict.is_held())
        return verdict.is_in_place() ? Finding::held_edit : Finding::held_new_file;
    switch (verdict.status) {
        case Status::unreadable:
        case Status::undecided: return Finding::unreadable;
        case Status::missing: return Finding::missing;
        case Status::modified: return Finding::edit;
        default: return Finding::change;
    }
}

ShellCommand CheckedTree::command(std::string_view subcommand) const {
    return ShellCommand(subcommand)
        .operand(manifest)
        .option("--root", other_root)
        .option("--pubkey", pubkey);
}

std::optional<CheckedTree> with_manifest_facts(CheckedTree tree) try {
    const auto status = status_of(manifest_meant_by(tree.manifest));
    if (tree.manifest == "-" || !status || status->type != FileType::file) return std::nullopt;
    ReadContext context({.jobs = 1}, say_nothing);
    Executor executor(context);
    const Baseline baseline(executor, tree.manifest);
    const Scope& scope = baseline.header().scope;
    if (!scope.shard.is_whole()) return std::nullopt;

    const std::string original = baseline.root_if_known();
    tree.root = tree.other_root.empty() ? original : real_root(tree.other_root);
    tree.is_copy = tree.root != original;
    if (tree.copy.empty() && tree.is_copy && status_of(original)) tree.copy = original;
    tree.is_signed = has_signature(baseline.path());
    tree.is_system = original == "/" || std::ranges::any_of(scope.rules.lines(), [](auto& line) {
                         return line != Rules::content_only;
                     });
    tree.has_parity =
        baseline.header().parity && status_of(baseline.folder()[BaselineFolder::Part::parity]);
    return tree;
} catch (const Failure&) {
    return std::nullopt;
}

NextStep next_step(Finding finding, const std::string& path, const CheckedTree& tree) {
    if (finding == Finding::none) return {};
    if (finding == Finding::unreadable)
        return {"Files that could not be read are not checked. Fix the cause and try again."};
    if (tree.is_signed && tree.pubkey.empty())
        return {"The manifest is signed. First check it, with its public key for KEY.pub:",
                tree.command("verify").option("--pubkey", "KEY.pub")};
    if (tree.is_system)
        return review_step(finding >= Finding::held_new_file
                               ? "A change with no sign of a write is a disk fault or an "
                                 "intruder's work. Find out which before you replace anything."
                               : "Find out who made these changes.",
                           tree);
    return finding > Finding::edit ? step_for_damage(finding, path, tree)
                                   : step_for_changes(finding, tree);
}

}  // namespace fhash::app
