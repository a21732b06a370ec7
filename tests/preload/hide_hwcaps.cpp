// Hides the bits of HIDDEN_HWCAPS from getauxval(AT_HWCAP). Every processor that QEMU emulates for
// AArch64 has the cryptographic extension, and this stands in for one without.
#include <dlfcn.h>
#include <elf.h>

#include <cstdlib>

extern "C" unsigned long getauxval(unsigned long type) {
    const auto real = reinterpret_cast<decltype(&getauxval)>(dlsym(RTLD_NEXT, "getauxval"));
    const char* const hidden = std::getenv("HIDDEN_HWCAPS");
    if (type != AT_HWCAP || hidden == nullptr) return real(type);
    return real(type) & ~std::strtoul(hidden, nullptr, 0);
}
