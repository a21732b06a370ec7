#include "sign/signature.hpp"
#include "support/catch.hpp"
#include "text/base64.hpp"

namespace fhash::test {
namespace {

constexpr std::string_view key_id = "\x01\x02\x03\x04\x05\x06\x07\xab";

std::string payload(const std::string& algorithm, std::size_t size) {
    return to_base64(algorithm + std::string(key_id) + std::string(size, 'x'));
}

/// The decoded second line of a key file.
std::string key_bytes(std::string_view file) {
    file.remove_suffix(1);
    return from_base64(file.substr(file.find('\n') + 1)).value_or("");
}

SecretKey parse_secret(const std::string& bytes) {
    return SecretKey::parse(to_base64(bytes), "key",
                            []() -> std::string { throw Failure("asked for a password"); });
}

// Offsets in a secret key.
constexpr std::size_t kdf_at = 2;
constexpr std::size_t checksum_algorithm_at = 4;
constexpr std::size_t operations_at = 38;
constexpr std::size_t id_at = 54;
constexpr std::size_t seed_at = 62;
constexpr std::size_t public_key_at = 94;
constexpr std::size_t checksum_at = 126;

}  // namespace

TEST_CASE("a public key is one line of base64, perhaps after a comment") {
    const std::string key = payload("Ed", 32);
    for (const std::string& text : {key, "untrusted comment: x\n" + key + '\n',
                                    "\r\nuntrusted comment:\r\n\r\n " + key + " \r\n"}) {
        CAPTURE(text);
        CHECK(key_id_text(PublicKey::parse(text, "key").id()) == "AB07060504030201");
    }
    const std::string malformed[] = {"",
                                     "untrusted comment: x\n",
                                     "comment\n" + key,
                                     key + '\n' + key,
                                     key.substr(1),
                                     '!' + key.substr(1),
                                     payload("Ed", 31),
                                     payload("Ed", 33),
                                     payload("ED", 32)};
    for (const std::string& text : malformed) {
        CAPTURE(text);
        CHECK_THROWS_AS(PublicKey::parse(text, "key"), Untrusted);
    }
}

TEST_CASE("a key pair that was written and read back accepts only what it signed") {
    const SecretKey original = SecretKey::generate();
    const PublicKey key = PublicKey::parse(original.public_key().file_text(), "key");
    const std::string signature = parse_secret(key_bytes(original.file_text(""))).sign("message");
    CHECK(key.accepts(signature, "message"));
    CHECK(!key.accepts(signature, "massage"));
    CHECK(!key.accepts(signature + 'x', "message"));
    CHECK(!key.accepts(SecretKey::generate().sign("message"), "message"));
}

TEST_CASE("a damaged secret key is refused") {
    const std::string good = key_bytes(SecretKey::generate().file_text(""));
    const auto failure_after_flip = [](std::string bytes, std::size_t at) {
        bytes.at(at) ^= 1;
        return failure_of([&] { parse_secret(bytes); });
    };
    const std::pair<std::size_t, const char*> cases[] = {{0, "not a minisign secret key"},
                                                         {kdf_at, "unknown"},
                                                         {checksum_algorithm_at, "unknown"},
                                                         {id_at, "damaged"},
                                                         {seed_at, "damaged"},
                                                         {public_key_at, "damaged"},
                                                         {checksum_at, "damaged"}};
    for (const auto& row : cases) {
        CAPTURE(row.first);
        CHECK(contains(failure_after_flip(good, row.first), row.second));
    }
    CHECK(contains(failure_of([&] { parse_secret(good.substr(0, checksum_at)); }), "not a"));

    // minisign writes a checksum of zeros when there is no password.
    const std::string unchecked = good.substr(0, checksum_at) + std::string(32, '\0');
    CHECK(parse_secret(unchecked).sign("x") == parse_secret(good).sign("x"));
    CHECK(contains(failure_after_flip(unchecked, seed_at), "damaged"));
    CHECK(contains(failure_after_flip(unchecked, public_key_at), "damaged"));
}

TEST_CASE("an excessive scrypt cost is refused before the password is asked for") {
    std::string bytes = key_bytes(SecretKey::generate().file_text(""));
    bytes.replace(kdf_at, 2, "Sc");
    CHECK(failure_of([&] { parse_secret(bytes); }) == "asked for a password");
    bytes.at(operations_at + 7) = 1;
    CHECK(contains(failure_of([&] { parse_secret(bytes); }), "too long"));
}

TEST_CASE("a signature file holds two signatures around a trusted comment") {
    const std::string first = payload("ED", 64) + '\n';
    const std::string comment = "trusted comment: a\tb \n";
    const std::string second = to_base64(std::string(64, 'y')) + '\n';

    const Signature parsed =
        Signature::parse("untrusted comment: x\r\n" + first + comment + second, "sig");
    CHECK(parsed.prehashed);
    CHECK(parsed.key_id == std::string(key_id));
    CHECK(parsed.of_file == std::string(64, 'x'));
    CHECK(parsed.comment == "a\tb ");
    CHECK(parsed.of_comment == std::string(64, 'y'));
    CHECK(!Signature::parse(payload("Ed", 64) + '\n' + comment + second, "sig").prehashed);

    const std::string malformed[] = {"",
                                     first,
                                     first + comment,
                                     first + second,
                                     first + "un" + comment + second,
                                     first + comment + second + second,
                                     first + comment + first,
                                     payload("EX", 64) + '\n' + comment + second,
                                     payload("ED", 63) + '\n' + comment + second};
    for (const std::string& text : malformed) {
        CAPTURE(text);
        CHECK_THROWS_AS(Signature::parse(text, "sig"), Untrusted);
    }
}

}  // namespace fhash::test
