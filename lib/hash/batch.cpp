#include "hash/batch.hpp"

#include <utility>

#include "hash/tree_hash.hpp"

namespace fhash {
namespace {

class MemoryMessage final : public Message {
public:
    /// Links the message into a list of free ones, to which it returns whenever it finishes.
    void join(MemoryMessage*& free_list) {
        free_list_ = &free_list;
        next_free_ = std::exchange(free_list, this);
    }

    /// Takes the message, which heads the free list, off it.
    void take(Bytes input, Digest& digest) {
        *free_list_ = next_free_;
        input_ = input;
        digest_ = &digest;
    }

    Bytes next_piece() override { return std::exchange(input_, {}); }

    void finished(const Digest& digest) override {
        *digest_ = digest;
        join(*free_list_);
    }

private:
    Bytes input_;
    Digest* digest_ = nullptr;
    MemoryMessage** free_list_ = nullptr;
    MemoryMessage* next_free_ = nullptr;
};

}  // namespace

void hash_messages(Scheduler& scheduler, std::span<const Bytes> inputs, std::span<Digest> digests) {
    std::array<MemoryMessage, kernels::max_lanes> messages;
    MemoryMessage* free_list = nullptr;
    for (MemoryMessage& message : messages) message.join(free_list);

    for (std::size_t i = 0; i < inputs.size(); ++i) {
        while (!scheduler.has_free_lane()) scheduler.step();
        MemoryMessage& message = *free_list;
        message.take(inputs[i], digests[i]);
        scheduler.start(message, {.content_size = inputs[i].size()});
    }
    scheduler.drain();
}

void hash_each(Scheduler& scheduler, std::span<const Bytes> inputs, std::span<Digest> digests) {
    const Algorithm& algorithm = scheduler.choice().algorithm();
    if (!algorithm.is_tree()) return hash_messages(scheduler, inputs, digests);
    algorithm.make_tree()->hash_files(scheduler, inputs, digests);
}

Digest hash_one(Scheduler& scheduler, Bytes input) {
    Digest digest;
    hash_each(scheduler, {&input, 1}, {&digest, 1});
    return digest;
}

}  // namespace fhash
