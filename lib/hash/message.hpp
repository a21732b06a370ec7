#pragma once

#include "hash/algorithm.hpp"

namespace fhash {

/// Bytes on their way through a Scheduler. A subclass feeds them in and takes the digest.
///
/// All progress lives here and none in the scheduler, so that a half-hashed message can move to
/// another thread's lanes.
class Message {
public:
    virtual ~Message() = default;

    /// Asked before each piece, once the last has been absorbed. If false, the message leaves its
    /// lane until it is given to Scheduler::proceed.
    virtual bool has_piece() { return true; }
    /// The next piece, of any size, valid until the next call. Empty at the end.
    virtual Bytes next_piece() = 0;
    /// The scheduler has let go of the message, which may now be started again or destroyed.
    virtual void finished(const Digest& digest) = 0;

protected:
    /// How many bytes the kernels have been through.
    std::uint64_t absorbed() const { return absorbed_; }

private:
    friend class Scheduler;

    enum class Progress { has_blocks, waits, ended };

    void start(const Algorithm& algorithm);
    /// Lines up the next run of whole blocks.
    Progress advance(const Algorithm& algorithm);
    Digest digest(const Algorithm& algorithm) const;

    kernels::State state_;
    const std::uint8_t* blocks_ = nullptr;
    std::size_t block_count_ = 0;
    Bytes piece_;  // what follows those blocks
    std::uint64_t length_ = 0;
    std::uint64_t absorbed_ = 0;
    std::size_t tail_size_ = 0;
    bool padded_ = false;
    Tail tail_;
};

}  // namespace fhash
