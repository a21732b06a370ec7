// The lists of Debian and Gentoo, and the lines that publishers put around their checksums.
#include <algorithm>
#include <cctype>
#include <deque>

#include "lists/list_dialect.hpp"
#include "text/base64.hpp"
#include "text/encodings.hpp"

namespace fhash {
namespace {

/// A .dsc, .changes, .buildinfo or Release file. It names each file once for each algorithm, so the
/// records are held until the end, and a file is read once.
class Debian final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        if (field_.empty() && algorithms_.longest() > 0) return std::nullopt;
        if (!field_.empty() && blanks.find(line.text[0]) != std::string_view::npos)
            return parse_continuation(line);
        std::string_view value = line.text;
        std::string_view field = take_word(value);
        if (!field.ends_with(':') || !std::all_of(field.begin(), field.end() - 1, is_of_field_name))
            return std::nullopt;
        field.remove_suffix(1);
        const NamedAlgorithm named = algorithm_of_field(field);
        if ((!named || !value.empty()) && !opens_stanza(field) &&
            (first_line_ == 0 || is_digest_line(value)))
            return std::nullopt;

        field_ = field;
        tag_ = named.algorithm != nullptr ? named.algorithm->name : named.lacking;
        // Release notes have the same headings above plain lines.
        if (named && field != "Files") algorithms_.take_heading(tag_);
        if (!named && first_line_ == 0) first_line_ = lines_.number();
        if (named && !value.empty())
            return Error{0, "the checksums belong below this field's name"};
        return heading();
    }

    /// The mark stands in place of the indentation.
    std::optional<Parsed> parse_marked(ListLines::Line line) override {
        std::string_view text = line.text.substr(1);
        if (tag_.empty() || without_leading_blanks(text) != text ||
            !is_digest_line(take_word(text)) || !parse_number<std::uint64_t>(take_word(text)) ||
            text.empty())
            return std::nullopt;
        return damaged_start();
    }

    std::optional<Listed> next_held() override {
        if (first_line_ > 0 && places_.empty())
            lines_.complain(std::exchange(first_line_, 0), "is not a checksum line");
        if (next_ == files_.size()) return std::nullopt;
        return std::move(files_[next_++]);
    }

private:
    static bool is_of_field_name(unsigned char c) { return std::isalnum(c) != 0 || c == '-'; }

    static bool opens_stanza(std::string_view field) {
        constexpr std::array fields{"Format",   "Source", "Origin",  "Label",        "Suite",
                                    "Codename", "Date",   "Archive", "Architectures"};
        return std::find(fields.begin(), fields.end(), field) != fields.end();
    }

    static NamedAlgorithm algorithm_of_field(std::string_view field) {
        constexpr std::string_view prefix = "Checksums-";
        if (field.starts_with(prefix)) field.remove_prefix(prefix.size());
        return algorithm_of_word(field == "Files" ? "md5" : field, 0);
    }

    /// Fields such as Dgit have a commit's hash, and more words after it.
    static bool is_digest_line(std::string_view value) {
        return value.size() >= 32 && Digest::from_hex(value);
    }

    /// " DIGEST SIZE name"; in a .changes file, Files has a section and a priority before the name.
    std::optional<Parsed> parse_continuation(ListLines::Line line) {
        std::string_view text = trimmed(line.text);
        const std::string_view digest = take_word(text);
        const bool has_digest = digest.size() >= 32 && parse_digest(digest);
        if (field_ == "Changes" || (tag_.empty() && !has_digest)) return heading();
        Listed file{.size = parse_number<std::uint64_t>(take_word(text)),
                    .line = lines_.number(),
                    .may_be_cut = !line.terminated};
        const auto spaces = std::count(text.begin(), text.end(), ' ');
        const bool has_section = field_ == "Files" && spaces == 2;
        if (!file.size || text.empty() || (spaces > 0 && !has_section)) {
            if (places_.empty()) return std::nullopt;
            return Error{0, "is not a digest, a size and a name"};
        }
        file.path = text.substr(text.rfind(' ') + 1);
        if (auto error = algorithms_.add(tag_.empty() ? field_ : tag_, digest, file))
            return std::move(*error);
        hold(std::move(file));
        return heading();
    }

    void hold(Listed file) {
        const auto [place, is_new] = places_.emplace(file.path, files_.size());
        if (!is_new) file.may_be_cut = false;  // an earlier line has the whole name
        if (is_new || !files_[place->second].absorb(file)) files_.push_back(std::move(file));
    }

