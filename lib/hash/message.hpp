#pragma once

#include <optional>
#include <string>

#include "hash/algorithm.hpp"

namespace fhash {

/// Where a message lies in a longer one. By default, it is all of that.
struct Stretch {
    std::uint64_t offset = 0;  // a multiple of the block size
    /// What the bytes before it have left, if there are any.
    Bytes state;
    /// Otherwise it is not padded, and its digest is the state that it leaves.
    bool is_last = true;
    /// Of the whole, for an algorithm that must know it beforehand.
    std::uint64_t content_size = 0;
    /// For an algorithm of parts, in place of the size that it would choose.
    std::optional<std::uint64_t> part_size;
};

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
    /// Up to where the kernels have been through it.
    std::uint64_t absorbed() const { return absorbed_; }
    /// Within next_piece(), after whole blocks.
    Digest state(const Algorithm& algorithm) const {
        return output(algorithm, algorithm.state_size);
    }

private:
    friend class Scheduler;

    enum class Progress { has_blocks, waits, ended };

    void start(const Algorithm& algorithm, const Stretch& stretch);
    /// Lines up the next run of whole blocks.
    Progress advance(const Algorithm& algorithm);
    void start_parts(const Algorithm& algorithm, const Stretch& stretch);
    /// After the padding. False unless a part has ended that another may follow.
    bool start_next_part(const Algorithm& algorithm);
    Digest digest(const Algorithm& algorithm) {
        if (algorithm.part_size > 0) return digest_of_parts(algorithm);
        return output(algorithm, is_last_ ? algorithm.digest_size : algorithm.state_size);
    }
    Digest digest_of_parts(const Algorithm& algorithm);
    Digest output(const Algorithm& algorithm, std::size_t size) const;

    kernels::State state_;
    const std::uint8_t* blocks_ = nullptr;
    std::size_t block_count_ = 0;
    Bytes piece_;  // what follows those blocks
    std::uint64_t length_ = 0;
    std::uint64_t absorbed_ = 0;
    std::size_t tail_size_ = 0;
    bool is_last_ = true;
    bool padded_ = false;
    Tail tail_;

    // With parts, all of the above but `absorbed_` is about the current one.
    std::uint64_t part_size_ = UINT64_MAX;
    Bytes later_parts_;  // what follows `piece_`
    std::string part_hashes_;
    std::uint64_t uncut_below_ = 0;
};

}  // namespace fhash
