#include "ops/verify.hpp"

#include "fs/output.hpp"
#include "ops/list_verifier.hpp"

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
        for (const std::string& path : request_.inputs) {
            if (tally_.should_stop()) break;
            all_checked &= reporting_failure([&] { check(path); });
        }
        all_checked &= reporting_failure([&] { finish_lists(); });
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

    void check(const std::string& path) {
        const auto status = status_of(path);
        const bool scrubs = !request_.state.empty();
        if (path != "-" && status && status->type == FileType::dir && !scrubs) {
            const std::string root = real_root(request_.root.empty() ? path : request_.root);
            lists().check_bag(path, root, request_.trust);
            result_.folders.insert(root);
            return;
        }
        Input input = request_.trust.open(path, notify_);
        if (looks_like_manifest(input)) return check_manifest(input, path);
        if (scrubs)
            throw Failure(input.name() + ": --state needs a manifest; 'fhash convert' makes one");
        request_.trust.check_generation(input, std::nullopt);
        lists().check_list(input, path, {request_.algorithm, request_.root}, result_.folders);
    }

    void check_manifest(Input& input, const std::string& path) {
        ManifestReader manifest(input, &executor_);
        const Header& header = manifest.header();
        request_.trust.check_generation(input, header.generation);
        ManifestCheck check{input, header, existing_root(header, input.location(), request_.root)};
        check.own_files.add(path == "-" ? input.location() : path);

        finish_lists();
        if (tally_.should_stop()) return;
        check.selection.paths = only_.resolve(check.root);
        if (!request_.shard.is_whole()) check.selection.shards = {request_.shard};
        result_.folders.insert(check.root);
        if (request_.on_start) request_.on_start(&check);
        tally_.begin_input();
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
        } else {
            result_.scrub = scrub(executor_, check, tally_, request_.state, request_.time_limit);
            if (DeferInterrupts::pending()) return;
            has_entries = result_.scrub->entries_in_manifest > 0;
        }
        const bool is_part = !request_.shard.is_whole() || !only_.empty();
        demand_something_verified(tally_, input.name(), is_part && has_entries, notify_);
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
    std::optional<ListVerifier> lists_;
    VerifyResult result_;
};

}  // namespace

VerifyResult verify(Executor& executor, const VerifyRequest& request, Tally& tally) {
    return Verification(executor, request, tally).run();
}

}  // namespace fhash
