#include "app/coreutils/arriving_lines.hpp"

#include <poll.h>

#include <vector>

#include "base/limits.hpp"
#include "base/units.hpp"
#include "fs/fd.hpp"

namespace fhash::coreutils {

std::optional<Error> for_each_line(int fd, const std::function<void(std::string_view)>& take,
                                   const std::function<void()>& before_waiting) {
    std::vector<std::uint8_t> block(64 * kib);
    std::string text;
    while (true) {
        if (pollfd input{.fd = fd, .events = POLLIN}; poll(&input, 1, 0) != 1) before_waiting();
        const auto got = read_some(fd, block);
        if (!got) return got.error();
        if (*got == 0) break;

        const std::size_t searched = text.size();
        text += text_of(Bytes(block).first(*got));
        std::size_t start = 0;
        for (std::size_t end = text.find('\n', searched); end != std::string::npos;
             end = text.find('\n', start)) {
            take(std::string_view(text).substr(start, end - start));
            start = end + 1;
        }
        text.erase(0, start);
        if (text.size() > limits::line_length)
            return Error{0, "a line is longer than " + format_size(limits::line_length)};
    }
    if (!text.empty()) take(text);
    return std::nullopt;
}

}  // namespace fhash::coreutils
