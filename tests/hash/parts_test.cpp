#include "hash/parts.hpp"

#include <deque>

#include "hash/batch.hpp"
#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

using Sizes = std::vector<std::uint64_t>;

/// Comes in pieces that ignore the ends of parts.
class RaggedMessage final : public Message {
public:
    RaggedMessage(Bytes content, std::size_t piece_size)
        : rest_(content), piece_size_(piece_size) {}

    Bytes next_piece() override {
        const Bytes piece = rest_.first(std::min(rest_.size(), piece_size_));
        rest_ = rest_.subspan(piece.size());
        return piece;
    }
    void finished(const Digest& digest) override { result = digest; }

    Digest result;

private:
    Bytes rest_;
    std::size_t piece_size_;
};

/// By OpenSSL, in the words of the stores' documents.
Digest hash_of_hashes(const Algorithm& hash, Bytes content, std::size_t part_size) {
    std::string hashes;
    for (std::size_t at = 0; at < content.size(); at += part_size) {
        const Bytes part = content.subspan(at, std::min(part_size, content.size() - at));
        hashes += text_of(openssl_digest(hash, part).value().bytes());
    }
    return openssl_digest(hash, bytes_of(hashes)).value();
}

}  // namespace

TEST_CASE("a digest of parts is the hash of their hashes, however the pieces come") {
    std::mt19937_64 random(1);
    const auto data = random_bytes(random, 1000);
    for (const auto* name : {"s3etag", "s3-sha256", "dropbox"}) {
        const Algorithm& algorithm = algorithm_named(name);
        KernelChoice choice(algorithm);
        Scheduler scheduler(choice);
        for (const std::size_t size : {1, 127, 128, 129, 256, 1000}) {
            const Bytes content = Bytes(data).first(size);
            std::deque<std::pair<std::size_t, RaggedMessage>> messages;
            // More than there are lanes.
            for (const std::size_t part_size : {1, 55, 64, 100, 128, 500, 1000, 2000}) {
                for (const std::size_t piece_size : {1, 63, 64, 128, 200, 300, 1000})
                    scheduler.start(
                        messages.emplace_back(part_size, RaggedMessage(content, piece_size)).second,
                        {.part_size = part_size});
            }
            scheduler.drain();
            for (const auto& [part_size, message] : messages) {
                INFO(name << ": " << size << " bytes in parts of " << part_size);
                const Digest hash = hash_of_hashes(hash_of_parts(algorithm), content, part_size);
                const std::size_t count = (size + part_size - 1) / part_size;
                CHECK(message.result.hex() ==
                      (algorithm.counts_parts ? with_part_count(hash.bytes(), count) : hash).hex());
            }
        }
    }
}

TEST_CASE("an empty file has no block at Dropbox, and is an upload without parts at S3") {
    const auto of_nothing = [](std::string_view name) {
        KernelChoice choice(algorithm_named(name));
        Scheduler scheduler(choice);
        return hash_one(scheduler, {}).hex();
    };
    CHECK(of_nothing("dropbox") == of_nothing("sha256"));
    CHECK(of_nothing("s3etag") == of_nothing("md5") + "0000");
}

TEST_CASE("S3's parts begin at 8 MiB, and double until 10,000 are enough") {
    const Algorithm& etag = algorithm_named("s3etag");
    CHECK(part_size_for(etag, 8 * mib - 1) == uncut);
    CHECK(part_size_for(etag, 8 * mib) == 8 * mib);
    CHECK(part_size_for(etag, 80'000 * mib) == 8 * mib);
    CHECK(part_size_for(etag, 80'000 * mib + 1) == 16 * mib);
    CHECK(part_size_for(algorithm_named("s3etag:16M"), 9 * mib) == 16 * mib);
    CHECK(part_size_for(algorithm_named("dropbox"), 80'000 * mib) == 4 * mib);
}

TEST_CASE("the part sizes that are tried give the listed count, the usual ones first") {
    CHECK(likely_part_sizes(12 * mib, 2) ==
          Sizes{8 * mib, 10 * mib, 10'000'000, 6 * mib, 7 * mib, 9 * mib, 11 * mib});
    CHECK(likely_part_sizes(gib, 128) == Sizes{8 * mib});
    CHECK(likely_part_sizes(100 * gib, 9310) == Sizes{11 * mib});  // as rclone cuts it
    CHECK(likely_part_sizes(900 * mib, 2).size() == most_part_sizes);
    CHECK(likely_part_sizes(900 * mib, 2).front() == 500 * mib);
    CHECK(likely_part_sizes(gib, 0) == Sizes{uncut});
    CHECK(likely_part_sizes(mib, 2).empty());
    CHECK(likely_part_sizes(0, 10'000).empty());
    CHECK(likely_part_sizes(UINT64_MAX, 2).size() == most_part_sizes);
}

}  // namespace fhash::test
