#include "fs/mapping.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>

#include "fs/sandbox.hpp"

namespace fhash {

/// What the signal handler may know of a mapping. It can take no lock.
struct Mapping::Slot {
    std::atomic<bool> taken{false};
    std::atomic<bool> poisoned{false};
    std::atomic<std::uint8_t*> begin{nullptr};
    std::atomic<std::size_t> length{0};
};

namespace {

std::array<Mapping::Slot, 4096> slots;

void on_bus_error(int signal, siginfo_t* info, void* /*context*/) {
    const int saved_errno = errno;
    const auto* address = static_cast<const std::uint8_t*>(info->si_addr);
    for (Mapping::Slot& slot : slots) {
        std::uint8_t* const begin = slot.begin;
        const std::size_t length = slot.length;
        // The second look at `begin` shows that both values belong to one mapping.
        if (begin == nullptr || address < begin || address >= begin + length || begin != slot.begin)
            continue;
        if (mmap(begin, length, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            MAP_FAILED)
            break;
        slot.poisoned = true;
        errno = saved_errno;
        return;
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

bool install_handler() {
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    return sigaction(SIGBUS, &action, nullptr) == 0;
}

Mapping::Slot* take_slot() {
    for (Mapping::Slot& slot : slots) {
        if (!slot.taken.load(std::memory_order_relaxed) && !slot.taken.exchange(true)) return &slot;
    }
    return nullptr;
}

}  // namespace

std::optional<Mapping> Mapping::map(int fd, std::uint64_t offset, std::size_t length) {
    static const bool guarded = install_handler();
    Slot* const slot = guarded ? take_slot() : nullptr;
    if (slot == nullptr) return std::nullopt;

    const std::size_t lead = offset % page_size();
    void* const begin =
        mmap(nullptr, lead + length, PROT_READ, MAP_SHARED, fd, static_cast<off_t>(offset - lead));
    if (begin == MAP_FAILED) {
        slot->taken = false;
        return std::nullopt;
    }
    // Cold pages then come in huge folios, which take little CPU to read now and to map later.
    // MAP_POPULATE is slower than the faults that it saves: it visits every small page of a folio.
    madvise(begin, lead + length, MADV_HUGEPAGE);
    slot->poisoned = false;
    slot->length = lead + length;
    slot->begin = static_cast<std::uint8_t*>(begin);
    return Mapping(slot, {slot->begin + lead, length});
}

Mapping::Mapping(Mapping&& other) noexcept
    : slot_(std::exchange(other.slot_, nullptr)), bytes_(other.bytes_) {}

Mapping& Mapping::operator=(Mapping&& other) noexcept {
    std::swap(slot_, other.slot_);
    std::swap(bytes_, other.bytes_);
    return *this;
}

Mapping::~Mapping() {
    if (slot_ == nullptr) return;
    munmap(slot_->begin.exchange(nullptr), slot_->length);
    slot_->taken = false;
}

bool Mapping::ends_in_cache() const {
    if (!is_safe_to_call(OptionalCall::mincore)) return true;
    unsigned char is_cached = 0;
    return mincore(slot_->begin + (slot_->length - 1) / page_size() * page_size(), 1, &is_cached) !=
               0 ||
           (is_cached & 1) != 0;
}

bool Mapping::poisoned() const { return slot_->poisoned; }

}  // namespace fhash
