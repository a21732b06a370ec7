#include "text/gnu_escapes.hpp"

namespace fhash {

bool needs_gnu_escapes(std::string_view name) {
    unsigned found = 0;  // no early exit, so that the loop is vectorised
    for (const char c : name) found |= static_cast<unsigned>(c == '\\' || c == '\n' || c == '\r');
    return found != 0;
}

std::string gnu_escaped(std::string_view name) {
    std::string escaped;
    for (const char c : name) {
        if (c == '\\' || c == '\n' || c == '\r') escaped += '\\';
        escaped += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
    }
    return escaped;
}

std::optional<std::string> gnu_unescaped(std::string_view escaped) {
    std::string name;
    for (std::size_t i = 0; i < escaped.size(); ++i) {
        if (escaped[i] != '\\') {
            name += escaped[i];
            continue;
        }
        switch (++i < escaped.size() ? escaped[i] : '\0') {
            case '\\': name += '\\'; break;
            case 'n': name += '\n'; break;
            case 'r': name += '\r'; break;
            default: return std::nullopt;
        }
    }
    return name;
}

}  // namespace fhash
