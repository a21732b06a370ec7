#include "lists/listed.hpp"

namespace fhash {

const Checksum* Listed::checksum_by(const Algorithm& algorithm) const {
    for (const Checksum& checksum : checksums) {
        if (checksum.algorithm == &algorithm) return &checksum;
    }
    return nullptr;
}

Entry Listed::entry() const {
    Entry made{.path = path, .size = size};
    for (const Checksum& checksum : checksums) made.checksums.add(checksum);
    return made;
}

std::string at_line(const std::string& list, std::uint64_t line, std::string_view text) {
    return list + ": line " + std::to_string(line) + ": " + std::string(text);
}

std::string cut_short(const std::string& list, const Listed& file) {
    return at_line(
        list, file.line,
        "the list seems cut short: the line has no end, and there is no file '" + file.path + "'");
}

}  // namespace fhash
