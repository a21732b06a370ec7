// Times other libraries and our kernels in turn, in one process, on a workload of `fhash bench`.
//
//     peer_kernels SECONDS WORKLOAD ALGORITHM:CONTENDER...
//
// A contender is one of our kernels, openssl, librhash, or ipsec-mb/ISA. Each gets a line of
// tab-separated fields: its name, then "speeds" and its bytes per second in every round, or
// "absent" and the reason. A wrong digest ends the run before anything is timed.
#include <intel-ipsec-mb.h>
#include <openssl/evp.h>
#include <rhash.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <memory>

#include "hash/timing.hpp"

namespace fhash {
namespace {

using RawDigest = std::array<std::uint8_t, Digest::max_size>;

/// `hash` takes one input and where to put its digest.
template <class Hash>
Hasher one_at_a_time(const Algorithm& algorithm, Hash hash) {
    return [&algorithm, hash](std::span<const Bytes> inputs, std::span<Digest> digests) {
        RawDigest raw{};
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            hash(inputs[i], raw.data());
            digests[i] = Digest(Bytes(raw).first(algorithm.digest_size));
        }
    };
}

Hasher openssl(const Algorithm& algorithm) {
    const std::shared_ptr<EVP_MD> method(
        EVP_MD_fetch(nullptr, std::string(algorithm.name).c_str(), nullptr), EVP_MD_free);
    if (!method) throw Failure("OpenSSL has no " + std::string(algorithm.name));
    const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    return one_at_a_time(algorithm, [method, context](Bytes input, std::uint8_t* digest) {
        EVP_DigestInit_ex2(context.get(), method.get(), nullptr);
        EVP_DigestUpdate(context.get(), input.data(), input.size());
        EVP_DigestFinal_ex(context.get(), digest, nullptr);
    });
}

Hasher librhash(const Algorithm& algorithm) {
    rhash_library_init();
    for (int bit = 0; bit < rhash_count(); ++bit) {
        const unsigned id = 1U << bit;
        if (find_algorithm(rhash_get_name(id)) != &algorithm) continue;
        return one_at_a_time(algorithm, [id](Bytes input, std::uint8_t* digest) {
            rhash_msg(id, input.data(), input.size(), digest);
        });
    }
    throw Failure("librhash has no " + std::string(algorithm.name));
}

std::shared_ptr<IMB_MGR> ipsec_manager(std::string_view isa) {
    struct Variant {
        std::uint64_t needs;
        void (*init)(IMB_MGR*);
    };
    static const std::map<std::string_view, Variant> variants{
        {"sse", {IMB_CPUFLAGS_SSE, init_mb_mgr_sse}},
        {"sse-shani", {IMB_CPUFLAGS_SSE_T2, init_mb_mgr_sse}},
        {"avx", {IMB_CPUFLAGS_AVX, init_mb_mgr_avx}},
        {"avx2", {IMB_CPUFLAGS_AVX2, init_mb_mgr_avx2}},
        {"avx512", {IMB_CPUFLAGS_AVX512, init_mb_mgr_avx512}}};
    const auto found = variants.find(isa);
    if (found == variants.end()) throw Failure("libipsec-mb has no " + std::string(isa));
    const auto [needs, init] = found->second;
    if ((imb_get_feature_flags() & needs) != needs) {
        throw Failure("this CPU lacks " + std::string(isa));
    }
    const bool shani = (needs & IMB_FEATURE_SHANI) != 0;
    std::shared_ptr<IMB_MGR> manager(alloc_mb_mgr(shani ? 0 : IMB_FLAG_SHANI_OFF), free_mb_mgr);
    if (!manager) throw std::bad_alloc();
    init(manager.get());
    return manager;
}

Hasher ipsec_mb(const Algorithm& algorithm, std::string_view isa) {
    static const std::map<std::string_view, IMB_HASH_ALG> hashes{
        {"sha1", IMB_AUTH_SHA_1}, {"sha256", IMB_AUTH_SHA_256}, {"sha512", IMB_AUTH_SHA_512}};
    const auto found = hashes.find(algorithm.name);
    if (found == hashes.end()) throw Failure("libipsec-mb has no " + std::string(algorithm.name));
    return [&algorithm, hash = found->second, owner = ipsec_manager(isa),
            raw = std::vector<RawDigest>()](std::span<const Bytes> inputs,
                                            std::span<Digest> digests) mutable {
        IMB_MGR* const manager = owner.get();
        raw.resize(inputs.size());
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            IMB_JOB& job = *IMB_GET_NEXT_JOB(manager);
            job.cipher_mode = IMB_CIPHER_NULL;
            job.cipher_direction = IMB_DIR_ENCRYPT;
            job.chain_order = IMB_ORDER_HASH_CIPHER;
            job.hash_alg = hash;
            job.src = inputs[i].data();
            job.hash_start_src_offset_in_bytes = 0;
            job.msg_len_to_hash_in_bytes = inputs[i].size();
            job.auth_tag_output = raw[i].data();
            job.auth_tag_output_len_in_bytes = algorithm.digest_size;
            const IMB_JOB* done = IMB_SUBMIT_JOB_NOCHECK(manager);
            while (done != nullptr) done = IMB_GET_COMPLETED_JOB(manager);
        }
        while (IMB_FLUSH_JOB(manager) != nullptr) {
        }
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            digests[i] = Digest(Bytes(raw[i]).first(algorithm.digest_size));
        }
    };
}

