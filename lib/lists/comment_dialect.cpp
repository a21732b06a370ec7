// Comments. One flipped bit makes "#" or ";" of a "3", and one lost line break joins a checksum to
// the comment above it, so a comment that holds a digest is never skipped in silence.
#include <algorithm>

#include "lists/list_dialect.hpp"

namespace fhash {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdefABCDEF";
constexpr std::size_t xxh64_digits = 16;
bool is_whole_digest(std::string_view word) {
    const auto digest = parse_digest(word);
    return digest && word.size() >= xxh64_digits && usual_algorithm(digest->size()) != nullptr;
}

/// Whatever comes before it in the word.
bool ends_in_digest(std::string_view word) {
    if (word.size() - (word.find_last_not_of(hex_digits) + 1) >= xxh64_digits) return true;
    constexpr std::array<std::size_t, 5> padded_base64_sizes{24, 28, 40, 44, 88};
    return word.ends_with('=') &&
           std::any_of(padded_base64_sizes.begin(), padded_base64_sizes.end(), [&](std::size_t n) {
               return word.size() >= n && is_whole_digest(word.substr(word.size() - n));
           });
}

bool holds_digest(std::string_view text) {
    std::size_t grouped = 0;  // digits in a row, as gpg writes them
    while (!text.empty()) {
        const std::string_view word = take_until(text, " \t,;#:\"'()<>[]._-");
        if (word.empty()) continue;
        grouped = Digest::from_hex(word) ? grouped + word.size() : 0;
        if (grouped >= md5_digits || ends_in_digest(word) || is_whole_digest(word)) return true;
    }
    return false;
}

/// What follows the digest in a line of sha256sum.
bool is_marker_and_name(std::string_view text) {
    return text.size() > 2 && (text.starts_with("  ") || text.starts_with(" *"));
}

class Comment final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        const std::string_view text = trimmed(line.text);
        if (!is_marked(text)) return std::nullopt;
        if (text.starts_with('#') && algorithms_.longest() == 0 && is_of_sfv(text))
            return std::nullopt;
        algorithms_.take_heading(text);

        const std::string_view body = text.substr(1);
        if (begins_with_stump_of_digest(body)) return damaged_start();
        if (!holds_digest(body) && !(is_in_sfv() && ends_in_crc(body))) return heading();
        if (begins_with_other_stump(body)) return damaged_start();
        if (has_swallowed_a_line(body)) return joined_line();
        // Only "#" is the usual way to put a line out of use.
        if (text.starts_with(';') && !is_in_sfv() && !looks_deliberate(body))
            return damaged_start();
        lines_.remark(lines_.number(), "is a comment, so the digest in it is not checked");
        return heading();
    }

private:
    static bool ends_in_crc(std::string_view text) {
        const std::string_view crc = text.substr(text.find_last_of(blanks) + 1);
        return crc.size() == 8 && Digest::from_hex(crc);
    }

    /// "#1 hit.mp3 CBF43926": in SFV, only a semicolon begins a comment.
    static bool is_of_sfv(std::string_view text) {
        const std::string_view last = text.substr(text.find_last_of(blanks) + 1);
        const bool is_date = last.starts_with("20") && parse_number<std::uint32_t>(last);
        return ends_in_crc(text) && !is_date && text[1] != ' ' &&
               text.find('.') != std::string_view::npos;
    }

    bool is_in_sfv() {
        const Algorithm& crc = sfv_algorithm();
        return algorithms_.longest() == crc.digest_size ||
               algorithms_.expected(crc.digest_size).algorithm == &crc;
    }

    static bool begins_with_stump_of_digest(std::string_view body) {
        const std::string_view word = body.substr(0, body.find_first_of(blanks));
        const bool is_long_hex = word.size() + 1 >= md5_digits &&
                                 word.find_first_not_of(hex_digits) == std::string_view::npos;
        return (is_long_hex || word.ends_with('=') ||
                is_marker_and_name(body.substr(word.size()))) &&
               is_whole_digest("3" + std::string(word));
    }

    /// Of a tag, as in "#HA256 (name) = ", or of a row's first field.
    bool begins_with_other_stump(std::string_view body) {
        const std::string_view word = body.substr(0, body.find_first_of(" \t(:_,;\""));
        const std::string_view rest = body.substr(word.size());
        if (word.empty()) return rest.starts_with(',');
        if (rest.starts_with("\",") || rest.starts_with("\";")) return true;
        if (algorithms_.tagged(word)) return false;
        for (char first = 'A'; first <= 'Z'; ++first) {
            if (algorithms_.tagged(first + std::string(word))) return true;
        }
        return false;
    }

    /// "# by meDIGEST  name" or "# by meSHA256 (name) = DIGEST".
    bool has_swallowed_a_line(std::string_view body) {
        const bool ends_as_tagged = body.find(") = ") != std::string_view::npos ||
                                    body.find(")= ") != std::string_view::npos;
        while (!(body = without_leading_blanks(body)).empty()) {
            std::string_view word = body.substr(0, body.find_first_of(blanks));
            body.remove_prefix(word.size());
            word.remove_prefix(std::min(word.find_first_not_of("#;\\"), word.size()));
            if (is_marker_and_name(body) && ends_in_digest(word) && !is_digest_by_itself(word))
                return true;
            const std::size_t open = word.find('(');
            if (ends_as_tagged && (open != std::string_view::npos || body.starts_with(" (")) &&
                ends_in_joined_tag(word.substr(0, open)))
                return true;
        }
        return false;
    }

    /// Also after a tag, or as the end of an address, a setting, a key's id or git's description.
    bool is_digest_by_itself(std::string_view word) {
        if (is_whole_digest(word.substr(word.starts_with("0x") ? 2 : 0))) return true;
        const std::size_t end = word.find_last_of(":_-/=", word.size() - 3);
        if (end == std::string_view::npos) return false;
        const std::string_view rest = word.substr(end + 1);
        if (word[end] == '-' && rest.starts_with('g')) return is_whole_digest(rest.substr(1));
        const std::string_view before = word.substr(0, end);
        return is_whole_digest(rest) && (word[end] == '/' || word[end] == '=' ||
                                         algorithms_.tagged(before.substr(before.rfind('@') + 1)));
    }

    bool ends_in_joined_tag(std::string_view word) {
        constexpr std::size_t longest = 12;
        if (algorithms_.tagged(word)) return false;
        for (std::size_t size = 3; size <= std::min(longest, word.size()); ++size) {
            if (algorithms_.tagged(word.substr(word.size() - size))) return true;
        }
        return false;
    }

    /// A whole line or a blank follows the mark, unless that blank pads md5deep's size.
    bool looks_deliberate(std::string_view body) {
        const std::size_t indent = body.size() - without_leading_blanks(body).size();
        body.remove_prefix(indent);
        const std::string_view word = take_until(body, " \t(:=");
        const bool is_size = parse_number<std::uint64_t>(word) && word.size() < xxh64_digits;
        if (indent > 0) return !is_size || !is_whole_digest(take_word(body));
        return is_marked(word) || is_whole_digest(word) || algorithms_.tagged(word);
    }
};

}  // namespace

std::unique_ptr<Dialect> comment_dialect(ListState list) { return std::make_unique<Comment>(list); }

}  // namespace fhash
