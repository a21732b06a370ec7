#include "pipeline/prefetcher.hpp"

namespace fhash {
namespace {

// Each has two huge folios on their way, which keeps a fast disk busy.
constexpr std::size_t most_threads = 4;
constexpr std::size_t most_wanted = 512;

}  // namespace

Prefetcher::~Prefetcher() {
    const std::scoped_lock lock(mutex_);
    stops_ = true;
    changed_.notify_all();
}

bool Prefetcher::fetch(const OpenFile& file, Range range) {
    if (file.is_in_memory()) return true;
    auto mapping = Mapping::map(file.descriptor(), file.base() + range.begin, range.size());
    if (!mapping || mapping->ends_in_cache()) return true;
    threads_.grow_to(most_threads);
    const std::scoped_lock lock(mutex_);
    if (wanted_.size() < most_wanted) wanted_.push_back(std::move(*mapping));
    changed_.notify_one();
    return false;
}

void Prefetcher::work() {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
        changed_.wait(lock, [&] { return stops_ || !wanted_.empty(); });
        if (stops_) return;
        const Mapping mapping = std::move(wanted_.front());
        wanted_.pop_front();
        lock.unlock();
        for (std::size_t at = 0; at < mapping.bytes().size(); at += huge_page_size)
            static_cast<void>(*static_cast<const volatile std::uint8_t*>(&mapping.bytes()[at]));
    }
}

}  // namespace fhash
