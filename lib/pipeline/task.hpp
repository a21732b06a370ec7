#pragma once

#include <atomic>

#include "pipeline/workspace.hpp"

namespace fhash {

/// Work for any one thread: the first that claims it.
class Task {
public:
    virtual ~Task() = default;

    bool claim() { return !claimed_.exchange(true); }
    bool claimed() const { return claimed_; }
    virtual void run(Workspace& workspace) = 0;

    std::atomic<bool> done{false};

private:
    std::atomic<bool> claimed_{false};
};

}  // namespace fhash
