// What PowerShell's Get-FileHash and certutil -hashfile print, and SFV.
#include <algorithm>
#include <cctype>

#include "base/limits.hpp"
#include "lists/list_dialect.hpp"

namespace fhash {
namespace {

using Fields = std::vector<std::string>;

/// The properties of one result of Get-FileHash.
struct FileHash {
    std::string algorithm;
    std::string hash;
    std::string path;

    using Property = std::string FileHash::*;

    static Property property(std::string_view name) {
        const auto is = [&](std::string_view lower) {
            return std::equal(name.begin(), name.end(), lower.begin(), lower.end(),
                              [](unsigned char a, char b) { return std::tolower(a) == b; });
        };
        if (is("algorithm")) return &FileHash::algorithm;
        if (is("hash")) return &FileHash::hash;
        return is("path") ? &FileHash::path : nullptr;
    }
};

constexpr std::size_t max_columns = 64;

/// Up to `count` words, but the field at `wide` takes all that the others leave.
Fields table_fields(std::string_view text, std::size_t count, std::size_t wide) {
    Fields fields;
    while (!text.empty() && fields.size() < wide) fields.emplace_back(take_word(text));
    Fields last;
    while (!text.empty() && wide + 1 + last.size() < count) {
        const std::size_t start = text.find_last_of(blanks) + 1;
        last.emplace_back(text.substr(start));
        text = trimmed(text.substr(0, start));
    }
    if (!text.empty()) fields.emplace_back(text);
    fields.insert(fields.end(), last.rbegin(), last.rend());
    return fields;
}

/// Empty if a quote is left open. No name on Windows holds a quote.
Fields csv_fields(std::string_view text, char separator) {
    Fields fields(1);
    bool quoted = false;
    for (const char c : text) {
        if (c == '"') {
            quoted = !quoted;
        } else if (c != separator || quoted) {
            fields.back() += c;
        } else if (fields.emplace_back(); fields.size() > max_columns) {
            return {};
        }
    }
    return quoted ? Fields() : fields;
}

class PowerShell final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        const std::string_view text = trimmed(line.text);
        if (labelled(text).property != nullptr) return parse_labelled(line);
        if (take_columns(text)) return heading();
        if (columns_.empty()) return std::nullopt;
        if (text.find_first_not_of("-,;\t ") == std::string_view::npos) return heading();

        const auto result = row(text);
        if (!result) return std::nullopt;
        return finish(*result, line.terminated || text.ends_with('"'));
    }

    /// The first column may be the path, or another that begins with the file's name.
    std::optional<Parsed> parse_marked(ListLines::Line line) override {
        if (columns_.empty() || (columns_[0] != nullptr && columns_[0] != &FileHash::path))
            return std::nullopt;
        const auto result = row(trimmed(line.text));
        if (!result || !Digest::from_hex(trimmed(result->hash).substr(0, 16)) ||
            result->hash.size() < 16)
            return std::nullopt;
        return parse(line);
    }

private:
    std::optional<FileHash> row(std::string_view text) const {
        const auto path = std::find(columns_.begin(), columns_.end(), &FileHash::path);
        Fields fields = split(text, separator_, columns_.size(), path - columns_.begin());
        if (fields.size() != columns_.size()) return std::nullopt;
        FileHash result;
        for (std::size_t i = 0; i < fields.size(); ++i) {
            if (columns_[i] != nullptr) result.*columns_[i] = std::move(fields[i]);
        }
        return result;
    }

    struct Labelled {
        FileHash::Property property = nullptr;
        std::string_view value;
    };

    /// "Hash      : VALUE".
    static Labelled labelled(std::string_view text) {
        const FileHash::Property property = FileHash::property(take_word(text));
        if (take_word(text) != ":") return {};
        return {property, text};
    }

    static Fields split(std::string_view text, char separator, std::size_t count,
                        std::size_t wide) {
        return separator == ' ' ? table_fields(text, count, wide) : csv_fields(text, separator);
    }

    bool take_columns(std::string_view text) {
        for (const char separator : {',', ';', '\t', ' '}) {
            std::vector<FileHash::Property> columns;
            for (const std::string& name : split(text, separator, max_columns, max_columns - 1))
                columns.push_back(FileHash::property(trimmed(name)));
            const auto has = [&](FileHash::Property property) {
                return std::find(columns.begin(), columns.end(), property) != columns.end();
            };
            if (!has(&FileHash::hash) || !has(&FileHash::path)) continue;
            if (separator == ' ' && has(nullptr)) continue;  // its values may hold spaces
            columns_ = std::move(columns);
            separator_ = separator;
            return true;
        }
        return false;
    }

    /// Format-List gives each property a line, and wraps long values with a hanging indent.
    Parsed parse_labelled(ListLines::Line first) {
        FileHash result;
        std::string* value = nullptr;
        std::size_t indent = 0;
        bool terminated = true;
        for (std::optional line = first; line; line = lines_.next()) {
            const Labelled part = labelled(line->text);
            if (part.property != nullptr && (result.*part.property).empty()) {
                value = &(result.*part.property = part.value);
                indent = line->text.size() - part.value.size();
            } else if (value != nullptr && line->text.find_first_not_of(' ') == indent &&
                       value->size() <= limits::path_length) {
                *value += line->text.substr(indent);
            } else {
                break;
            }
            terminated = line->terminated;
        }
        lines_.put_back();
        return finish(result, terminated);
    }

