#include "sign/destination.hpp"

namespace fhash {

Destination::Destination(const std::string& path, const std::optional<SecretKey>& key,
                         Notify notify)
    : notify_(std::move(notify)),
      lock_(path == "-" ? nullptr : std::make_unique<ReplaceLock>(path)),
      key_(key),
      output_(std::make_unique<Output>(path)) {
    if (key_) signer_.emplace(*output_, *key_);
}

void Destination::start_over() {
    output_ = std::make_unique<Output>(output_->path());
    if (key_) signer_.emplace(*output_, *key_);
}

void Destination::expect_signable(const AlgorithmList& algorithms) const {
    if (signer_ && algorithms.best().broken) {
        throw Failure("will not sign " + algorithms.names() +
                      " digests: an attacker can make two files that share one");
    }
}

void Destination::commit() {
    if (signer_) return signer_->commit();
    output_->commit();
    if (output_->is_file() && has_signature(output_->path())) {
        notify_(Severity::warning,
                output_->path() + " is now unsigned; the signature beside it is the old version's");
    }
}

}  // namespace fhash
