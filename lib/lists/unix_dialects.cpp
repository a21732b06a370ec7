// The lines of sha256sum, the BSDs, OpenSSL, GnuPG and hashdeep.
#include <algorithm>

#include "base/text.hpp"
#include "lists/list_dialect.hpp"
#include "text/encodings.hpp"
#include "text/gnu_escapes.hpp"

namespace fhash {
namespace {

/// A line without its indentation, and without the backslash that announces escapes.
struct SumLine {
    explicit SumLine(std::string_view line)
        : text(without_leading_blanks(line)), escaped(text.starts_with('\\')) {
        if (escaped) text.remove_prefix(1);
    }

    Result<Listed> file_named(std::string_view name) const {
        auto path = escaped ? gnu_unescaped(name) : std::string(name);
        if (!path) return Error{0, R"(the name has an escape other than \\, \n and \r)"};
        return Listed{.path = std::move(*path)};
    }

    std::string_view text;
    bool escaped;
};

/// Takes the first word, and the one blank after it, from `text`. Quicker than take_until().
std::string_view take_field(std::string_view& text) {
    std::string_view field = text.substr(0, text.find(' '));
    field = field.substr(0, field.find('\t'));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

bool has_marker(std::string_view name) {
    return name.size() > 1 && (name[0] == ' ' || name[0] == '*');
}

class Untagged final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line given) override {
        const SumLine line(given.text);
        std::string_view name = line.text;
        const auto digest = parse_digest(take_field(name));
        if (!digest) return std::nullopt;
        if (trimmed(name).empty() && algorithms_.longest() == 0)
            return with_checksum({.named_by_list = true}, "", *digest);
        const bool marked = has_marker(name);
        // "01 intro.mp3 CRC" and "BA7816BF 8F01CFEA ..." are other dialects'.
        if (name.empty() || (digest->size() < 8 && !marked)) return std::nullopt;

        std::optional<bool>& has_markers = has_markers_[digest->size()];
        const std::string_view tag = take_tag(name);
        if (marked && has_markers.value_or(true)) name.remove_prefix(1);
        auto file = line.file_named(name);
        if (!file) return file.error();
        file->may_be_cut = !given.terminated;
        Parsed parsed = with_checksum(std::move(*file), tag, *digest);
        if (parsed && !has_markers && tag.empty()) has_markers = marked;
        return parsed;
    }

private:
    /// "?SHA256*name".
    std::string_view take_tag(std::string_view& name) {
        const std::size_t star = name.starts_with('?') ? name.find('*') : std::string_view::npos;
        if (star == std::string_view::npos) return {};
        const std::string_view tag = name.substr(1, star - 1);
        if (!algorithms_.tagged(tag)) return {};
        name.remove_prefix(star + 1);
        return tag;
    }

    /// The first line with a digest of each size decides. Without markers, a name may begin with a
    /// space or a star.
    std::array<std::optional<bool>, Digest::max_size + 1> has_markers_;
};

class Prefixed final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line given) override {
        const SumLine line(given.text);
        std::string_view name = line.text;
        const std::string_view word = take_field(name);
        // Both the tag and the digest may hold a dash.
        constexpr std::size_t longest_prefix = 32;
        std::size_t end = word.find_last_of(":_-", longest_prefix);
        while (end != std::string_view::npos &&
               !(parse_digest(word.substr(end + 1)) && algorithms_.tagged(word.substr(0, end))))
            end = word.substr(0, end).find_last_of(":_-");
        if (end == std::string_view::npos) return std::nullopt;
        const std::string_view tag = word.substr(0, end);
        const auto digest = parse_digest(word.substr(end + 1));
        if (!digest || digest->size() < 4) return std::nullopt;
        if (trimmed(name).empty()) return with_checksum({.named_by_list = true}, tag, *digest);

        const bool marked = has_marker(name);
        auto file = line.file_named(name.substr(marked ? 1 : 0));
        if (!file) return file.error();
        file->may_be_cut = !given.terminated;
        if (marked || word.substr(0, end + 1) != "sha256:")
            return with_checksum(std::move(*file), tag, *digest);

