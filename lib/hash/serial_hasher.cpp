#include "hash/serial_hasher.hpp"

#include <utility>

namespace fhash {
namespace {

class PulledMessage final : public Message {
public:
    explicit PulledMessage(const std::function<Bytes()>& source) : source_(source) {}

    Bytes next_piece() override { return source_(); }
    void finished(const Digest& digest) override { result = digest; }

    Digest result;

private:
    const std::function<Bytes()>& source_;
};

}  // namespace

Digest SerialHasher::of(Bytes bytes) {
    return of_pieces([&] { return std::exchange(bytes, {}); });
}

Digest SerialHasher::of_pieces(const std::function<Bytes()>& next_piece) {
    PulledMessage message(next_piece);
    Scheduler scheduler(choice_);
    scheduler.start(message);
    scheduler.drain();
    return message.result;
}

}  // namespace fhash
