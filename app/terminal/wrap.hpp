#pragma once

#include <string>
#include <string_view>

namespace fhash::app {

/// Of the terminal that is open as `fd`; 80 if that is not known.
std::size_t terminal_width(int fd);

/// `text`, which begins at `column`, broken at spaces so that it fits `width`. Further lines are
/// indented. Only a word that is longer than a line is left to the terminal.
std::string wrapped(std::string_view text, std::size_t width, std::size_t column,
                    std::size_t indent);

}  // namespace fhash::app