    Parsed finish(const FileHash& result, bool terminated) {
        for (const std::string_view value : {trimmed(result.hash), trimmed(result.path)}) {
            if (value.ends_with("...") || value.ends_with("\xe2\x80\xa6"))
                return Error{0,
                             "PowerShell has shortened it to fit; use Format-List or Export-Csv"};
        }
        return with_checksum({.path = std::string(trimmed(result.path)), .may_be_cut = !terminated},
                             trimmed(result.algorithm), trimmed(result.hash));
    }

    std::vector<FileHash::Property> columns_;  // null for an ignored column
    char separator_ = ' ';
};

/// The line before certutil's digest, in which "%" is the algorithm and "*" the file's name.
struct CertutilHeading {
    std::string_view form;
    /// Older versions have these words before the name.
    std::string_view file_words;
};

constexpr CertutilHeading certutil_headings[] = {
    {"% hash of *:", "file "},
    {"%-Hash von *:", "Datei "},
    {"%-Hash der Datei *:"},
    {"Hachage % de * :"},
    {"Hachage % de *\u00a0:"},
    {"Hachage % de *\xff:"},  // the same space in the console's code page
    {"Hachage % du fichier * :"},
    {"% hash de *:"},
    {"Hash % de *:"},
    {"Hash % del archivo *:"},
    {"Hash % do arquivo *:"},
    {"% hash di *:"},
    {"Hash % di *:"},
    {"%-hash van *:", "bestand "},
    {"Хэш % *:", "файла "},
    {"% ハッシュ (対象 *):"},
    {"% 的 * 哈希:"},
};

class Certutil final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        const std::string_view text = trimmed(line.text);
        // In every language, a failure has its code on this line.
        if (text.starts_with("CertUtil") && text.find("-hashfile") != std::string_view::npos) {
            if (text.find("0x") == std::string_view::npos) return heading();
            return Error{0, "certutil could not hash a file"};
        }
        for (const CertutilHeading& known : certutil_headings) {
            if (auto parsed = parse_after(known, text)) return parsed;
        }
        return std::nullopt;
    }

private:
    std::optional<Parsed> parse_after(const CertutilHeading& known, std::string_view text) {
        std::string_view end = known.form;
        const std::string_view start = take_until(end, "%");
        const std::string_view middle = take_until(end, "*");
        if (text.size() < known.form.size() || !text.starts_with(start) || !text.ends_with(end))
            return std::nullopt;
        text = text.substr(start.size(), text.size() - start.size() - end.size());
        const std::size_t at = text.find(middle);
        if (at == std::string_view::npos || at > text.find(' ')) return std::nullopt;
        const std::string tag(text.substr(0, at));
        Listed file{.path = std::string(text.substr(at + middle.size()))};

        const auto next = lines_.next();
        std::string hex(next ? trimmed(next->text) : "");
        const bool is_spaced = std::erase(hex, ' ') > 0;
        if (!Digest::from_hex(hex)) lines_.put_back();
        // The versions that put spaces between the bytes always have the words; later ones may.
        if (file.path.starts_with(known.file_words)) {
            if (is_spaced) file.path.erase(0, known.file_words.size());
            if (!is_spaced)
                file.doubtful_prefix = static_cast<std::uint8_t>(known.file_words.size());
        }
        return with_checksum(std::move(file), tag, std::string_view(hex));
    }
};

/// Any line may end in eight digits, so this is tried last, and only among short digests, unless
/// the list is known to be SFV. Then a name may look like any other dialect's line.
class Sfv final : public Dialect {
public:
    Sfv(ListState list, bool only_if_known) : Dialect(list), only_if_known_(only_if_known) {}

    std::optional<Parsed> parse(ListLines::Line line) override {
        const Algorithm& crc = sfv_algorithm();
        const std::size_t digits = 2 * crc.digest_size;
        const bool is_known = algorithms_.longest() == crc.digest_size ||
                              algorithms_.expected(crc.digest_size).algorithm == &crc;
        if (algorithms_.longest() > crc.digest_size || (only_if_known_ && !is_known))
            return std::nullopt;

        const std::string_view text = trimmed(line.text);
        const std::size_t start = text.find_last_of(blanks) + 1;
        const std::string_view name = trimmed(text.substr(0, start));
        std::string hex(text.substr(start));
        // Old programs left out leading zeros. Four digits or fewer are more likely a word or a
        // year.
        if (is_known && !only_if_known_ && line.terminated && hex.size() > 4 &&
            hex.size() < digits && hex[0] != '0')
            hex.insert(0, digits - hex.size(), '0');
        const auto digest = Digest::from_hex(hex);
        if (!digest || digest->size() != crc.digest_size || name.empty() || name.starts_with(';'))
            return std::nullopt;
        const bool is_gnu = name.size() >= digits && Digest::from_hex(name.substr(0, digits)) &&
                            (text.substr(digits, 2) == "  " || text.substr(digits, 2) == " *");
        const bool is_tagged = name.ends_with(") =") || name.ends_with(")=");
        if (is_gnu || is_tagged) return std::nullopt;
        return with_checksum({.path = std::string(name)}, crc.name, *digest);
    }

private:
    bool only_if_known_;
};

}  // namespace

std::unique_ptr<Dialect> powershell_dialect(ListState list) {
    return std::make_unique<PowerShell>(list);
}
std::unique_ptr<Dialect> certutil_dialect(ListState list) {
    return std::make_unique<Certutil>(list);
}
std::unique_ptr<Dialect> known_sfv_dialect(ListState list) {
    return std::make_unique<Sfv>(list, true);
}
std::unique_ptr<Dialect> sfv_dialect(ListState list) { return std::make_unique<Sfv>(list, false); }

}  // namespace fhash
