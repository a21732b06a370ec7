#include "lists/algorithm_names.hpp"

#include "base/path.hpp"
#include "text/encodings.hpp"

namespace fhash {
namespace {

struct Alias {
    std::string_view word;
    std::string_view algorithm;
};

/// A family's first member is the default.
constexpr Alias aliases[] = {
    {"b2", "blake2b"},     {"b2", "blake2b-256"},     {"b3", "blake3"},
    {"blake2", "blake2b"}, {"blake2", "blake2b-256"}, {"blake2b", "blake2b-256"},
    {"sha3", "sha3-256"},  {"sha3", "sha3-224"},      {"sha3", "sha3-384"},
    {"sha3", "sha3-512"},  {"xxh", "xxh64"},          {"xxh", "xxh128"},
    {"xxhash", "xxh64"},   {"xxhash", "xxh128"},      {"xxh3", "xxh128"},
    {"sfv", "crc32"},
};

bool remove_suffix(std::string_view& text, std::string_view letters) {
    const bool has_it = text.size() >= letters.size() &&
                        letters_of(text.substr(text.size() - letters.size())) == letters;
    if (has_it) text.remove_suffix(letters.size());
    return has_it;
}

bool remove_sums(std::string_view& word) {
    for (const std::string_view suffix : {"checksums", "checksum", "sums", "sum"}) {
        if (remove_suffix(word, suffix)) return true;
    }
    return false;
}

NamedAlgorithm algorithm_of_letters(const std::string& letters, std::size_t digest_size,
                                    bool is_before_sums) {
    const Algorithm* found = find_algorithm(letters);
    // In a list's name or a heading, "Dropbox" says where the files are.
    if (found != nullptr && found->part_size > 0) return {};
    for (const Alias& alias : aliases) {
        if (alias.word != letters) continue;
        const Algorithm* const member = find_algorithm(alias.algorithm);
        if (found == nullptr || member->digest_size == digest_size) found = member;
    }
    if (found == nullptr) return {nullptr, lacking_algorithm(letters)};
    if (digest_size == 0 || digest_size == found->digest_size) return {found};
    // b2sum and b3sum make digests of any length, but a bare "b2" may as well be a disk's label.
    if (!letters.starts_with("blake") && !is_before_sums) return {found};
    if (found->name == "blake3") return {nullptr, "BLAKE3 of another length"};
    if (found->name != "blake2b") return {found};
    const std::string_view name = lacking_algorithm("BLAKE2b-" + std::to_string(8 * digest_size));
    return {nullptr, name.empty() ? "BLAKE2b of another length" : name};
}

}  // namespace

bool NamedAlgorithm::may_have_size(std::size_t digest_size) const {
    if (algorithm != nullptr) return algorithm->digest_size == digest_size;
    // Those that are also ordinary words must not claim a list by its name or a comment alone.
    constexpr std::pair<std::string_view, std::size_t> sizes[] = {
        {"Tiger", 24}, {"TTH", 24}, {"Whirlpool", 64}, {"GOST", 32},
        {"SM3", 32},   {"MD2", 16}, {"ED2K", 16}};
    for (const auto& [name, size] : sizes) {
        if (name == lacking) return size == digest_size;
    }
    return !lacking.empty();
}

NamedAlgorithm algorithm_of_word(std::string_view word, std::size_t digest_size) {
    constexpr std::size_t longest_word = 255;
    if (word.size() > longest_word) return {};
    // "tool_1.0_B2SUMS" says as much as "B2SUMS", but "tool-b2" may be a second beta.
    const bool may_have_prefix = remove_sums(word);
    const bool is_before_sums = may_have_prefix && !word.ends_with('_') && !word.ends_with('-');
    while (true) {
        if (const auto named = algorithm_of_letters(letters_of(word), digest_size, is_before_sums))
            return named;
        const std::size_t end = word.find_first_of("-_");
        if (!may_have_prefix || end == std::string_view::npos) return {};
        word.remove_prefix(end + 1);
    }
}

std::string_view algorithm_word_of(std::string_view list_name) {
    std::string_view name = base_name(list_name);
    for (const std::string_view extension : {".asc", ".sig", ".txt", ".TXT"}) {
        if (name.ends_with(extension)) name.remove_suffix(extension.size());
    }
    return name.substr(name.rfind('.') + 1);
}

const Algorithm* algorithm_of_list_name(std::string_view list_name) {
    return algorithm_of_word(algorithm_word_of(list_name), 0).algorithm;
}

const Algorithm* algorithm_mentioned_in(std::string_view list_name, std::size_t digest_size) {
    const std::string letters = letters_of(base_name(list_name));
    const Algorithm* last = nullptr;
    std::size_t last_end = 0;
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.digest_size != digest_size || algorithm.part_size > 0) continue;
        for (const std::string& name : {letters_of(algorithm.name), letters_of(algorithm.tag)}) {
            const std::size_t at = letters.rfind(name);
            if (at == std::string::npos || at + name.size() <= last_end) continue;
            last = &algorithm;
            last_end = at + name.size();
        }
    }
    return last;
}

const Algorithm* usual_algorithm(std::size_t digest_size) {
    for (const Algorithm& algorithm : algorithms()) {
        if (algorithm.digest_size == digest_size && algorithm.part_size == 0) return &algorithm;
    }
    return nullptr;
}

AlgorithmList alternatives_to(const Algorithm& guess) {
    AlgorithmList alternatives;
    for (const std::string_view name :
         {"md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512-256", "ripemd-160",
          "sha3-224", "sha3-256", "sha3-384", "sha3-512", "blake2b", "blake2b-256", "blake3",
          "xxh64", "xxh3", "xxh128", "dropbox"}) {
        const Algorithm& rival = algorithm_named(name);
        if (&rival != &guess && rival.digest_size == guess.digest_size) alternatives.add(rival);
    }
    return alternatives;
}

bool is_mere_checksum(const Algorithm& algorithm) {
    return algorithm.name.starts_with("xxh") || algorithm.name.starts_with("crc");
}

const Algorithm& sfv_algorithm() {
    static const Algorithm& algorithm = algorithm_named("crc32");
    return algorithm;
}

const Algorithm& fsverity_algorithm() {
    static const Algorithm& algorithm = algorithm_named("fsverity");
    return algorithm;
}

}  // namespace fhash
