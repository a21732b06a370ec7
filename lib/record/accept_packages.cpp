#include "debian/package_changes.hpp"
#include "record/acceptance.hpp"

namespace fhash {
namespace {

class PackageAcceptance final : public Acceptance {
public:
    explicit PackageAcceptance(const TreeCheck& check)
        : check_(check), packages_(check.root, check.scope) {}

    std::uint64_t survey(const ForEachVerdict& for_each) override {
        packages_.survey(check_.baseline.executor(), for_each);
        return 0;
    }

    // A package's own digest proves that a change is no rot.
    Consent consent(const Verdict& verdict) const override {
        return packages_.explains(verdict) && !is_manual(verdict, check_) ? Consent::file_named
                                                                          : Consent::refused;
    }

private:
    const TreeCheck& check_;
    PackageChanges packages_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_packages(const TreeCheck& check) {
    return std::make_unique<PackageAcceptance>(check);
}

}  // namespace fhash
