#include "lists/digest_fit.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("the forms of a digest") {
    const auto fit = [](std::string_view listed, std::string_view algorithm) {
        return fit_of(Digest::from_hex(listed).value_or(Digest()),
                      {&algorithm_named(algorithm), Digest::from_hex("010203").value_or(Digest())});
    };
    CHECK(fit("010203", "md5") == DigestFit::equal);
    CHECK(fit("030201", "xxh64") == DigestFit::reversed);
    CHECK(fit("030201", "md5") == DigestFit::none);
    CHECK(fit("0102", "blake3") == DigestFit::other_length);
    CHECK(fit("01020304", "blake3") == DigestFit::other_length);
    CHECK(fit("0103", "blake3") == DigestFit::none);
    CHECK(fit("", "blake3") == DigestFit::none);
    CHECK(fit("0102", "sha256") == DigestFit::none);
}

}  // namespace fhash::test
