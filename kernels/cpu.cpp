#include "kernels/cpu.hpp"

#include <array>
#include <cstring>
#include <utility>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>

#include <cstdio>
#endif

namespace fhash::kernels {
namespace {

#if defined(__x86_64__)

struct Leaf {
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
};

// Each CPUID traps to the hypervisor in a virtual machine, so ask for few.
Leaf cpuid(unsigned number) {
    Leaf leaf;
    __cpuid_count(number, 0, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
    return leaf;
}

/// The register sets that the operating system saves on a context switch.
unsigned saved_register_sets() {
    unsigned low = 0;
    unsigned high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

constexpr bool has_all(unsigned word, unsigned bits) { return (word & bits) == bits; }

Features detect() {
    const Leaf basic = cpuid(1);
    const Leaf extended = cpuid(0).eax >= 7 ? cpuid(7) : Leaf{};
    const unsigned saved = has_all(basic.ecx, bit_OSXSAVE) ? saved_register_sets() : 0;
    const bool ymm = has_all(saved, 0x06) && has_all(basic.ecx, bit_AVX);
    const bool zmm = ymm && has_all(saved, 0xe0);

    Features found = feature::sse2;
    if (has_all(basic.ecx, bit_SSSE3)) found |= feature::ssse3;
    if (has_all(basic.ecx, bit_SSE4_1)) found |= feature::sse41;
    if (ymm) found |= feature::avx;
    if (ymm && has_all(extended.ebx, bit_AVX2)) found |= feature::avx2;
    if (has_all(extended.ebx, bit_BMI | bit_BMI2)) found |= feature::bmi;
    if (zmm && has_all(extended.ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512VL)) {
        found |= feature::avx512;
    }
    if (has_all(extended.ebx, bit_SHA)) found |= feature::shani;
    return found;
}

std::string brand_string() {
    if (cpuid(0x80000000).eax < 0x80000004) return "";
    const std::array leaves{cpuid(0x80000002), cpuid(0x80000003), cpuid(0x80000004)};
    std::array<char, sizeof leaves + 1> text{};
    std::memcpy(text.data(), leaves.data(), sizeof leaves);
    return text.data();
}

#elif defined(__aarch64__)

Features detect() {
    const unsigned long capabilities = getauxval(AT_HWCAP);
    if ((capabilities & HWCAP_ASIMD) == 0) return 0;
    Features found = feature::neon;
    if ((capabilities & HWCAP_SHA1) != 0) found |= feature::sha1;
    if ((capabilities & HWCAP_SHA2) != 0) found |= feature::sha2;
    if ((capabilities & HWCAP_SHA512) != 0) found |= feature::sha512;
    return found;
}

// These processors know only their numbers, which /proc/cpuinfo shows under the same names.
std::string brand_string() {
    if ((getauxval(AT_HWCAP) & HWCAP_CPUID) == 0) return "AArch64";
    unsigned long id = 0;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(id));  // Linux answers for the register
    std::array<char, 48> text{};
    std::snprintf(text.data(), text.size(), "AArch64 implementer 0x%02lx part 0x%03lx",
                  id >> 24 & 0xff, id >> 4 & 0xfff);
    return text.data();
}

#else

Features detect() { return 0; }
std::string brand_string() { return ""; }

#endif

}  // namespace

Features cpu_features() {
    static const Features features = detect();
    return features;
}

std::vector<std::string_view> feature_names(Features features) {
    static constexpr std::pair<Features, std::string_view> known[] = {
        {feature::sse2, "sse2"},     {feature::ssse3, "ssse3"}, {feature::sse41, "sse4.1"},
        {feature::avx, "avx"},       {feature::avx2, "avx2"},   {feature::bmi, "bmi2"},
        {feature::avx512, "avx512"}, {feature::shani, "shani"}, {feature::neon, "neon"},
        {feature::sha1, "sha1"},     {feature::sha2, "sha2"},   {feature::sha512, "sha512"},
    };
    std::vector<std::string_view> names;
    for (const auto& [bit, name] : known) {
        if ((features & bit) != 0) names.push_back(name);
    }
    return names;
}

std::string cpu_model() {
    std::string model = brand_string();
    model.erase(model.find_last_not_of(' ') + 1);
    model.erase(0, model.find_first_not_of(' '));
    return model;
}

}  // namespace fhash::kernels
