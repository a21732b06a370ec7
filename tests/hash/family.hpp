// What the tests of the algorithm family share.
#pragma once

#include <string>

#include "hash/batch.hpp"
#include "support/catch.hpp"

namespace fhash::test {

/// Calls `check` with a scheduler that is held to each kernel in turn that this CPU can run.
template <class Check>
void on_each_kernel(const Algorithm& algorithm, Check check) {
    for (const auto& kernel : kernels_of(algorithm)) {
        if (!kernel.supported()) continue;
        INFO(algorithm.name << " " << kernel.name);
        KernelChoice choice(algorithm, kernel.name);
        REQUIRE(choice.rejected().empty());
        Scheduler scheduler(choice);
        check(scheduler);
    }
}

/// A pattern over and over, cut off after `size` bytes.
class RepeatingMessage final : public Message {
public:
    RepeatingMessage(Bytes pattern, std::uint64_t total) : size(total), pattern_(pattern) {}

    Bytes next_piece() override {
        const Bytes piece =
            pattern_.first(std::min<std::uint64_t>(pattern_.size(), size - delivered));
        delivered += piece.size();
        return piece;
    }
    void finished(const Digest& digest) override { result = digest; }

    std::uint64_t size;
    std::uint64_t delivered = 0;
    Digest result;

private:
    Bytes pattern_;
};

}  // namespace fhash::test
