#include "verify/verify.hpp"

#include "base/path.hpp"
#include "baseline/parity_check.hpp"
#include "fs/output.hpp"
#include "verify/expected_digest.hpp"
#include "verify/list_verifier.hpp"
#include "verify/separate_roots.hpp"

namespace fhash {
namespace {

class Verification {
public:
    Verification(Executor& executor, const VerifyRequest& request, Tally& tally)
        : executor_(executor),
          notify_(executor.context().notify()),
          request_(request),
          tally_(tally),
          only_("--only", request.only) {}

    VerifyResult run() {
        bool all_checked = true;
        const bool has_several = request_.roots.size() > 1;
        for (const std::string& root :
             request_.roots.empty() ? std::vector<std::string>(1) : request_.roots) {
            root_ = root;
            ++roots_begun_;
            if (has_several) request_.on_root(root, false);
            for (const std::string& path : request_.inputs) {
                if (tally_.should_stop()) break;
                all_checked &= reporting_failure([&] { check(path); });
            }
            all_checked &= reporting_failure([&] { finish_lists(); });
            if (has_several) request_.on_root(root, true);
        }
        if (all_checked && !tally_.should_stop())
            reporting_failure([&] { only_.expect_all_used(); });
        return std::move(result_);
    }

private:
    template <class Action>
    bool reporting_failure(Action action) {
        try {
            action();
            return true;
        } catch (const OutputClosed&) {
            throw;
        } catch (const Failure& failure) {
            notify_(Severity::error, failure.what());
            result_.untrusted |= dynamic_cast<const Untrusted*>(&failure) != nullptr;
            if (lists_ && lists_->failed()) lists_.reset();
            return false;
        }
    }

    void check_expected(const std::string& path) {
        if (request_.trust.key)
            throw Untrusted("--pubkey: a digest that is given by --expect has no signature");
        const Expectation expectation =
            Expectation::of(request_.expected, path, request_.algorithm);
        Input input = Input::from_memory("--expect", expectation.list);
        request_.trust.check_generation(input, std::nullopt);
        lists().check_list(input, "-",
                           {.algorithm = expectation.algorithm, .names_are_literal = true},
                           result_.folders);
        result_.folders = {path};
    }

    void check(const std::string& path) {
        if (!request_.expected.empty()) return check_expected(path);
        const auto status = status_of(path);
        const bool scrubs = !request_.state.empty();
        if (path != "-" && status && status->type == FileType::dir && !scrubs) {
            const std::string root = real_root(root_.empty() ? path : root_);
            lists().check_bag(path, root, request_.trust);
            ++result_.inputs_trusted;
            result_.folders.insert(root);
            return compare_roots(nullptr, path);
        }
        // A pipe can be opened only once, so it is kept for the other roots.
        auto opened = pipes_.extract(path);
        Input input = opened ? std::move(opened.mapped()) : request_.trust.open(path, notify_);
        if (request_.roots.size() < 2 || !input.location().empty()) return check_input(input, path);
        input.allow_rereading();
        check_input(pipes_.emplace(path, std::move(input)).first->second, path);
    }

    void check_input(Input& input, const std::string& path) {
        looks_like_manifest(input) ? check_manifest(input, path) : check_list(input, path);
        compare_roots(&input, path);
    }

    /// Once the last root has been checked.
    void compare_roots(Input* input, const std::string& path) {
        if (roots_begun_ > 1 && roots_begun_ == request_.roots.size() && !tally_.should_stop())
            expect_separate_roots(request_, input, path, notify_);
    }

    void check_list(Input& input, const std::string& path) {
        if (!request_.state.empty())
            throw Failure(input.name() + ": --state needs a manifest; 'fhash convert' makes one");
        request_.trust.check_generation(input, std::nullopt);
        ++result_.inputs_trusted;
        lists().check_list(input, path, {request_.algorithm, root_}, result_.folders);
    }

