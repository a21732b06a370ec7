#include "manifest/minisign_text.hpp"

#include <algorithm>

#include "fs/text_blocks.hpp"
#include "manifest/base64.hpp"

namespace fhash::minisign {
namespace {

std::string_view trimmed(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return line.substr(0, line.find_last_not_of(" \t") + 1);
}

}  // namespace

Result<std::string> read_text(const std::string& path) {
    const auto bytes = read_file(path, 64 * kib);
    if (!bytes) return bytes.error();
    Input input = Input::from_memory(path, *bytes);
    try {
        return std::string(TextBlocks(input).next());
    } catch (const Failure&) {
        return Error{0, "is damaged UTF-16 text"};
    }
}

std::vector<std::string_view> payload_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (!trimmed(line).empty()) lines.push_back(line);
    }
    if (!lines.empty() && trimmed(lines[0]).starts_with(trimmed(untrusted_comment)))
        lines.erase(lines.begin());
    return lines;
}

std::string decode(std::string_view line, std::size_t size) {
    const std::string bytes = from_base64(trimmed(line)).value_or("");
    return bytes.size() == size ? bytes : "";
}

}  // namespace fhash::minisign