        // So writes `fsverity digest`, naming only the hash inside its tree.
        const Algorithm* const expected = algorithms_.expected(digest->size()).algorithm;
        const Algorithm& algorithm = expected == &sha256() ? sha256() : fsverity_algorithm();
        if (auto error = algorithms_.add(algorithm.name, *digest, *file)) return std::move(*error);
        if (expected != &algorithm) file->basis = Listed::Basis::length;
        return Parsed(std::move(*file));
    }
};

class Tagged final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line given) override {
        const SumLine line(given.text);
        const std::size_t open = line.text.find('(');
        const std::size_t close = line.text.rfind(')');
        if (open == std::string_view::npos || close == std::string_view::npos || close < open)
            return std::nullopt;
        const std::string_view tag = trimmed(line.text.substr(0, open));
        const std::string_view rest = trimmed(line.text.substr(close + 1));
        const std::string_view name = line.text.substr(open + 1, close - open - 1);
        if ((tag.empty() && name != "stdin") || !rest.starts_with('=')) return std::nullopt;

        auto file = line.file_named(name);
        if (!file) return file.error();
        std::string_view value = trimmed(rest.substr(1));
        if (tag != "SIZE" && tag != "Size") return with_checksum(std::move(*file), tag, value);
        file->size = parse_number<std::uint64_t>(take_word(value));
        if (!file->size || (!value.empty() && value != "bytes"))
            return Error{0, "the size is not a number"};
        return Parsed(std::move(*file));
    }
};

class Md5deep final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        constexpr std::size_t most_digits = 15;  // 16 are an XXH64
        std::string_view text = without_leading_blanks(line.text);
        const std::size_t digits = text.substr(0, most_digits + 1).find(' ');
        if (digits == std::string_view::npos) return std::nullopt;
        const auto size = parse_number<std::uint64_t>(take_word(text));
        const auto digest = Digest::from_hex(take_field(text));
        if (!size || !digest || digest->size() < 16 || !has_marker(text)) return std::nullopt;
        return with_checksum(
            {.path = std::string(text.substr(1)), .size = size, .may_be_cut = !line.terminated}, "",
            *digest);
    }
};

class GpgDigest final : public Dialect {
public:
    using Dialect::Dialect;

    /// Outside a list of gpg's, "# Fingerprint: ABCD ..." is a comment.
    std::optional<Parsed> parse_marked(ListLines::Line line) override {
        std::string_view text = trimmed(line.text);
        if (text.find(':') == std::string_view::npos) return std::nullopt;
        const bool is_comment =
            algorithms_.longest() > 0 ||
            letters_of(text).find("fingerprint") != std::string::npos ||
            text.find(" key:") != std::string_view::npos ||
            take_word(text).find_first_not_of(comment_marks) == std::string_view::npos;
        return is_comment && !has_had_lines_ ? std::nullopt : parse(line);
    }

    std::optional<Parsed> parse(ListLines::Line line) override {
        std::string_view text = trimmed(line.text);
        const bool may_be_comment = is_marked(text);
        const std::size_t colon = text.rfind(':');
        const bool has_name = colon != std::string_view::npos;
        Listed file{.path = std::string(text.substr(0, has_name ? colon : 0))};
        if (has_name) text.remove_prefix(colon + 1);
        // A long name has a line to itself.
        const bool is_wrapped = text.empty();
        if (is_wrapped) text = lines_.next().value_or(ListLines::Line{}).text;

        std::string tag;
        if (text.find('=') != std::string_view::npos) tag = trimmed(take_until(text, "="));
        const std::size_t width = group_width(text);
        std::string hex = joined(text);
        if (width == 0 || hex.size() < shortest_line ||
            (may_be_comment && (width > widest_group || hex.size() == shortest_line ||
                                (!tag.empty() && !algorithms_.tagged(tag)))) ||
            (!has_name && algorithms_.longest() > 0 && tag.empty())) {
            if (is_wrapped) lines_.put_back();
            if (!is_wrapped || may_be_comment) return std::nullopt;
            return Error{0, "is not a checksum line"};
        }
        for (auto more = lines_.next(); more && group_width(more->text) == width &&
                                        width <= widest_group && hex.size() < 2 * Digest::max_size;
             more = lines_.next())
            hex += joined(more->text);
        lines_.put_back();

        if (tag.empty() && algorithms_.tagged(file.path)) tag = std::exchange(file.path, "");
        file.named_by_list = file.path.empty();
        has_had_lines_ |= width <= widest_group;
        return with_checksum(std::move(file), tag, std::string_view(hex));
    }

private:
    /// 0 unless all its words are hexadecimal and of one length.
    static std::size_t group_width(std::string_view text) {
        std::size_t width = 0;
        while (!text.empty()) {
            const std::string_view group = take_word(text);
            if (!Digest::from_hex(group) || (width != 0 && group.size() != width)) return 0;
            width = group.size();
        }
        return width;
    }

