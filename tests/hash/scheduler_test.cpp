#include "hash/scheduler.hpp"

#include <deque>

#include "hash/batch.hpp"
#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace fhash::test {
namespace {

/// Delivers its bytes in pieces of random sizes.
class SplitMessage final : public Message {
public:
    SplitMessage(std::mt19937_64& random, std::size_t size)
        : random_(random), bytes_(random_bytes(random, size)), rest_(bytes_) {}

    Bytes next_piece() override {
        const std::size_t limit = random_() % 2 == 0 ? 70 : 5000;
        const Bytes piece = rest_.first(std::min<std::size_t>(rest_.size(), 1 + random_() % limit));
        rest_ = rest_.subspan(piece.size());
        return piece;
    }
    void finished(const Digest& digest) override { result = digest; }
    Bytes bytes() const { return bytes_; }

    Digest result;

private:
    std::mt19937_64& random_;
    std::vector<std::uint8_t> bytes_;
    Bytes rest_;
};

/// OpenSSL's digest, or where it lacks the algorithm, the portable kernel's of the unsplit input.
Digest expected_digest(const Algorithm& algorithm, Bytes input) {
    if (const auto digest = openssl_digest(algorithm, input)) return *digest;
    KernelChoice portable(algorithm, "portable");
    Scheduler scheduler(portable);
    return hash_one(scheduler, input);
}

/// Calls `check` with the automatic choice and with each kernel forced, for every algorithm.
template <class Check>
void for_each_choice(Check check) {
    for (const Algorithm& algorithm : algorithms()) {
        std::vector<std::string_view> names{""};
        for (const auto& kernel : kernels_of(algorithm)) {
            if (kernel.supported()) names.push_back(kernel.name);
        }
        for (const std::string_view name : names) {
            INFO(algorithm.name << " " << name);
            KernelChoice choice(algorithm, name);
            REQUIRE(choice.rejected().empty());
            check(choice);
        }
    }
}

void wrong_in_last_lane(const kernels::Lane* lanes, std::size_t blocks) {
    sha256().portable(&lanes[0], blocks);
    sha256().portable(&lanes[1], blocks);
    lanes[1].state->bytes[5] ^= 1;
}

}  // namespace

TEST_CASE("every length to 300, alone and after a long prefix") {
    std::mt19937_64 random(1);
    const auto data = random_bytes(random, 9000);
    std::vector<Bytes> inputs;
    for (std::size_t size = 0; size <= 300; ++size) {
        inputs.push_back(Bytes(data).subspan(size, size));
        inputs.push_back(Bytes(data).subspan(size, 8192 + size));
    }
    for_each_choice([&](KernelChoice& choice) {
        Scheduler scheduler(choice);
        std::vector<Digest> digests(inputs.size());
        hash_each(scheduler, inputs, digests);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            REQUIRE(digests[i].hex() == expected_digest(choice.algorithm(), inputs[i]).hex());
        }
    });
}

TEST_CASE("any split, any number of live lanes, and moves between schedulers give one digest") {
    std::mt19937_64 random(2);
    for_each_choice([&](KernelChoice& choice) {
        if (choice.algorithm().is_tree()) return;  // its files are not messages
        Scheduler first(choice);
        Scheduler second(choice);
        std::deque<SplitMessage> messages;
        for (int i = 0; i < 150; ++i) {
            if (i == 75) choice.measure();
            while (!first.has_free_lane() || (!first.idle() && random() % 3 == 0)) first.step();
            first.start(messages.emplace_back(random, random() % (i % 10 == 0 ? 100'000 : 900)));
            if (!first.idle() && second.has_free_lane() && random() % 4 == 0) {
                Message& moving = *first.live()[random() % first.live().size()];
                first.suspend(moving);
                second.resume(moving);
            }
            if (!second.idle()) second.step();
        }
        first.drain();
        second.drain();
        for (const SplitMessage& message : messages) {
            REQUIRE(message.result.hex() ==
                    expected_digest(choice.algorithm(), message.bytes()).hex());
        }
    });
}

TEST_CASE("a kernel that is wrong in one lane is rejected, and another takes over") {
    std::vector<kernels::Kernel> candidates{{"wrong-x2", 2, 0, wrong_in_last_lane, 1}};
    SECTION("as the only candidate") {}
    SECTION("among others") { candidates.push_back(kernels_of(sha256()).front()); }

    KernelChoice choice(sha256(), candidates);
    REQUIRE(choice.rejected().size() == 1);
    CHECK(std::string(choice.rejected()[0]) == "wrong-x2");
    CHECK(std::string(choice.plan().for_live_lanes[2]->name) == "portable");
}

TEST_CASE("the plan narrows as lanes empty") {
    const auto pair = [](const kernels::Lane* lanes, std::size_t blocks) {
        for (int lane = 0; lane < 2; ++lane) sha256().portable(&lanes[lane], blocks);
    };
    const KernelChoice choice(
        sha256(), {{"serial", 1, 0, sha256().portable, 100}, {"pair", 2, 0, pair, 130}});
    CHECK(choice.plan().width == 2);
    CHECK(std::string(choice.plan().for_live_lanes[1]->name) == "serial");
    CHECK(std::string(choice.plan().for_live_lanes[2]->name) == "pair");
}

TEST_CASE("an unknown kernel is refused with the usable ones") {
    CHECK(contains(failure_of([] { KernelChoice choice(sha256(), "mmx-x2"); }), "portable"));
}

}  // namespace fhash::test
