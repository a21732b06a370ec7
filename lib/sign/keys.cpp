#include "sign/keys.hpp"

#include <sodium.h>

#include <algorithm>
#include <cctype>

#include "base/digest.hpp"
#include "sign/minisign_text.hpp"
#include "text/base64.hpp"

namespace fhash {
namespace {

using namespace minisign;

constexpr std::string_view ed25519 = "Ed";
constexpr std::string_view scrypt = "Sc";
constexpr std::string_view blake2b = "B2";
constexpr std::string_view no_password{"\0\0", 2};

constexpr std::size_t public_size = crypto_sign_PUBLICKEYBYTES;
constexpr std::size_t secret_size = crypto_sign_SECRETKEYBYTES;
constexpr std::size_t checksum_size = 32;
constexpr std::size_t salt_size = crypto_pwhash_scryptsalsa208sha256_SALTBYTES;
constexpr std::size_t sealed_size = id_size + secret_size + checksum_size;

/// scrypt's parameters, for deriving the keystream that encrypts a secret key.
struct KdfParams {
    static constexpr std::size_t size = salt_size + 16;

    std::string salt = std::string(salt_size, '\0');
    std::uint64_t operations = 0;
    std::uint64_t memory = 0;
};

// minisign's own defaults. A key file may ask for somewhat more, but not for hours.
constexpr std::uint64_t default_operations = 1 << 25;
constexpr std::uint64_t default_memory = gib;
constexpr std::uint64_t max_operations = 8 * default_operations;

std::string_view take(std::string_view& bytes, std::size_t size) {
    const std::string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(size);
    return taken;
}

std::uint64_t take_little_endian(std::string_view& bytes) {
    std::uint64_t number = 0;
    const Bytes taken = bytes_of(take(bytes, 8));
    for (auto byte = taken.rbegin(); byte != taken.rend(); ++byte) number = number << 8 | *byte;
    return number;
}

std::string little_endian(std::uint64_t number) {
    std::string bytes;
    for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(number >> shift);
    return bytes;
}

std::string random_bytes(std::size_t size) {
    std::string bytes(size, '\0');
    randombytes_buf(bytes.data(), size);
    return bytes;
}

void wipe(std::string& secret) { sodium_memzero(secret.data(), secret.size()); }

/// Encrypts or decrypts `sealed`, by XOR with the password's keystream.
void apply_password(std::string& sealed, const std::string& password, const KdfParams& kdf) {
    std::string stream(sealed.size(), '\0');
    if (crypto_pwhash_scryptsalsa208sha256(raw_out(stream), stream.size(), password.data(),
                                           password.size(), raw(kdf.salt), kdf.operations,
                                           kdf.memory) != 0) {
        throw Failure("not enough memory to derive a key from the password");
    }
    std::transform(sealed.begin(), sealed.end(), stream.begin(), sealed.begin(),
                   std::bit_xor<char>());
    wipe(stream);
}

std::string only_payload(std::string_view text, std::size_t size) {
    const auto lines = payload_lines(text);
    const std::string bytes = lines.size() == 1 ? decode(lines[0], size) : "";
    return bytes.starts_with(ed25519) ? bytes.substr(ed25519.size()) : "";
}

std::string key_file(const std::string& comment, const std::string& payload) {
    return std::string(untrusted_comment) + comment + '\n' +
           to_base64(std::string(ed25519) + payload) + '\n';
}

}  // namespace

void init_sodium() {
    if (sodium_init() < 0) throw Failure("libsodium cannot start");
}

std::string key_id_text(std::string_view id) {
    std::string hex = Digest(bytes_of(std::string(id.rbegin(), id.rend()))).hex();
    for (char& digit : hex) digit = static_cast<char>(std::toupper(digit));
    return hex;
}

PublicKey PublicKey::parse(std::string_view text, const std::string& source) {
    init_sodium();
    const std::string bytes = only_payload(text, ed25519.size() + id_size + public_size);
    if (bytes.empty()) throw Untrusted(source + ": not a minisign public key");
    return {bytes.substr(0, id_size), bytes.substr(id_size)};
}

PublicKey PublicKey::load(const std::string& path) {
    const auto text = read_text(path);
    if (!text) throw Untrusted(path, text.error());
    return parse(*text, path);
}

bool PublicKey::accepts(std::string_view signature, std::string_view message) const {
    return signature.size() == signature_size &&
           crypto_sign_verify_detached(raw(signature), raw(message), message.size(), raw(key_)) ==
               0;
}

std::string PublicKey::file_text() const {
    return key_file("minisign public key " + key_id_text(id_), id_ + key_);
}

SecretKey SecretKey::generate() {
    init_sodium();
    SecretKey key(random_bytes(id_size), std::string(secret_size, '\0'));
    std::string public_half(public_size, '\0');
    crypto_sign_keypair(raw_out(public_half), raw_out(key.key_));
    return key;
}

SecretKey SecretKey::parse(std::string_view text, const std::string& source,
                           const AskPassword& ask) {
    init_sodium();
    std::string bytes = only_payload(text, 6 + KdfParams::size + sealed_size);
    if (bytes.empty()) throw Failure(source + ": not a minisign secret key");
    std::string_view rest = bytes;
    const std::string_view protection = take(rest, 2);
    const bool is_protected = protection == scrypt;
    const bool known = (is_protected || protection == no_password) && take(rest, 2) == blake2b;
    if (!known) throw Failure(source + ": the key has an unknown KDF or checksum algorithm");
    const KdfParams kdf{std::string(take(rest, salt_size)), take_little_endian(rest),
                        take_little_endian(rest)};

    std::string sealed(rest);
    wipe(bytes);
    if (is_protected) {
        if (kdf.operations > max_operations)
            throw Failure(source + ": the key's scrypt parameters would take too long");
        std::string password = ask();
        apply_password(sealed, password, kdf);
        wipe(password);
    }
    rest = sealed;
    const std::string_view id = take(rest, id_size);
    SecretKey key(id, take(rest, secret_size));
    // minisign leaves the checksum zero in a key without a password. A test signature still shows
    // whether the secret and public halves match.
    const bool unchecked = !is_protected && rest == std::string(checksum_size, '\0');
    const bool valid =
        (unchecked || rest == key.checksum()) && key.public_key().accepts(key.sign(source), source);
    wipe(sealed);
    if (!valid)
        throw Failure(source + (is_protected ? ": wrong password" : ": the key is damaged"));
    return key;
}

SecretKey SecretKey::load(const std::string& path, const AskPassword& ask) {
    return parse(read_text(path).or_fail(path), path, ask);
}

SecretKey::~SecretKey() { wipe(key_); }

PublicKey SecretKey::public_key() const {
    return {id_, std::string_view(key_).substr(secret_size - public_size)};
}

std::string SecretKey::sign(std::string_view message) const {
    std::string signature(signature_size, '\0');
    crypto_sign_detached(raw_out(signature), nullptr, raw(message), message.size(), raw(key_));
    return signature;
}

std::string SecretKey::checksum() const {
    std::string summed = std::string(ed25519) + id_ + key_;
    std::string sum(checksum_size, '\0');
    crypto_generichash(raw_out(sum), sum.size(), raw(summed), summed.size(), nullptr, 0);
    wipe(summed);
    return sum;
}

std::string SecretKey::file_text(const std::string& password) const {
    std::string sealed = id_ + key_ + checksum();
    KdfParams kdf;
    if (!password.empty()) {
        kdf = {random_bytes(salt_size), default_operations, default_memory};
        apply_password(sealed, password, kdf);
    }
    const std::string protection(password.empty() ? no_password : scrypt);
    return key_file(password.empty() ? "minisign secret key" : "minisign encrypted secret key",
                    protection + std::string(blake2b) + kdf.salt + little_endian(kdf.operations) +
                        little_endian(kdf.memory) + sealed);
}

}  // namespace fhash
