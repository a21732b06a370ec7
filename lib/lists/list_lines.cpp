#include "lists/list_lines.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "lists/listed.hpp"

namespace fhash {
namespace {

constexpr std::uint64_t max_reported_errors = 100;
constexpr std::uint64_t max_noted_lines = 5;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view dos_end_of_file = "\x1a";
constexpr std::string_view message_begins = "-----BEGIN PGP SIGNED MESSAGE-----";
constexpr std::string_view signature_begins = "-----BEGIN PGP SIGNATURE-----";
constexpr std::string_view signature_ends = "-----END PGP SIGNATURE-----";

char terminator_of(Input& input) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    // A run of NULs is what a crash leaves in a file, and never what -z writes.
    if (start.find('\0') != std::string_view::npos &&
        start.find(std::string_view("\0\0", 2)) == std::string_view::npos) {
        const auto count = [&](char c) { return std::count(start.begin(), start.end(), c); };
        if (start.ends_with('\0') || count('\0') >= count('\n')) return '\0';
    }
    return start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos
               ? '\r'
               : '\n';
}

bool is_clear_signed(Input& input) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    const std::size_t at = start.find(message_begins);
    return at != std::string_view::npos &&
           (at == 0 || start[at - 1] == '\n' || start[at - 1] == '\r');
}

/// A list that a crash or a bad sector has damaged still has digests at the ends of its lines.
bool is_binary(Input& input) {
    TextBlocks blocks(input);
    std::string_view start = blocks.next();
    const auto controls = std::count_if(start.begin(), start.end(), [](unsigned char c) {
        return (c > 0 && c < '\t') || (c > '\r' && c < '\x1a');
    });
    if (32 * controls <= std::ssize(start) &&
        start.find(std::string_view("\0\0", 2)) == std::string_view::npos)
        return false;
    while (!start.empty()) {
        std::string_view line = trimmed(take_until(start, "\r\n"));
        if (line.ends_with('\0')) line.remove_suffix(1);
        if (line.size() < md5_digits) continue;
        if (Digest::from_hex(line.substr(line.size() - md5_digits))) return false;
        if (parse_number<std::uint64_t>(line.substr(0, line.find(',')))) take_until(line, ",");
        if (line.size() >= md5_digits && Digest::from_hex(line.substr(0, md5_digits))) return false;
    }
    return true;
}

/// Base64, or a header such as "Hash: SHA256".
bool is_armour(std::string_view text) { return take_word(text).ends_with(':') || text.empty(); }

}  // namespace

ListLines::ListLines(Input& input, Notify notify)
    : name_(input.name()),
      notify_(std::move(notify)),
      part_(is_clear_signed(input) ? Part::outside : Part::unsigned_list),
      terminator_(terminator_of(input)),
      reader_(input, terminator_) {
    if (is_binary(input)) throw Failure(name_ + ": is a binary file, and holds no checksums");
    if (terminator_ == '\0') part_ = Part::unsigned_list;
    if (part_ == Part::outside) note("its PGP signature is not checked; gpg --verify does that");
}

std::optional<ListLines::Line> ListLines::next() {
    if (std::exchange(repeat_, false) || ended_) return line_;
    while ((line_ = reader_.next())) {
        std::string_view& text = line_->text;
        // Lists that were joined with cat have a byte order mark at the start of each part.
        if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
        while (terminator_ != '\0' && text.ends_with('\r')) {
            text.remove_suffix(1);
            line_->terminated = true;
        }
        if (!is_content(text)) continue;
        const std::string_view content = without_leading_blanks(text);
        if (text.find('\0') != std::string_view::npos) {
            complain(number(), "holds a NUL byte");
        } else if (!content.empty() && content != dos_end_of_file) {
            return line_;
        }
    }
    conclude();
    return std::nullopt;
}

std::optional<ListLines::Line> ListLines::next_uncommented() {
    while (next() && without_leading_blanks(line_->text).starts_with('#')) {
        // One flipped bit makes "#" of a "3".
        std::string_view text = line_->text;
        const std::string_view word = take_word(text).substr(1);
        if (word.size() + 1 >= md5_digits && Digest::from_hex("3" + std::string(word)))
            complain(number(), "is a checksum line whose first digit is damaged");
    }
    return line_;
}

bool ListLines::is_content(std::string_view& text) {
    if (part_ == Part::unsigned_list) return true;
    const std::string_view bare = trimmed(text);
    if (part_ == Part::body && bare != signature_begins) {
        if (text.starts_with("- ")) text.remove_prefix(2);
        return true;
    }
    if (part_ == Part::body) {
        part_ = Part::signature;
    } else if (part_ == Part::outside && bare == message_begins) {
        part_ = Part::armour_headers;
    } else if (part_ == Part::armour_headers && bare.empty()) {
        part_ = Part::body;
    } else if (part_ == Part::signature && bare == signature_ends) {
        part_ = Part::outside;
    } else if (part_ != Part::outside) {
        if (!is_armour(bare)) complain(number(), "does not belong in the PGP armour");
    } else if (!bare.empty() && lines_outside_++ == 0) {
        first_outside_ = number();
    }
    return false;
}

void ListLines::conclude() {
    ended_ = true;
    if (part_ != Part::unsigned_list && part_ != Part::outside)
        complain(number(), "the list is cut short before the end of its PGP signature");
    if (lines_outside_ > 0) {
        warn(first_outside_,
             "left out " + counted(lines_outside_, "line") + " outside the signed text");
    }
    if (errors_ > max_reported_errors) {
        notify_(Severity::error,
                name_ + ": and " + counted(errors_ - max_reported_errors, "more bad line"));
    }
}

void ListLines::complain(std::uint64_t line, std::string_view problem) {
    if (++errors_ <= max_reported_errors) notify_(Severity::error, at_line(name_, line, problem));
}

void ListLines::warn(std::uint64_t line, std::string_view problem) const {
    notify_(Severity::warning, at_line(name_, line, problem));
}

void ListLines::remark(std::uint64_t line, std::string_view text) {
    if (++remarks_ == max_noted_lines + 1) note("more lines are not checked; -v names them");
    notify_(remarks_ <= max_noted_lines ? Severity::note : Severity::detail,
            at_line(name_, line, text));
}

void ListLines::note(std::string_view text) const {
    notify_(Severity::note, name_ + ": " + std::string(text));
}

}  // namespace fhash
