#include "record/acceptance.hpp"

namespace fhash {
namespace {

class NamedAcceptance final : public Acceptance {
public:
    NamedAcceptance(NamedPaths& named, const std::string& root)
        : named_(named), selection_{.paths = named.resolve(root)} {}

    bool covers(std::string_view path) const override { return selection_.covers(path); }
    bool names(std::string_view path) const override { return named_.names(path); }

    Consent consent(const Verdict& verdict) const override {
        const std::string& path = verdict.subject().path;
        return names(path)    ? Consent::file_named
               : covers(path) ? Consent::folder_named
                              : Consent::unasked;
    }

private:
    const NamedPaths& named_;
    Selection selection_;
};

class NoAcceptance final : public Acceptance {
public:
    explicit NoAcceptance(Timestamp last_scan) : last_scan_(last_scan) {}

    std::optional<Timestamp> intact_at(std::string_view /*path*/) const override {
        return last_scan_;
    }
    Consent consent(const Verdict& /*verdict*/) const override { return Consent::refused; }

private:
    Timestamp last_scan_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_nothing(const TreeCheck& check) {
    return std::make_unique<NoAcceptance>(check.baseline.header().created);
}

std::unique_ptr<Acceptance> accept_named(NamedPaths& named, const TreeCheck& check) {
    return std::make_unique<NamedAcceptance>(named, check.root);
}

}  // namespace fhash