/// Throws a Failure for a contender that cannot run here.
Hasher hasher_named(const Algorithm& algorithm, std::string_view name) {
    constexpr std::string_view ipsec = "ipsec-mb/";
    if (name == "openssl") return openssl(algorithm);
    if (name == "librhash") return librhash(algorithm);
    if (name.starts_with(ipsec)) return ipsec_mb(algorithm, name.substr(ipsec.size()));
    return kernel_hasher(algorithm, name);
}

void race(Seconds budget, const Workload& workload, std::span<const std::string> names) {
    WorkingSet set(workload);
    const std::span<const Bytes> batch = set.next_batch();
    const auto digests_by = [&](const Hasher& hasher) {
        std::vector<Digest> digests(batch.size());
        hasher(batch, digests);
        return digests;
    };

    std::vector<std::string> present;
    std::vector<Hasher> hashers;
    for (const std::string& name : names) {
        const std::size_t colon = name.find(':');
        const Algorithm& algorithm = algorithm_named(name.substr(0, colon));
        try {
            hashers.push_back(hasher_named(algorithm, name.substr(colon + 1)));
        } catch (const Failure& reason) {
            std::cout << name << "\tabsent\t" << reason.what() << '\n';
            continue;
        }
        if (digests_by(hashers.back()) != digests_by(kernel_hasher(algorithm, "portable"))) {
            throw Failure(name + " disagrees with the portable kernel");
        }
        present.push_back(name);
    }
    if (hashers.empty()) return;

    const Timings timings = time_in_turn(hashers, {&workload, 1}, budget);
    for (std::size_t h = 0; h < hashers.size(); ++h) {
        std::cout << present[h] << "\tspeeds";
        for (const double speed : timings.speeds[h].front()) std::cout << '\t' << speed;
        std::cout << '\n';
    }
}

void run(const std::vector<std::string>& words) {
    if (words.size() < 3) throw Failure("usage: SECONDS WORKLOAD ALGORITHM:CONTENDER...");
    const auto workload = std::find_if(workloads.begin(), workloads.end(),
                                       [&](const Workload& load) { return load.name == words[1]; });
    if (workload == workloads.end()) throw Failure("no workload is called " + words[1]);
    race(parse_duration(words[0]).or_fail("SECONDS"), *workload, std::span(words).subspan(2));
}

}  // namespace
}  // namespace fhash

int main(int argc, char** argv) {
    try {
        fhash::run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& failure) {
        std::cerr << "peer_kernels: " << failure.what() << '\n';
        return 2;
    }
}
