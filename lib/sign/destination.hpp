#pragma once

#include <optional>

#include "base/notice.hpp"
#include "fs/lock.hpp"
#include "hash/checksums.hpp"
#include "sign/signature.hpp"

namespace fhash {

/// Where a manifest or list goes: locked against a second writer, replaced atomically, maybe
/// signed.
class Destination {
public:
    /// "-" is standard output.
    Destination(const std::string& path, const std::optional<SecretKey>& key, Notify notify);

    Output& output() { return *output_; }
    const std::optional<SecretKey>& key() const { return key_; }
    /// Discards what has been written to a file.
    void start_over();
    /// Throws if the result is to be signed but no algorithm is collision-resistant.
    void expect_signable(const AlgorithmList& algorithms) const;
    void commit();

private:
    Notify notify_;
    std::unique_ptr<ReplaceLock> lock_;
    std::optional<SecretKey> key_;
    std::unique_ptr<Output> output_;
    std::optional<Signer> signer_;
};

}  // namespace fhash