    void check_manifest(Input& input, const std::string& path) {
        ManifestReader manifest(input, &executor_);
        result_.generation = manifest.header().generation;
        request_.trust.check_generation(input, result_.generation);
        ++result_.inputs_trusted;
        ManifestCheck check(input, path, manifest, root_);
        check.rule.doubts_records = !request_.trust.key;
        check.describes_new_files = request_.describes_new_files;
        if (request_.content_only) check.rule.mode_and_owner = check.rule.xattrs = false;

        finish_lists();
        if (tally_.should_stop()) return;
        check.selection.paths = only_.resolve(check.root);
        if (!request_.shard.is_whole()) check.selection.shards = {request_.shard};
        result_.folders.insert(check.root);
        if (request_.on_start) request_.on_start(&check);
        if (!request_.trust.key) leave_out_leftovers(input.location(), check.own_files);
        mention_damaged_versions(input.location());
        const auto store = ParityCheck::open_store(executor_.context(), check);
        std::optional<ParityCheck> parity;
        if (store) parity.emplace(executor_, check, *store);
        if (parity && store->exists()) check.parity = &*parity;
        result_.has_parity |= check.parity != nullptr;
        tally_.begin_input();
        if (auto top = check.judge_top()) tally_.add(std::move(*top));
        manifest.tolerate_damage(notify_);
        bool has_entries = false;
        if (request_.state.empty()) {
            Comparison comparison(executor_, check.options(), tally_);
            if (!only_.empty())
                comparison.options().observe = [&](const Verdict& verdict) {
                    only_.notice(verdict.subject().path);
                };
            check.compare(comparison, manifest, executor_, notify_);
            comparison.finish();
            has_entries = manifest.count() > 0;
            if (!only_.empty() && !request_.shard.is_whole())
                check.scan(executor_, [&](const Entry& entry) { only_.notice(entry.path); });
        } else {
            result_.scrub = scrub(executor_, check, tally_, request_.state, request_.time_limit);
            if (DeferInterrupts::pending()) return;
            has_entries = result_.scrub->entries_in_manifest > 0;
        }
        if (parity) audit(*parity, *store);
        if (!check.header_damage.empty() && check.rule.doubts_records)
            notify_(Severity::warning, check.header_damage);
        // --only may have been meant for another input.
        const bool is_part =
            !request_.shard.is_whole() || (!only_.empty() && request_.inputs.size() > 1);
        demand_something_verified(tally_, input.name(), is_part && has_entries, notify_);
    }

    void mention_damaged_versions(const std::string& manifest) const {
        if (const std::string folder =
                manifest.empty() ? "" : beside_manifest(manifest, damaged_suffix);
            status_of(folder))
            notify_(Severity::note, folder +
                                        " holds the versions that repair has replaced; delete it "
                                        "once you have looked at them");
    }

    void audit(const ParityCheck& parity, const parity::Store& store) {
        if (!only_.empty() || request_.shard.index != 1 || tally_.should_stop()) return;
        // A manifest is often copied without it, and the files are no worse for that.
        if (!store.exists() && request_.state.empty())
            return notify_(Severity::warning,
                           store.folder() + " is missing; 'fhash repair' makes it anew");
        for (Verdict& verdict : parity.audit()) tally_.add(std::move(verdict));
    }

    ListVerifier& lists() {
        if (lists_) return *lists_;
        if (request_.on_start) request_.on_start(nullptr);
        return lists_.emplace(executor_, tally_, request_.shard, only_);
    }

    /// The executor serves one pipeline at a time.
    void finish_lists() {
        if (lists_) lists_->finish();
        lists_.reset();
    }

    Executor& executor_;
    const Notify& notify_;
    const VerifyRequest& request_;
    Tally& tally_;
    NamedPaths only_;
    std::string root_;
    std::size_t roots_begun_ = 0;
    std::map<std::string, Input> pipes_;
    std::optional<ListVerifier> lists_;
    VerifyResult result_;
};

}  // namespace

std::string input_meant_by(const std::string& operand) {
    if (operand.empty() || operand == "-" || Bag::is_at(operand)) return operand;
    const std::string manifest = join_path(operand, "manifest.json");
    return status_of(manifest) ? manifest : operand;
}

VerifyResult verify(Executor& executor, const VerifyRequest& request, Tally& tally) {
    return Verification(executor, request, tally).run();
}

}  // namespace fhash
