// The lines of sha256sum, the BSDs, OpenSSL and hashdeep.
#include <algorithm>

#include "base/text.hpp"
#include "lists/list_dialect.hpp"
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

class Untagged final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line given) override {
        const SumLine line(given.text);
        const std::string_view word = line.text.substr(0, line.text.find(' '));
        const std::string_view hex = word.substr(0, word.find('\t'));
        const auto digest = Digest::from_hex(hex);
        if (!digest || line.text.size() < hex.size() + 2) return std::nullopt;

        std::string_view name = line.text.substr(hex.size() + 1);
        const bool marked = name.size() > 1 && (name[0] == ' ' || name[0] == '*');
        if (marked && has_markers_.value_or(true)) name.remove_prefix(1);
        auto file = line.file_named(name);
        if (!file) return file.error();
        file->may_be_cut = !given.terminated;
        Parsed parsed = with_checksum(std::move(*file), "", *digest);
        if (parsed && !has_markers_) has_markers_ = marked;
        return parsed;
    }

private:
    /// The first line decides. Without markers, a name may begin with a space or a star.
    std::optional<bool> has_markers_;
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
        if (tag.empty() || !rest.starts_with('=')) return std::nullopt;

        auto file = line.file_named(line.text.substr(open + 1, close - open - 1));
        if (!file) return file.error();
        return with_checksum(std::move(*file), tag, trimmed(rest.substr(1)));
    }
};

class Hashdeep final : public Dialect {
public:
    using Dialect::Dialect;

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

std::unique_ptr<Dialect> untagged_dialect(ListLines& lines, ListAlgorithms& algorithms) {
    return std::make_unique<Untagged>(lines, algorithms);
}

std::unique_ptr<Dialect> tagged_dialect(ListLines& lines, ListAlgorithms& algorithms) {
    return std::make_unique<Tagged>(lines, algorithms);
}

std::unique_ptr<Dialect> hashdeep_dialect(ListLines& lines, ListAlgorithms& algorithms) {
    return std::make_unique<Hashdeep>(lines, algorithms);
}

}  // namespace fhash
