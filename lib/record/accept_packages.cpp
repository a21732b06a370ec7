#include "base/text.hpp"
#include "debian/package_changes.hpp"
#include "pipeline/pipeline.hpp"
#include "record/acceptance.hpp"
#include "walk/coverage.hpp"

namespace fhash {
namespace {

bool watches_database(const Scope& scope) {
    const std::string status = std::string(DpkgDatabase::folder) + "/status";
    return Coverage(scope).holds(status, false) &&
           scope.rules.of(status, false).watch != Watch::perms;
}

class PackageAcceptance final : public Acceptance {
public:
    PackageAcceptance(ManifestCheck& check, Executor& executor)
        : check_(check),
          executor_(executor),
          changes_(check.root, watches_database(check.header.scope)) {
        check.is_packaged = [this](std::string_view path) {
            return !changes_.database().claims_on(path).empty();
        };
    }

    void prepare(Comparison::Options& options) override {
        options.recall = nullptr;  // what is backdated must be among the rest
        options.finds_moves = false;
    }

    void survey(const MoveTracer& verdicts, const std::optional<Verdict>& /*top*/) override {
        for (std::size_t i = 0; i < verdicts.verdict_count(); ++i)
            changes_.survey(verdicts.verdict(i));

        // Read with the manifest's algorithms too, so that the MD5 is known to be of what is
        // recorded.
        const Algorithm& md5 = algorithm_named("md5");
        AlgorithmList algorithms = check_.header.algorithms;
        algorithms.add(md5);
        using Item = std::pair<Verdict, Digest>;
        Pipeline<Item, Delivered<Item>> pipeline(
            executor_, {.request =
                            [&](Item& item, Workspace&, ReadRequests& requests) {
                                if (changes_.needs_md5(item.first))
                                    requests.push_back({.location = item.first.subject().location,
                                                        .algorithms = algorithms});
                            },
                        .conclude =
                            [&](Item& item, std::span<Ticket> reads, Delivered<Item>& out) {
                                if (!reads.empty() &&
                                    reads[0].result.checksums.match(item.first.subject().checksums))
                                    item.second = reads[0].result.checksums.find(md5)->digest;
                                out.push_back(std::move(item));
                            },
                        .deliver =
                            [&](const Delivered<Item>& items) {
                                for (const auto& [verdict, digest] : items)
                                    changes_.judge(verdict, digest);
                            }});
        for (std::size_t i = 0; i < verdicts.verdict_count(); ++i)
            pipeline.add({verdicts.verdict(i), {}});
        pipeline.finish();
    }

    std::optional<UpdatePlan::Decision> choose(const Verdict& verdict) const override {
        if (verdict.status == Status::ok) return std::nullopt;
        if (!changes_.explains(verdict)) return UpdatePlan::refuse(verdict);
        UpdatePlan::Decision decision = UpdatePlan::accept(verdict);
        decision.report.is_explained = true;
        return decision;
    }

    bool note(const UpdatePlan::Decision& decision) override {
        explained_ += decision.report.is_explained ? 1 : 0;
        return true;
    }

    std::uint64_t finish() override {
        executor_.context().notify()(Severity::note, "dpkg's database explains " +
                                                         counted(explained_, "change") +
                                                         (explained_ > 0 ? "; -v names them" : ""));
        return 0;
    }

    bool scans_everything() const override { return true; }

private:
    const ManifestCheck& check_;
    Executor& executor_;
    PackageChanges changes_;
    std::uint64_t explained_ = 0;
};

}  // namespace

std::unique_ptr<Acceptance> accept_packages(ManifestCheck& check, Executor& executor) {
    if (!DpkgDatabase::is_below(check.root))
        throw Failure("--accept-packages: the manifest's root, " + check.root + ", has no " +
                      std::string(DpkgDatabase::folder) +
                      "/status; 'fhash sum --root' names a system's root");
    return std::make_unique<PackageAcceptance>(check, executor);
}

}  // namespace fhash
