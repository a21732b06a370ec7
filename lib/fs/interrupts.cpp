#include "fs/interrupts.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace fhash {
namespace {

std::array<std::atomic<const char*>, 8> temporary_paths;
std::atomic<int> deferrals{0};
std::atomic<int> pending_signal{0};

void clean_up_and_die(int signal) {
    for (const auto& path : temporary_paths) {
        if (const char* name = path) unlink(name);
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void on_interrupt(int signal) {
    pending_signal = signal;
    if (deferrals == 0) clean_up_and_die(signal);
}

bool install_handlers() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        struct sigaction action {};
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
            continue;  // nohup
        action.sa_handler = on_interrupt;
        action.sa_flags = SA_RESTART;
        sigaction(signal, &action, nullptr);
    }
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
