#include "sign/minisign_text.hpp"

#include "base/text.hpp"
#include "text/base64.hpp"
#include "text/text_blocks.hpp"

namespace fhash::minisign {

Result<std::string> read_text(const std::string& path) {
    const auto bytes = read_file(path, 64 * kib);
    if (!bytes) return bytes.error();
    return read_text(Input::from_memory(path, *bytes));
}

Result<std::string> read_text(Input input) {
    try {
        TextBlocks blocks(input);
        return std::string(blocks.next());
    } catch (const Failure&) {
        return Error{0, "is damaged UTF-16 text"};
    }
}

std::vector<std::string_view> payload_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const std::string_view line = take_until(text, "\r\n");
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
