// Published test vectors, from the folder that FHASH_VECTORS names.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "hash/family.hpp"

namespace fhash::test {
namespace {

namespace fs = std::filesystem;
using Record = std::map<std::string, std::string>;

const char* const folder = std::getenv("FHASH_VECTORS");
constexpr auto no_folder = "FHASH_VECTORS is not set";

/// Reads "Key = value" lines. Each MD ends a record, which inherits the keys that it does not set.
std::vector<Record> records_in(const fs::path& path) {
    std::vector<Record> records;
    Record record;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        const std::size_t equals = line.find(" = ");
        if (equals == std::string::npos || line.starts_with('#')) continue;
        record[line.substr(0, equals)] = line.substr(equals + 3);
        if (line.starts_with("MD = ")) records.push_back(record);
    }
    if (records.empty()) FAIL("no records in " << path);
    return records;
}

std::string from_hex(const std::string& hex) {
    std::string bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2) {
        bytes += static_cast<char>(std::stoi(hex.substr(at, 2), nullptr, 16));
    }
    return bytes;
}

/// One checkpoint of NIST's Monte Carlo test: 1000 digests, each of the last `window` digests.
Digest monte_carlo(Scheduler& scheduler, Digest digest, std::size_t window) {
    std::string input;
    for (std::size_t i = 0; i < window; ++i) input += text_of(digest.bytes());
    for (int i = 0; i < 1000; ++i) {
        digest = hash_one(scheduler, bytes_of(input));
        input.erase(0, digest.size()).append(text_of(digest.bytes()));
    }
    return digest;
}

}  // namespace

TEST_CASE("published short and long messages") {
    if (folder == nullptr) FHASH_SKIP(no_folder);
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.is_tree() || algorithm.part_size > 0) continue;
        const fs::path path = fs::path(folder) / (std::string(algorithm.name) + ".rsp");
        // A library answers for its own code, and these two only resize the sponge of the others.
        const bool is_optional = !algorithm.library.empty() || algorithm.name == "sha3-224" ||
                                 algorithm.name == "sha3-384";
        if (is_optional && !fs::exists(path)) continue;
        const auto records = records_in(path);
        std::vector<std::string> messages(records.size());
        std::vector<Bytes> inputs(records.size());
        for (std::size_t i = 0; i < records.size(); ++i) {
            messages[i] =
                from_hex(records[i].at("Msg")).substr(0, std::stoul(records[i].at("Len")) / 8);
            inputs[i] = bytes_of(messages[i]);
        }
        on_each_kernel(algorithm, [&](Scheduler& scheduler) {
            std::vector<Digest> digests(inputs.size());
            hash_each(scheduler, inputs, digests);
            for (std::size_t i = 0; i < records.size(); ++i) {
                INFO(inputs[i].size() << " bytes");
                REQUIRE(digests[i].hex() == records[i].at("MD"));
            }
        });
    }
}

TEST_CASE("published Monte Carlo chains", "[long]") {
    if (folder == nullptr) FHASH_SKIP(no_folder);
    std::size_t files = 0;
    for (const auto& entry : fs::directory_iterator(folder)) {
        const fs::path& path = entry.path();
        if (path.extension() != ".monte") continue;
        ++files;
        const Algorithm& algorithm = algorithm_named(path.stem().string());
        const std::size_t window = algorithm.name.starts_with("sha3-") ? 1 : 3;
        const auto records = records_in(path);
        on_each_kernel(algorithm, [&](Scheduler& scheduler) {
            Digest digest = Digest::from_hex(records.front().at("Seed")).value();
            for (const Record& record : records) {
                digest = monte_carlo(scheduler, digest, window);
                REQUIRE(digest.hex() == record.at("MD"));
            }
        });
    }
    CHECK(files > 0);
}

TEST_CASE("published repeated texts", "[long]") {
    if (folder == nullptr) FHASH_SKIP(no_folder);
    for (const Record& record : records_in(fs::path(folder) / "repeated.txt")) {
        const std::string& text = record.at("Text");
        std::string pattern;
        while (pattern.size() < 64 * kib) pattern += text;
        on_each_kernel(algorithm_named(record.at("Alg")), [&](Scheduler& scheduler) {
            RepeatingMessage message(bytes_of(pattern),
                                     text.size() * std::stoull(record.at("Repeat")));
            scheduler.start(message);
            scheduler.drain();
            CHECK(message.result.hex() == record.at("MD"));
        });
    }
}

}  // namespace fhash::test
