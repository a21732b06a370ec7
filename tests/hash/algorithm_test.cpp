#include "hash/algorithm.hpp"

#include "support/catch.hpp"

namespace fhash::test {
namespace {

std::string resolved(std::string_view spelling) {
    const Algorithm* found = find_algorithm(spelling);
    return found == nullptr ? "nothing" : std::string(found->name);
}

}  // namespace

TEST_CASE("every name and tag finds its own row") {
    for (const Algorithm& algorithm : algorithms()) {
        INFO(algorithm.name);
        CHECK(find_algorithm(algorithm.name) == &algorithm);
        CHECK(find_algorithm(algorithm.tag) == &algorithm);
        CHECK(find_algorithm(std::string(algorithm.name) + "-") == &algorithm);
        CHECK(algorithm.block_size <= max_block_size);
        CHECK(algorithm.digest_size <= Digest::max_size);
    }
}

TEST_CASE("other tools' spellings are understood") {
    CHECK(resolved("SHA-256") == "sha256");
    CHECK(resolved("SHA2-256") == "sha256");
    CHECK(resolved("sha224") == "sha224");
    CHECK(resolved("SHA-224") == "sha224");
    CHECK(resolved("SHA2-224") == "sha224");
    CHECK(resolved("SHA-384") == "sha384");
    CHECK(resolved("SHA2-512/256") == "sha512-256");
    CHECK(resolved("sha512_256") == "sha512-256");
    CHECK(resolved("SHA512t256") == "sha512-256");
    CHECK(resolved("SHA-1") == "sha1");
    CHECK(resolved("RIPEMD160") == "ripemd-160");
    CHECK(resolved("RMD160") == "ripemd-160");
    CHECK(resolved("sha3-256") == "sha3-256");
    CHECK(resolved("sha3_512") == "sha3-512");
    CHECK(resolved("BLAKE2B") == "blake2b");
    CHECK(resolved("BLAKE2b-512") == "blake2b");
    CHECK(resolved("XXH3_128") == "xxh128");
    CHECK(resolved("CRC-32") == "crc32");
}

TEST_CASE("a part size follows a colon, and has one spelling") {
    CHECK(resolved("s3etag:16M") == "s3etag:16M");
    CHECK(find_algorithm("S3ETAG:16MiB") == find_algorithm("s3etag:16777216"));
    CHECK(resolved("s3etag:8MB") == "s3etag");
    CHECK(resolved("s3-sha256:1G") == "s3-sha256:1024M");
    CHECK(resolved("s3etag:17179870") == "s3etag:17179870");
    CHECK(resolved("S3ETAG:ANY") == "s3etag:any");
    for (const auto* spelling : {"s3etag:", "s3etag:16", "s3etag:6G", "md5:16M", "dropbox:8M"})
        CHECK(resolved(spelling) == "nothing");
    CHECK(contains(failure_of([] { algorithm_named("s3etag:16"); }), "from 1M to 5G"));
}

TEST_CASE("a near miss is not taken for another algorithm") {
    for (const auto* spelling : {"", "sha", "sha2", "sha3", "SHA3-128", "SHA2-3256", "SHA512/224",
                                 "BLAKE2s", "BLAKE2-256", "skein-256", "skein-512"}) {
        INFO(spelling);
        CHECK(resolved(spelling) == "nothing");
    }
    const std::string message = failure_of([] { algorithm_named("crc31"); });
    for (const Algorithm& algorithm : algorithms())
        CHECK(contains(message, std::string(algorithm.name)));
}

TEST_CASE("the algorithms that are unfit against an attacker are marked") {
    std::string marked;
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.broken) marked.append(algorithm.name).append(" ");
    }
    CHECK(marked == "sha1 md5 md4 ripemd ripemd-128 xxh64 xxh3 xxh128 crc32 s3etag ");
}

TEST_CASE("an algorithm that other tools have is not called unknown") {
    for (const auto* spelling :
         {"blake2s", "SM3", "whirlpool", "tiger", "crc32c", "SHA2-512/224"}) {
        INFO(spelling);
        CHECK(contains(failure_of([&] { algorithm_named(spelling); }), "that fhash lacks"));
    }
    CHECK(contains(failure_of([] { algorithm_named("sha257"); }), "unknown algorithm"));
    for (const Algorithm& algorithm : algorithms())
        CHECK(lacking_algorithm(algorithm.name).empty());
}

}  // namespace fhash::test