    std::string field_;
    std::string tag_;               // the field's algorithm, if it has one
    std::uint64_t first_line_ = 0;  // of the fields that hold no checksums
    std::deque<Listed> files_;
    std::map<std::string, std::size_t> places_;
    std::size_t next_ = 0;
};

class Gentoo final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        std::string_view text = trimmed(line.text);
        const std::string_view kind = take_word(text);
        const std::string_view name = take_word(text);
        if (kind == "IGNORE" && !name.empty() && text.empty()) return heading();
        if (std::find(kinds.begin(), kinds.end(), kind) == kinds.end()) return std::nullopt;
        Listed file{.path = (kind == "AUX" ? "files/" : "") + std::string(name),
                    .size = parse_number<std::uint64_t>(take_word(text))};
        if (!file.size || text.empty()) return std::nullopt;
        while (!text.empty()) {
            const std::string_view tag = take_word(text);
            const Algorithm* const algorithm = algorithms_.tagged(tag).algorithm;
            if (algorithm != nullptr && file.checksum_by(*algorithm) != nullptr)
                return Error{0, "has two digests by one algorithm"};
            if (auto error = algorithms_.add(tag, take_word(text), file)) return std::move(*error);
        }
        return Parsed(std::move(file));
    }

    std::optional<Parsed> parse_marked(ListLines::Line line) override {
        std::string_view text = trimmed(line.text);
        const std::string_view stump = take_word(text).substr(1);
        take_word(text);
        const auto is_its_stump = [&](std::string_view kind) { return kind.substr(1) == stump; };
        if (std::none_of(kinds.begin(), kinds.end(), is_its_stump) ||
            !parse_number<std::uint64_t>(take_word(text)))
            return std::nullopt;
        return damaged_start();
    }

private:
    static constexpr std::array kinds{"DIST", "EBUILD", "AUX", "MISC", "DATA", "MANIFEST"};
};

class Heading final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        const std::string_view text = trimmed(line.text);
        if (text.starts_with("untrusted comment: ")) return parse_signify();
        if (is_timestamp(text) || is_revision(text)) return heading();
        if (!line.terminated || text.find('(') != std::string_view::npos ||
            !algorithms_.take_heading(text))
            return std::nullopt;

        // "SHA256" may be the stump of a tagged line, and tagged lines need no heading.
        const bool may_be_stump = text.find_first_of(" \t:") == std::string_view::npos &&
                                  std::isalnum(static_cast<unsigned char>(text.back())) != 0 &&
                                  letters_of(text).find("sum") == std::string::npos;
        const auto next = lines_.next();
        lines_.put_back();
        if (!next || (may_be_stump && begins_with_tag(next->text)))
            return Error{0, "is a line that is cut short, or a heading without checksums"};
        return heading();
    }

private:
    bool begins_with_tag(std::string_view text) {
        if (text.starts_with('\\')) text.remove_prefix(1);
        return static_cast<bool>(algorithms_.tagged(trimmed(take_until(text, "(:_"))));
    }

    /// "TIMESTAMP = 1700000000" in a distinfo, "TIMESTAMP 2026-01-02T03:04:05Z" in a Manifest.
    static bool is_timestamp(std::string_view text) {
        if (take_word(text) != "TIMESTAMP") return false;
        return Timestamp::parse(text) ||
               (take_word(text) == "=" && parse_number<std::uint64_t>(text));
    }

    /// "$NetBSD: distinfo,v 1.2 ... $".
    static bool is_revision(std::string_view text) {
        const std::string_view keyword = text.substr(0, text.find_first_of(":$", 1));
        return keyword.starts_with('$') && keyword.ends_with("BSD") && text.ends_with('$');
    }

    /// OpenBSD's SHA256.sig has a comment and a signature before the list.
    Parsed parse_signify() {
        constexpr std::size_t signature_size = 74;
        const auto next = lines_.next();
        const auto signature = from_base64(next ? trimmed(next->text) : "");
        if (!signature || signature->size() != signature_size) {
            lines_.put_back();
            return Error{0, "no signature follows this comment"};
        }
        lines_.note("its signify signature is not checked; signify -C does that");
        return heading();
    }
};

}  // namespace

std::unique_ptr<Dialect> debian_dialect(ListState list) { return std::make_unique<Debian>(list); }
std::unique_ptr<Dialect> gentoo_dialect(ListState list) { return std::make_unique<Gentoo>(list); }
std::unique_ptr<Dialect> heading_dialect(ListState list) { return std::make_unique<Heading>(list); }

}  // namespace fhash
