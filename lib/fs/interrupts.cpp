#include "fs/interrupts.hpp"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

namespace fhash {
namespace {

std::array<std::atomic<const char*>, 128> temporary_paths;
std::atomic<int> deferrals{0};
std::atomic<int> pending_signal{0};

sigset_t watched_signals;

void clean_up_and_die(int signal) {
    // The temporary files may be on the very mount that has stalled.
    sigevent event{};
    event.sigev_signo = SIGKILL;
    event.sigev_notify = SIGEV_SIGNAL;
    timer_t timer{};
    const itimerspec soon{.it_value = {0, 300'000'000}};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0) timer_settime(timer, 0, &soon, nullptr);

    for (const auto& path : temporary_paths) {
        if (const char* name = path) unlink(name);
    }
    std::signal(signal, SIG_DFL);
    sigset_t only{};
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
}

void on_interrupt(int signal) {
    pending_signal = signal;
    if (deferrals == 0) clean_up_and_die(signal);
}

// The kernel picks a thread for a handler, and one that waits for a stalled mount never runs it.
// This thread takes such a signal from the queue, and ends a deferral that lasts too long.
void* watch(void* /*unused*/) {
    constexpr timespec interval{0, 100'000'000};
    constexpr int intervals_of_grace = 6;
    pthread_sigmask(SIG_BLOCK, &watched_signals, nullptr);
    for (int overdue = 0; overdue < intervals_of_grace; overdue += pending_signal != 0 ? 1 : 0) {
        if (const int signal = sigtimedwait(&watched_signals, nullptr, &interval); signal > 0)
            on_interrupt(signal);
    }
    clean_up_and_die(pending_signal);
    return nullptr;
}

bool install_handlers() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        struct sigaction action {};
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
            continue;  // nohup
        action.sa_handler = on_interrupt;
        action.sa_flags = SA_RESTART;
        sigaction(signal, &action, nullptr);
        sigaddset(&watched_signals, signal);
    }
    pthread_t watcher{};
    if (pthread_create(&watcher, nullptr, watch, nullptr) == 0) pthread_detach(watcher);
    return true;
}

void replace_path(const char* old_path, const char* new_path) {
    for (auto& slot : temporary_paths) {
        const char* expected = old_path;
        if (slot.compare_exchange_strong(expected, new_path)) return;
    }
}

}  // namespace

DeferInterrupts::DeferInterrupts() {
    ++deferrals;
    [[maybe_unused]] static const bool installed = install_handlers();
}

DeferInterrupts::~DeferInterrupts() {
    if (--deferrals == 0 && pending()) clean_up_and_die(pending_signal);
}

bool DeferInterrupts::pending() { return pending_signal != 0; }

TemporaryName::TemporaryName(std::string path) : path_(std::move(path)) {
    replace_path(nullptr, path_.c_str());
}

TemporaryName::~TemporaryName() {
    if (!path_.empty()) unlink(path_.c_str());
    keep();
}

void TemporaryName::keep() {
    replace_path(path_.c_str(), nullptr);
    path_.clear();
}

}  // namespace fhash
