// Ed25519 keys, in minisign's file formats.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace fhash {

/// Starts libsodium, which must happen before its first use.
void init_sodium();

class PublicKey {
public:
    /// The text of a .pub file. Throws Untrusted, naming `source`.
    static PublicKey parse(std::string_view text, const std::string& source);
    static PublicKey load(const std::string& path);

    const std::string& id() const { return id_; }
    bool accepts(std::string_view signature, std::string_view message) const;
    std::string file_text() const;

private:
    friend class SecretKey;
    PublicKey(std::string_view id, std::string_view key) : id_(id), key_(key) {}

    std::string id_;
    std::string key_;
};

class SecretKey {
public:
    using AskPassword = std::function<std::string()>;

    static SecretKey generate();
    /// The text of a .key file. Asks only if it has a password. Throws, naming `source`.
    static SecretKey parse(std::string_view text, const std::string& source,
                           const AskPassword& ask);
    static SecretKey load(const std::string& path, const AskPassword& ask);

    SecretKey(const SecretKey&) = default;
    SecretKey& operator=(const SecretKey&) = default;
    ~SecretKey();

    PublicKey public_key() const;
    std::string sign(std::string_view message) const;
    /// An empty password leaves the key unprotected.
    std::string file_text(const std::string& password) const;

private:
    SecretKey(std::string_view id, std::string_view key) : id_(id), key_(key) {}
    std::string checksum() const;

    std::string id_;
    std::string key_;  // the seed, then the public key
};

/// A key's id as minisign shows it.
std::string key_id_text(std::string_view id);

}  // namespace fhash
