#include "lists/listed.hpp"

#include "base/path.hpp"
#include "lists/algorithm_names.hpp"

namespace fhash {

const Checksum* Listed::checksum_by(const Algorithm& algorithm) const {
    for (const Checksum& checksum : checksums) {
        if (checksum.algorithm == &algorithm) return &checksum;
    }
    return nullptr;
}

bool Listed::absorb(const Listed& more) {
    if (more.path != path || more.may_be_cut || (size && more.size && size != more.size))
        return false;
    if (is_unusable() || more.is_unusable() || !problem.empty() || !more.problem.empty())
        return false;
    for (const Checksum& checksum : more.checksums) {
        if (checksum_by(*checksum.algorithm) != nullptr) return false;
    }
    if (checksums.empty()) basis = more.basis;
    checksums.insert(checksums.end(), more.checksums.begin(), more.checksums.end());
    if (!size) size = more.size;
    if (lacking.empty()) lacking = more.lacking;
    return true;
}

Entry Listed::entry() const {
    Entry made{.path = path, .size = size};
    for (const Checksum& checksum : checksums) made.checksums.add(checksum);
    return made;
}

std::string_view sidecar_subject(std::string_view list_name) {
    const std::string_view name = base_name(list_name);
    const std::string_view word = algorithm_word_of(name);
    if (word.data() == name.data() || !algorithm_of_word(word, 0)) return {};
    return name.substr(0, word.data() - name.data() - 1);
}

std::string at_line(const std::string& list, std::uint64_t line, std::string_view text) {
    return list + ": line " + std::to_string(line) + ": " + std::string(text);
}

}  // namespace fhash
