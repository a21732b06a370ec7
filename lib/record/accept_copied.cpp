#include "base/path.hpp"
#include "lists/mhl_history.hpp"
#include "record/acceptance.hpp"

namespace fhash {
namespace {

class CopiedAcceptance final : public Acceptance {
public:
    CopiedAcceptance(std::function<bool(std::string_view)> is_copied, const TreeCheck& check)
        : is_copied_(std::move(is_copied)),
          last_scan_(check.baseline.header().created),
          takes_strangers_(!check.baseline.is_signature_checked()) {}

    std::optional<Timestamp> intact_at(std::string_view /*path*/) const override {
        return last_scan_;
    }

    Consent consent(const Verdict& verdict) const override {
        const std::string& path = verdict.subject().path;
        const bool is_ours = verdict.after && is_copied_(path);
        // The folder may have lost the file that had this name. Only an MHL chain is rewritten.
        const Changes& changes = verdict.changes;
        if (verdict.own_record() != nullptr && verdict.status == Status::modified &&
            (changes.content || changes.type || changes.target) &&
            base_name(parent_path(path)) != mhl_folder_name)
            return Consent::refused;
        return is_ours || (verdict.status == Status::added && takes_strangers_) ? Consent::usual
                                                                                : Consent::refused;
    }

private:
    std::function<bool(std::string_view)> is_copied_;
    Timestamp last_scan_;
    bool takes_strangers_;
};

}  // namespace

std::unique_ptr<Acceptance> accept_copied(std::function<bool(std::string_view path)> is_copied,
                                          const TreeCheck& check) {
    return std::make_unique<CopiedAcceptance>(std::move(is_copied), check);
}

}  // namespace fhash
