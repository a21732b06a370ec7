// Detached signatures, in minisign's format.
#pragma once

#include <memory>

#include "fs/output.hpp"
#include "sign/keys.hpp"
#include "text/input.hpp"

namespace fhash {

inline constexpr std::string_view signature_suffix = ".minisig";
/// The new signature has this suffix while its manifest is being replaced.
inline constexpr std::string_view next_signature_suffix = ".minisig.next";

class Blake2b;

struct Signature {
    /// The text of a .minisig file. Throws Untrusted, naming `source`.
    static Signature parse(std::string_view text, const std::string& source);

    bool prehashed = true;  // of the file's BLAKE2b-512, rather than of the file
    std::string key_id;
    std::string of_file;
    std::string comment;
    std::string of_comment;
};

/// Beside `path` or, if no signature is there and `path` is a symlink, beside its target.
std::string signature_path(const std::string& path, std::string_view suffix);
/// Whether the file at `path` has a signature beside it, good or not.
bool has_signature(const std::string& path);

/// Reads all of `input`, which is the file at `path`, and throws Untrusted unless the signature
/// beside it is `key`'s. Later passes over `input` get those very bytes, or throw.
void check_signature(Input& input, const std::string& path, const PublicKey& key);
/// The same with a signature that is no file on the disk. Nothing else can write to `input`.
void check_signature(Input& input, Input signature, const PublicKey& key);

/// Signs what is written to an Output, which must be a file, from its first byte on.
class Signer {
public:
    Signer(Output& output, const SecretKey& key);
    Signer(const Signer&) = delete;

    /// Commits the Output and its signature. After a crash at any point, the file, old or new,
    /// still has a signature that check_signature accepts.
    void commit();

private:
    bool matches_current_file(const std::string& signature) const;

    Output& output_;
    SecretKey key_;
    std::shared_ptr<Blake2b> hash_;
};

}  // namespace fhash
