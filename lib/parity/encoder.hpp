#pragma once

#include <atomic>

#include "parity/record.hpp"
#include "pipeline/read_request.hpp"

namespace fhash::parity {

/// The memory that all encoders may take together. Safe from any thread.
class MemoryBudget {
public:
    static constexpr std::uint64_t size = 128 * mib;

    /// Never refuses the only taker.
    bool take(std::uint64_t bytes) {
        const std::uint64_t before = taken_.fetch_add(bytes);
        if (before == 0 || before + bytes <= size) return true;
        give_back(bytes);
        return false;
    }
    void give_back(std::uint64_t bytes) { taken_ -= bytes; }

private:
    std::atomic<std::uint64_t> taken_{0};
};

/// Makes a file's parity from the windows that are read for its digest.
class Encoder final : public WindowSink {
public:
    /// `folder` is the store's. It and the budget must outlive this.
    Encoder(const std::string& folder, ParityShare share, MemoryBudget& budget)
        : folder_(folder), share_(share), budget_(budget) {}
    Encoder(const Encoder&) = delete;
    ~Encoder() override { release(); }

    static std::uint64_t memory_for(std::uint64_t file_size, ParityShare share);

    void begin(std::uint64_t size) override;
    void take(const Window& window) override;

    /// Null unless it has seen just so many bytes, and had the memory for them.
    Draft* result(std::uint64_t size) {
        return draft_ && size == size_ && seen_ == size ? draft_.get() : nullptr;
    }

private:
    void release();

    const std::string& folder_;
    ParityShare share_;
    MemoryBudget& budget_;
    std::uint64_t reserved_ = 0;
    std::uint64_t size_ = 0;
    std::uint64_t seen_ = 0;
    std::vector<Layout> layouts_;
    std::size_t next_layout_ = 0;
    std::unique_ptr<SegmentEncoder> segment_;
    std::unique_ptr<Draft> draft_;
};

}  // namespace fhash::parity
