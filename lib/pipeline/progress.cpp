#include "pipeline/progress.hpp"

#include <algorithm>

namespace fhash {

void Progress::begin_phase(std::string_view name, std::uint64_t total) {
    const std::scoped_lock lock(mutex_);
    phase_ = {name, total};
    counted_before_step_ = counted_;
    step_bytes_ = UINT64_MAX;
    passes_ = 1;
}

void Progress::begin_step(std::uint64_t bytes, std::size_t passes) {
    const std::scoped_lock lock(mutex_);
    if (step_bytes_ != UINT64_MAX) phase_.done += step_bytes_;
    counted_before_step_ = counted_;
    step_bytes_ = bytes;
    passes_ = passes;
}

Progress::Phase Progress::phase() const {
    const std::scoped_lock lock(mutex_);
    Phase now = phase_;
    now.done += std::min((counted_ - counted_before_step_) / passes_, step_bytes_);
    return now;
}

}  // namespace fhash
