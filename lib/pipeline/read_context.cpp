#include "pipeline/read_context.hpp"

#include <algorithm>
#include <bit>
#include <thread>

#include "base/limits.hpp"
#include "base/units.hpp"
#include "fs/host.hpp"
#include "pipeline/progress.hpp"

namespace fhash {
namespace {

// The standard streams, lists, outputs and temporary files.
constexpr std::size_t descriptors_kept_back = 14;
// A Resolver's two folders, and one more while it moves or while a folder is listed.
constexpr std::size_t folders_per_job = 3;
// Every lane, and the files that wait for a cold disk.
constexpr std::size_t most_files_per_job = kernels::max_lanes + 32;

// Below this, copying a file is cheaper than changing the page tables twice.
constexpr std::uint64_t smallest_mapped_file = 512 * kib;
constexpr std::size_t mapped_bytes_in_all = 48 * mib;
constexpr std::size_t smallest_window = 256 * kib;
constexpr std::size_t buffered_bytes_in_all = 32 * mib;
constexpr std::size_t usual_lanes = 16;

constexpr std::size_t most_requests_in_flight = 128;
// What a small file costs a core.
constexpr Seconds time_per_file{10e-6};

std::size_t default_jobs(const ReadOptions& options) {
    const std::size_t cpus = std::min(usable_cpus(), limits::jobs);
    // A direct read has no read-ahead, so some threads must hash while the others wait for it.
    constexpr std::size_t direct_jobs = 8;
    return options.bypass_cache && options.bytes_per_second == 0 ? std::max(cpus, direct_jobs)
                                                                 : cpus;
}

}  // namespace

ReadContext::ReadContext(ReadOptions options, Notify notify)
    : options_(std::move(options)), notify_(std::move(notify)) {
    const std::size_t wanted = options_.jobs > 0 ? options_.jobs : default_jobs(options_);
    const bool may_add_threads = options_.jobs == 0 && options_.bytes_per_second == 0;
    const std::size_t extra =
        may_add_threads ? most_requests_in_flight - std::min(wanted, most_requests_in_flight) : 0;
    const std::size_t descriptors =
        usable_descriptors(descriptors_kept_back + wanted * (folders_per_job + most_files_per_job) +
                           extra * (folders_per_job + 1));
    const std::size_t spare =
        std::max(descriptors, descriptors_kept_back + folders_per_job + 1) - descriptors_kept_back;
    jobs_ = std::min(wanted, spare / (folders_per_job + 1));
    files_per_job_ = std::min(spare / jobs_ - folders_per_job, most_files_per_job);
    threads_ = jobs_;
    most_threads_ = jobs_ + std::min(extra, (spare - jobs_ * (folders_per_job + files_per_job_)) /
                                                (folders_per_job + 1));
    buffer_size_ = std::max<std::size_t>(
        std::bit_floor(buffered_bytes_in_all / (jobs_ * usual_lanes)), 16 * kib);
}

bool ReadContext::note_latency(Seconds latency, std::uint64_t device) {
    if (most_threads_ == jobs_) return false;
    if (latency == Seconds(0)) threads_ = jobs_;
    const std::size_t wanted =
        std::min(jobs_ * static_cast<std::size_t>(latency / time_per_file), most_threads_);
    // A head that moves gains nothing from a longer queue.
    if (wanted <= threads() || disks_.claims_to_rotate(device)) return false;
    threads_ = wanted;
    return true;
}

Seconds ReadContext::time_to_read(std::uint64_t bytes) const {
    constexpr Seconds head_start{0.05};
    constexpr double assumed_rate = 100e6;
    const Seconds spent = Clock::now() - began_;
    double rate = (static_cast<double>(bytes_done()) + assumed_rate * head_start.count()) /
                  (spent + head_start).count();
    if (options_.bytes_per_second > 0)
        rate = std::min(rate, static_cast<double>(options_.bytes_per_second));
    return Seconds(static_cast<double>(bytes) / rate);
}

// Files that are read side by side end together, so only half of the time left is staked on them.
bool ReadContext::has_time_for(std::uint64_t bytes) const {
    return !options_.time_limit ||
           2 * time_to_read(bytes) <= *options_.time_limit - (Clock::now() - began_);
}

bool ReadContext::should_map(std::uint64_t file_size) const {
    if (options_.bypass_cache || options_.io == IoMethod::read) return false;
    if (options_.io == IoMethod::mmap) return file_size > 0;
    // A whole window at once would make a limited rate come in bursts.
    return file_size >= smallest_mapped_file && options_.bytes_per_second == 0;
}

std::size_t ReadContext::window_size(std::size_t lanes) const {
    const std::size_t size =
        std::min<std::size_t>(std::bit_floor(mapped_bytes_in_all / (jobs_ * lanes)), 8 * mib);
    return size >= smallest_window ? size : options_.io == IoMethod::mmap ? smallest_window : 0;
}

KernelChoice& ReadContext::choice(const Algorithm& algorithm) {
    const std::scoped_lock lock(mutex_);
    const auto [found, is_new] = kernels_.try_emplace(&algorithm, algorithm, options_.kernel);
    KernelChoice& choice = found->second.choice;
    if (is_new) {
        for (const std::string_view name : choice.rejected()) {
            notify_(Severity::warning,
                    "the " + std::string(algorithm.name) + " kernel " + std::string(name) +
                        " gives wrong answers on this CPU; another takes its place");
        }
    }
    return choice;
}

void ReadContext::record(const Scheduler& scheduler) {
    const std::scoped_lock lock(mutex_);
    std::vector<KernelUse>& totals = kernels_.at(&scheduler.choice().algorithm()).use;
    for (std::size_t k = 0; k < totals.size(); ++k) {
        totals[k].steps += scheduler.use()[k].steps;
        totals[k].blocks += scheduler.use()[k].blocks;
    }
}

std::vector<ReadContext::KernelTotal> ReadContext::kernel_totals() const {
    const std::scoped_lock lock(mutex_);
    std::vector<KernelTotal> totals;
    for (const auto& [algorithm, known] : kernels_) {
        for (std::size_t k = 0; k < known.use.size(); ++k) {
            if (known.use[k].steps > 0)
                totals.push_back({algorithm, known.choice.kernels()[k], known.use[k]});
        }
    }
    return totals;
}

void ReadContext::note_cache_use(std::string_view reason) {
    if (reason.empty()) return;
    const std::scoped_lock lock(mutex_);
    if (cache_notes_.insert(reason).second)
        notify_(Severity::note,
                "some data may come from a cache, not from the disk: " + std::string(reason));
}

void ReadContext::begin_phase(std::string_view name, std::uint64_t total) const {
    if (options_.progress != nullptr) options_.progress->begin_phase(name, total);
}

void ReadContext::begin_step(std::uint64_t bytes, std::size_t passes) const {
    if (options_.progress != nullptr) options_.progress->begin_step(bytes, passes);
}

void ReadContext::count_holes(std::uint64_t bytes) {
    hole_bytes_.fetch_add(bytes, std::memory_order_relaxed);
    if (options_.progress != nullptr) options_.progress->count(bytes);
}

void ReadContext::count_read(std::uint64_t bytes) {
    bytes_read_.fetch_add(bytes, std::memory_order_relaxed);
    if (options_.progress != nullptr) options_.progress->count(bytes);
    if (options_.bytes_per_second == 0) return;

    // Time spent on other work counts towards the limit, but only a little of it can be saved up.
    constexpr std::chrono::milliseconds most_credit{20};
    const Seconds cost(static_cast<double>(bytes) / static_cast<double>(options_.bytes_per_second));
    std::unique_lock lock(mutex_);
    paid_until_ = std::max(paid_until_, Clock::now() - most_credit) +
                  std::chrono::duration_cast<Clock::duration>(cost);
    const Clock::time_point wake = paid_until_;
    lock.unlock();
    std::this_thread::sleep_until(wake);
}

}  // namespace fhash
