#include "app/coreutils/checksum_line.hpp"

#include <cinttypes>

#include "lists/list_lines.hpp"
#include "text/gnu_escapes.hpp"

namespace fhash::coreutils {
namespace {

bool skip(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

std::string_view before_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

std::optional<Digest> parse_digest(std::string_view hex, const Algorithm& algorithm) {
    return hex.size() == 2 * algorithm.digest_size ? Digest::from_hex(hex) : std::nullopt;
}

/// Takes what follows "BLAKE2b". GNU reads "-" and a number as C writes it, or else passes over any
/// one character.
const Algorithm* take_tagged_length(std::string_view& text) {
    if (!skip(text, "-")) {
        if (!text.empty() && !text.starts_with('(')) text.remove_prefix(1);
        return &blake2b_of_size(Digest::max_size);
    }
    const std::string number(text.substr(0, text.find_first_of("(-")));
    char* end = nullptr;
    const std::uint64_t bits = std::strtoumax(number.c_str(), &end, 0);
    text.remove_prefix(end - number.c_str());
    return blake2b_of_bits(bits);
}

}  // namespace

std::string checksum_line(const Invocation& invocation, const std::string& name,
                          const Digest& digest) {
    const bool escaped = !invocation.nul_terminated && needs_gnu_escapes(name);
    const std::string shown = escaped ? gnu_escaped(name) : name;
    std::string line = escaped ? "\\" : "";
    if (invocation.tagged) {
        line.append(invocation.algorithm.tag);
        if (digest.size() != invocation.algorithm.digest_size)
            line += '-' + std::to_string(8 * digest.size());
        line.append(" (").append(shown).append(") = ");
        digest.append_hex(line);
    } else {
        digest.append_hex(line);
        line.append(invocation.binary.value_or(false) ? " *" : "  ").append(shown);
    }
    line += invocation.nul_terminated ? '\0' : '\n';
    return line;
}

std::optional<ListedFile> ChecksumLineParser::parse(std::string_view line) {
    line = without_leading_blanks(line);
    const bool escaped = skip(line, "\\");
    auto file = skip(line, algorithm_.tag) ? parse_tagged(line) : parse_untagged(line);
    if (!file) return std::nullopt;
    const std::string_view name = before_nul(file->name);
    if (!escaped) {
        file->name.resize(name.size());
        return file;
    }
    auto unescaped = name == file->name ? gnu_unescaped(name) : std::nullopt;
    if (!unescaped) return std::nullopt;
    return ListedFile{std::move(*unescaped), file->digest, file->algorithm};
}

std::optional<ListedFile> ChecksumLineParser::parse_tagged(std::string_view after_tag) const {
    const Algorithm* const algorithm =
        has_many_lengths(algorithm_) ? take_tagged_length(after_tag) : &algorithm_;
    if (algorithm == nullptr) return std::nullopt;
    skip(after_tag, " ");
    if (!skip(after_tag, "(")) return std::nullopt;
    const std::size_t name_end = after_tag.rfind(')');
    if (name_end == std::string_view::npos) return std::nullopt;

    std::string_view rest = without_leading_blanks(after_tag.substr(name_end + 1));
    if (!skip(rest, "=")) return std::nullopt;
    const auto digest = parse_digest(before_nul(without_leading_blanks(rest)), *algorithm);
    if (!digest) return std::nullopt;
    return ListedFile{std::string(after_tag.substr(0, name_end)), *digest, algorithm};
}

std::optional<ListedFile> ChecksumLineParser::parse_untagged(std::string_view line) {
    const std::size_t digits = line.find_first_of(blanks);
    if (digits == std::string_view::npos) return std::nullopt;
    const bool any_length = has_many_lengths(algorithm_);
    const Algorithm* const algorithm = any_length ? blake2b_of_bits(4 * digits) : &algorithm_;
    // GNU's b2sum, alone, takes a line without a name.
    if (algorithm == nullptr || (line.size() == digits + 1 && !any_length)) return std::nullopt;
    const auto digest = parse_digest(line.substr(0, digits), *algorithm);
    if (!digest) return std::nullopt;

    std::string_view name = line.substr(digits + 1);
    const bool looks_marked = name.size() > 1 && (name[0] == ' ' || name[0] == '*');
    if (style_ == Style::unknown) style_ = looks_marked ? Style::marked : Style::unmarked;
    if (style_ == Style::marked) {
        if (!looks_marked) return std::nullopt;
        name.remove_prefix(1);
    }
    return ListedFile{std::string(name), *digest, algorithm};
}

}  // namespace fhash::coreutils
