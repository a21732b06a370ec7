#include "app/terminal/wrap.hpp"

#include <sys/ioctl.h>

#include <algorithm>

namespace fhash::app {

std::size_t terminal_width(int fd) {
    winsize size{};
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string wrapped(std::string_view text, std::size_t width, std::size_t column,
                    std::size_t indent) {
    std::string lines;
    for (bool first = true; !text.empty(); first = false) {
        const std::string_view word =
            text.substr(0, text.find(' ', 1));  // with the space before it
        text.remove_prefix(word.size());
        const std::size_t length =
            std::count_if(word.begin(), word.end(), [](char c) { return (c & 0xc0) != 0x80; });
        if (!first && column + length > width) {
            // A long word gets all the room that there is.
            column = indent + length - 1 > width ? 0 : indent;
            lines.append("\n").append(column, ' ').append(word.substr(1));
            column += length - 1;
        } else {
            lines += word;
            column += length;
        }
    }
    return lines;
}

}  // namespace fhash::app