    static std::string joined(std::string_view text) {
        std::string hex;
        while (!text.empty()) hex += take_word(text);
        return hex;
    }

    static constexpr std::size_t widest_group = 8;
    static constexpr std::size_t shortest_line = 16;
    bool has_had_lines_ = false;
};

class Hashdeep final : public Dialect {
public:
    using Dialect::Dialect;

    /// Hashdeep's own comments begin with "##", and hold no row.
    std::optional<Parsed> parse_marked(ListLines::Line line) override {
        std::string_view text = line.text;
        if (columns_.empty() || !text.starts_with("## ")) return std::nullopt;
        take_until(text, ",");
        const auto digest = Digest::from_hex(take_until(text, ","));
        if (!digest || digest->size() < 16) return std::nullopt;
        return joined_line();
    }

    std::optional<Parsed> parse(ListLines::Line line) override {
        constexpr std::string_view heading_mark = "%%%% ";
        std::string_view text = without_leading_blanks(line.text);
        if (text.starts_with(heading_mark))
            return parse_heading(trimmed(text.substr(heading_mark.size())));
        if (columns_.empty()) return std::nullopt;

        Listed file{.size = parse_number<std::uint64_t>(take_until(text, ",")),
                    .may_be_cut = !line.terminated};
        if (!file.size) return std::nullopt;
        for (const Algorithm* algorithm : columns_) {
            const std::string_view hex = take_until(text, ",");
            if (algorithm == nullptr) continue;
            if (auto error = algorithms_.add(algorithm->name, hex, file)) return std::move(*error);
        }
        if (file.checksums.empty()) return Error{0, "has no digest of a known algorithm"};
        file.path = text;
        return Parsed(std::move(file));
    }

private:
    Parsed parse_heading(std::string_view text) {
        columns_.clear();
        if (text == "HASHDEEP-1.0") return heading();
        if (take_until(text, ",") != "size" || !text.ends_with(",filename") ||
            std::count(text.begin(), text.end(), ',') > max_columns)
            return Error{0, "is not a heading of hashdeep's format 1.0"};
        while (text != "filename") {
            const std::string_view name = take_until(text, ",");
            columns_.push_back(find_algorithm(name));
            if (columns_.back() == nullptr)
                lines_.note("its " + std::string(name) + " digests are not used");
        }
        return heading();
    }

    static constexpr int max_columns = 32;
    std::vector<const Algorithm*> columns_;  // null for an unsupported algorithm
};

}  // namespace

std::unique_ptr<Dialect> untagged_dialect(ListState list) {
    return std::make_unique<Untagged>(list);
}
std::unique_ptr<Dialect> prefixed_dialect(ListState list) {
    return std::make_unique<Prefixed>(list);
}
std::unique_ptr<Dialect> tagged_dialect(ListState list) { return std::make_unique<Tagged>(list); }
std::unique_ptr<Dialect> md5deep_dialect(ListState list) { return std::make_unique<Md5deep>(list); }
std::unique_ptr<Dialect> gpg_dialect(ListState list) { return std::make_unique<GpgDigest>(list); }
std::unique_ptr<Dialect> hashdeep_dialect(ListState list) {
    return std::make_unique<Hashdeep>(list);
}

}  // namespace fhash
