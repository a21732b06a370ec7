#include "sign/signature.hpp"

#include <sodium.h>

#include "base/limits.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "sign/minisign_text.hpp"
#include "text/base64.hpp"

namespace fhash {

using namespace minisign;

class Blake2b {
public:
    Blake2b() { crypto_generichash_init(&state_, nullptr, 0, size); }
    void add(Bytes bytes) { crypto_generichash_update(&state_, bytes.data(), bytes.size()); }

    std::string finish() {
        std::string digest(size, '\0');
        crypto_generichash_final(&state_, raw_out(digest), size);
        return digest;
    }

private:
    static constexpr std::size_t size = 64;
    crypto_generichash_state state_{};
};

namespace {

constexpr std::string_view trusted_comment = "trusted comment: ";

/// Poly1305 under a key that never leaves this process: nobody can craft a collision, and it
/// is several times as fast as a hash.
std::function<Digest(Bytes)> secret_fingerprint() {
    std::array<unsigned char, crypto_onetimeauth_KEYBYTES> key{};
    crypto_onetimeauth_keygen(key.data());
    return [key](Bytes block) {
        std::array<std::uint8_t, crypto_onetimeauth_BYTES> tag{};
        crypto_onetimeauth(tag.data(), block.data(), block.size(), key.data());
        return Digest(tag);
    };
}

std::string signed_message(Input& input, bool prehashed) {
    Blake2b hash;
    std::string content;
    input.for_each_block([&](std::string_view block) {
        if (prehashed) {
            hash.add(bytes_of(block));
        } else if ((content += block).size() > limits::piped_length) {
            throw Untrusted(input.name() + ": too big for a signature in minisign's legacy format");
        }
    });
    return prehashed ? hash.finish() : content;
}

void check_against(Input& input, const std::string& signature_path, const Result<std::string>& text,
                   const PublicKey& key) {
    if (!text) throw Untrusted(input.name() + ": no signature: " + signature_path, text.error());
    const Signature signature = Signature::parse(*text, signature_path);
    if (signature.key_id != key.id()) {
        throw Untrusted(input.name() + ": the signature is by key " +
                        key_id_text(signature.key_id) + ", not by " + key_id_text(key.id()));
    }
    if (!key.accepts(signature.of_comment, signature.of_file + signature.comment) ||
        !key.accepts(signature.of_file, signed_message(input, signature.prehashed))) {
        throw Untrusted(input.name() +
                        ": the signature does not match; the file or its signature has changed");
    }
}

void check_against(Input& input, const std::string& signature_path, const PublicKey& key) {
    check_against(input, signature_path, read_text(signature_path), key);
}

}  // namespace

std::string signature_path(const std::string& path, std::string_view suffix) {
    const std::string beside = path + std::string(suffix);
    const auto real = real_path(path);
    const std::string beside_real = real ? *real + std::string(suffix) : beside;
    return !status_of(beside) && status_of(beside_real) ? beside_real : beside;
}

Signature Signature::parse(std::string_view text, const std::string& source) {
    const auto lines = payload_lines(text);
    if (lines.size() == 3 && lines[1].starts_with(trusted_comment)) {
        const std::string first = decode(lines[0], 2 + id_size + signature_size);
        const std::string second = decode(lines[2], signature_size);
        if ((first.starts_with("ED") || first.starts_with("Ed")) && !second.empty()) {
            return {first[1] == 'D', first.substr(2, id_size), first.substr(2 + id_size),
                    std::string(lines[1].substr(trusted_comment.size())), second};
        }
    }
    throw Untrusted(source + ": not a minisign signature");
}

bool has_signature(const std::string& path) {
    for (const std::string_view suffix : {signature_suffix, next_signature_suffix}) {
        const auto status = status_of(signature_path(path, suffix));
        if (status || !(status.error().is_absence() || status.error().code == ENAMETOOLONG))
            return true;
    }
    return false;
}

void check_signature(Input& input, const std::string& path, const PublicKey& key) {
    input.allow_rereading();
    input.pin(secret_fingerprint());
    try {
        check_against(input, signature_path(path, signature_suffix), key);
    } catch (const Untrusted&) {
        const std::string next = signature_path(path, next_signature_suffix);
        if (!status_of(next)) throw;
        check_against(input, next, key);
    }
}

void check_signature(Input& input, Input signature, const PublicKey& key) {
    const std::string name = signature.name();
    check_against(input, name, read_text(std::move(signature)), key);
}

Signer::Signer(Output& output, const SecretKey& key)
    : output_(output), key_(key), hash_(std::make_shared<Blake2b>()) {
    if (!output.is_file()) throw Failure("only a file can be signed; name one with -o");
    output.observe([hash = hash_](Bytes bytes) { hash->add(bytes); });
}

void Signer::commit() {
    output_.sync();
    const std::string of_file = key_.sign(hash_->finish());
    const std::string comment = "timestamp:" + std::to_string(creation_time().seconds) +
                                "\tfile:" + printable(base_name(output_.path())) + "\thashed";

    const std::string final_path = signature_path(output_.path(), signature_suffix);
    const std::string next_path =
        final_path + std::string(next_signature_suffix.substr(signature_suffix.size()));
    const DeferInterrupts until_both_are_in_place;
    // An earlier run may have died here, leaving the only good signature in .minisig.next.
    if (status_of(next_path) && matches_current_file(next_path))
        rename_durably(next_path, final_path);

    Output next(next_path);
    next.write(std::string(untrusted_comment) + "signature from fhash\n" +
               to_base64("ED" + key_.public_key().id() + of_file) + '\n' +
               std::string(trusted_comment) + comment + '\n' +
               to_base64(key_.sign(of_file + comment)) + '\n');
    next.commit();
    output_.commit();
    rename_durably(next_path, final_path);
}

bool Signer::matches_current_file(const std::string& signature) const {
    if (!status_of(output_.path())) return false;
    try {
        Input input(output_.path());
        check_against(input, signature, key_.public_key());
        return true;
    } catch (const Untrusted&) {
        return false;
    }
}

}  // namespace fhash
