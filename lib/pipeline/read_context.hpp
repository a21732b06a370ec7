#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "base/notice.hpp"
#include "fs/disks.hpp"
#include "hash/scheduler.hpp"
#include "pipeline/prefetcher.hpp"

namespace fhash {

class Progress;

enum class IoMethod { automatic, mmap, read };

struct ReadOptions {
    std::size_t jobs = 0;  // 0: one for each usable CPU
    std::string kernel;    // "": the fastest
    IoMethod io = IoMethod::automatic;
    std::uint64_t bytes_per_second = 0;  // 0: no limit
    bool bypass_cache = false;
    /// Files begin strictly in their order, so that a run which is cut short wastes little.
    bool keep_order = false;
    /// When such a run will be cut short.
    std::optional<Seconds> time_limit;
    bool measures_serial_time = false;
    /// Null unless it is shown.
    Progress* progress = nullptr;
    /// Stability is judged by this clock.
    Timestamp (*now)() = Timestamp::now;
};

/// What the threads of one run share: its settings, kernels and counters.
class ReadContext {
public:
    struct KernelTotal {
        const Algorithm* algorithm;
        kernels::Kernel kernel;
        KernelUse use;
    };

    ReadContext(ReadOptions options, Notify notify);

    const ReadOptions& options() const { return options_; }
    const Notify& notify() const { return notify_; }
    Disks& disks() { return disks_; }
    Prefetcher& prefetcher() { return prefetcher_; }

    /// The threads that hash in lanes.
    std::size_t jobs() const { return jobs_; }
    /// Those and, on a high-latency file system, more that keep one request each in flight.
    std::size_t threads() const { return threads_.load(std::memory_order_relaxed); }
    bool has_high_latency() const { return threads() > jobs_; }
    std::size_t most_threads() const { return most_threads_; }
    /// Takes what a LatencyProbe reports. True if threads() has grown.
    bool note_latency(Seconds latency, std::uint64_t device);
    /// For work whose memory has been shared out among the present threads. Call while none runs.
    void add_no_more_threads() { most_threads_ = threads(); }

    /// At the rate so far.
    Seconds time_to_read(std::uint64_t bytes) const;
    /// Whether so many more bytes can be read well before the time limit.
    bool has_time_for(std::uint64_t bytes) const;
    /// CPU time that the submitting thread has spent on work that any thread could have done.
    Seconds shared_time{0};

    /// How many files each thread may hold open, beside its Resolver's folders.
    std::size_t files_per_job() const { return files_per_job_; }
    bool should_map(std::uint64_t file_size) const;
    /// How much of a file to map at once, when each job has `lanes` files mapped; 0 if so little
    /// that copying is quicker.
    std::size_t window_size(std::size_t lanes) const;
    /// The most that a lane may copy at once.
    std::size_t buffer_size() const { return buffer_size_; }

    /// Throws a Failure if the algorithm lacks the kernel that the options name.
    KernelChoice& choice(const Algorithm& algorithm);
    /// Adds what a scheduler did to kernel_totals(). Call once, at its end.
    void record(const Scheduler& scheduler);
    std::vector<KernelTotal> kernel_totals() const;

    /// Says once why the cache could not be bypassed, unless `reason` is "".
    void note_cache_use(std::string_view reason);

    /// Counts bytes that were read, and sleeps for as long as the rate limit demands.
    void count_read(std::uint64_t bytes);
    /// Counts bytes that needed no reading.
    void count_holes(std::uint64_t bytes);
    /// As in Progress. They do nothing unless that is shown.
    void begin_phase(std::string_view name, std::uint64_t total) const;
    void begin_step(std::uint64_t bytes, std::size_t passes) const;
    /// Read or skipped as holes.
    std::uint64_t bytes_done() const {
        return bytes_read() + hole_bytes_.load(std::memory_order_relaxed);
    }
    std::uint64_t bytes_read() const { return bytes_read_.load(std::memory_order_relaxed); }

private:
    using Clock = std::chrono::steady_clock;

    struct Kernels {
        Kernels(const Algorithm& algorithm, std::string_view forced) : choice(algorithm, forced) {}

        KernelChoice choice;
        std::vector<KernelUse> use{choice.kernels().size()};
    };

    ReadOptions options_;
    Notify notify_;
    std::size_t jobs_;
    std::size_t most_threads_;
    std::atomic<std::size_t> threads_;
    std::size_t files_per_job_;
    std::size_t buffer_size_;
    Clock::time_point began_ = Clock::now();
    Disks disks_;
    Prefetcher prefetcher_;

    mutable std::mutex mutex_;
    std::map<const Algorithm*, Kernels> kernels_;
    std::set<std::string_view> cache_notes_;
    Clock::time_point paid_until_;
    alignas(64) std::atomic<std::uint64_t> bytes_read_{0};
    std::atomic<std::uint64_t> hole_bytes_{0};
};

}  // namespace fhash
