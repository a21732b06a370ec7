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

}  // namespace

std::unique_ptr<Acceptance> accept_named(NamedPaths& named, const TreeCheck& check) {
    return std::make_unique<NamedAcceptance>(named, check.root);
}

}  // namespace fhash
