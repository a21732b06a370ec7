#include "verify/verify.hpp"

#include "fs/output.hpp"
#include "verify/baseline_check.hpp"
#include "verify/container_check.hpp"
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
        ListOperand list(executor_, "-",
                         std::make_shared<Input>(Input::from_memory("--expect", expectation.list)),
                         expectation.algorithm);
        request_.trust.check_generation(list.input(), std::nullopt);
        lists().check_list(list, {.names_are_literal = true}, result_.folders);
        result_.folders = {path};
    }

    void check(const std::string& path) {
        if (!request_.expected.empty()) return check_expected(path);
        const auto operand =
            open_operand(executor_, path,
                         {.folders = OperandOptions::Folders::as_manifest,
                          .bags = request_.scrub ? OperandOptions::Bags::as_folder
                                                 : OperandOptions::Bags::as_manifests,
                          .algorithm = request_.algorithm,
                          .trust = &request_.trust,
                          .pipes = request_.roots.size() > 1 ? &pipes_ : nullptr});
        if (!request_.strip.empty() && operand->list() == nullptr)
            throw Failure(operand->name() + ": --strip is for lists");
        if (ListOperand* const list = operand->list()) list->set_strip(request_.strip);
        const std::string root =
            root_.empty() ? container_recorded_by(*operand, request_.only) : root_;
        if (ContainerOperand* const packed = operand->container()) {
            if (!root_.empty())
                throw Failure(operand->name() +
                              ": is checked against itself, so it takes no --root");
            check_container(*packed, nullptr);
        } else if (Container::is_at(root)) {
            ContainerOperand container(executor_, root, request_.algorithm);
            check_container(container, operand.get());
        } else if (Baseline* const baseline = operand->baseline()) {
            check_manifest(*baseline);
        } else if (ListOperand* const list = operand->list()) {
            check_list(*list);
        } else {
            check_bag(*operand);
        }
        if (roots_begun_ > 1 && roots_begun_ == request_.roots.size() && !tally_.should_stop())
            expect_separate_roots(request_, *operand, notify_);
    }

    /// Without a `record`, against the one that is packed in it.
    void check_container(ContainerOperand& container, Operand* record) {
        finish_lists();
        if (request_.on_start) request_.on_start(nullptr);
        ContainerCheck check(executor_, container, request_, only_, tally_);
        const auto generation =
            record != nullptr ? check.against(*record) : check.against_own_record();
        if (generation) result_.generation = generation;
        ++result_.inputs_trusted;
        result_.folders.insert(container.root());
    }

    void check_bag(const Operand& bag) {
        const std::string root = root_.empty() ? bag.root() : real_root(root_);
        lists().check_bag(bag.name(), root, request_.trust);
        ++result_.inputs_trusted;
        result_.folders.insert(root);
    }

    void check_list(ListOperand& list) {
        if (request_.scrub)
            throw Failure(list.name() + ": a scrub needs a manifest; 'fhash convert' makes one");
        request_.trust.check_generation(list.input(), std::nullopt);
        ++result_.inputs_trusted;
        if (const Catalog* const catalog = list.catalog();
            catalog != nullptr && !catalog->part.empty())
            result_.parts.insert(catalog->part);
        lists().check_list(list, {.folder = root_, .reads_standard_input = true}, result_.folders);
    }

    void check_manifest(Baseline& baseline) {
        finish_lists();
        result_.generation = baseline.header().generation;
        request_.trust.check_generation(baseline.input(), result_.generation);
        ++result_.inputs_trusted;
        TreeCheck check(baseline, root_);
        if (tally_.should_stop()) return;
        check.selection.paths = only_.resolve(check.root);
        if (!request_.shard.is_whole()) check.selection.shards = {request_.shard};
        result_.folders.insert(check.root);
        if (request_.on_start) request_.on_start(&check);

        const BaselineOutcome outcome = check_baseline(
            check, {only_, request_.content_only, request_.describes_new_files, request_.scrub},
            tally_);
        result_.has_parity |= outcome.has_parity;
        result_.scrub = outcome.scrub;
        if (DeferInterrupts::pending() || (outcome.scrub && outcome.scrub->ends_inside_a_file))
            return;
        // --only may have been meant for another input.
        const bool is_part =
            !request_.shard.is_whole() || (!only_.empty() && request_.inputs.size() > 1);
        demand_something_verified(tally_, baseline.name(), is_part && outcome.has_entries, notify_);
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
    std::map<std::string, std::shared_ptr<Input>> pipes_;
    std::optional<ListVerifier> lists_;
    VerifyResult result_;
};

}  // namespace

VerifyResult verify(Executor& executor, const VerifyRequest& request, Tally& tally) {
    return Verification(executor, request, tally).run();
}

}  // namespace fhash
