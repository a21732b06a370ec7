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
    explicit PackageAcceptance(TreeCheck& check)
        : baseline_(check.baseline), changes_(check.root, watches_database(check.scope)) {
        check.is_packaged = [this](std::string_view path) {
            return !changes_.database().claims_on(path).empty();
        };
    }

    bool covers(std::string_view /*path*/) const override { return true; }

    std::uint64_t survey(const ForEachVerdict& for_each) override {
        for_each([&](const Verdict& verdict) { changes_.survey(verdict); });

        // Read with the manifest's algorithms too, so that the MD5 is known to be of what is
        // recorded.
        const Algorithm& md5 = algorithm_named("md5");
        AlgorithmList algorithms = baseline_.header().algorithms;
        algorithms.add(md5);
        using Item = std::pair<Verdict, Digest>;
        Pipeline<Item, Delivered<Item>> pipeline(
            baseline_.executor(),
            {.request =
                 [&](Item& item, Workspace&, ReadRequests& requests) {
                     if (changes_.needs_md5(item.first))
                         requests.push_back(
                             {.location = item.first.subject().location, .algorithms = algorithms});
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
                     for (const auto& [verdict, digest] : items) changes_.judge(verdict, digest);
                 }});
        for_each([&](Verdict verdict) { pipeline.add(Item(std::move(verdict), Digest())); });
        pipeline.finish();
        return 0;
    }

    // A package's own digest proves that a change is no rot.
    Consent consent(const Verdict& verdict) const override {
        return verdict.status != Status::ok && changes_.explains(verdict) ? Consent::file_named
                                                                          : Consent::refused;
    }

private:
    const Baseline& baseline_;
    PackageChanges changes_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_packages(TreeCheck& check) {
    if (!DpkgDatabase::is_below(check.root))
        throw Failure("--accept-packages: the manifest's root, " + check.root + ", has no " +
                      std::string(DpkgDatabase::folder) +
                      "/status; 'fhash sum --root' names a system's root");
    return std::make_unique<PackageAcceptance>(check);
}

}  // namespace fhash
