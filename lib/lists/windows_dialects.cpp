// What PowerShell's Get-FileHash and certutil -hashfile print.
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

/// Up to `count` words, the last of which takes the rest of the line.
Fields table_fields(std::string_view text, std::size_t count) {
    Fields fields;
    while (!text.empty())
        fields.emplace_back(fields.size() + 1 < count ? take_word(text) : std::exchange(text, {}));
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

        Fields fields = split(text, separator_, columns_.size());
        if (fields.size() != columns_.size()) return std::nullopt;
        FileHash result;
        for (std::size_t i = 0; i < fields.size(); ++i) {
            if (columns_[i] != nullptr) result.*columns_[i] = std::move(fields[i]);
        }
        return finish(result, line.terminated || text.ends_with('"'));
    }

private:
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

    static Fields split(std::string_view text, char separator, std::size_t count) {
        return separator == ' ' ? table_fields(text, count) : csv_fields(text, separator);
    }

    bool take_columns(std::string_view text) {
        for (const char separator : {',', ';', '\t', ' '}) {
            std::vector<FileHash::Property> columns;
            for (const std::string& name : split(text, separator, max_columns))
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

class Certutil final : public Dialect {
public:
    using Dialect::Dialect;

    std::optional<Parsed> parse(ListLines::Line line) override {
        constexpr std::string_view lead = "hash of ";
        constexpr std::string_view old_lead = "file ";
        std::string_view text = trimmed(line.text);
        if (text == "CertUtil: -hashfile command completed successfully.") return heading();
        const std::string tag(take_word(text));
        if (!text.starts_with(lead) || !text.ends_with(':')) return std::nullopt;
        std::string path(text.substr(lead.size(), text.size() - lead.size() - 1));

        const auto next = lines_.next();
        std::string hex(next ? trimmed(next->text) : "");
        // The versions that put spaces between the bytes also say "hash of file NAME".
        if (std::erase(hex, ' ') > 0 && path.starts_with(old_lead)) path.erase(0, old_lead.size());
        if (!Digest::from_hex(hex)) lines_.put_back();
        return with_checksum({.path = std::move(path)}, tag, std::string_view(hex));
    }
};

}  // namespace

std::unique_ptr<Dialect> powershell_dialect(ListLines& lines, ListAlgorithms& algorithms) {
    return std::make_unique<PowerShell>(lines, algorithms);
}

std::unique_ptr<Dialect> certutil_dialect(ListLines& lines, ListAlgorithms& algorithms) {
    return std::make_unique<Certutil>(lines, algorithms);
}

}  // namespace fhash
