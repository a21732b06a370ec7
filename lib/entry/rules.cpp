#include "entry/rules.hpp"

#include <algorithm>
#include <array>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace fhash {
namespace {

// In the order of Watch.
constexpr std::array<std::string_view, 5> watch_words{"all", "content", "perms", "growing", "skip"};
constexpr std::array<std::pair<std::string_view, bool PathRule::*>, 5> modifier_words{
    {{"volatile", &PathRule::is_volatile},
     {"+flags", &PathRule::flags},
     {"+nlink", &PathRule::nlink},
     {"+mtime", &PathRule::mtime},
     {"+manual", &PathRule::manual}}};

struct RuleLine {
    std::string pattern;
    std::string words;
    PathRule rule;
    int watches = 0;

    bool take_word(std::string_view word) {
        const auto* const watch = std::find(watch_words.begin(), watch_words.end(), word);
        const auto* const modifier =
            std::find_if(modifier_words.begin(), modifier_words.end(),
                         [&](const auto& known) { return known.first == word; });
        if (watch != watch_words.end()) {
            rule.watch = static_cast<Watch>(watch - watch_words.begin());
            ++watches;
        } else if (modifier != modifier_words.end()) {
            rule.*modifier->second = true;
        } else {
            return false;
        }
        words.insert(0, ' ' + std::string(word));
        return true;
    }
};

/// Cuts at each run of blanks that no backslash protects. The pieces are views of `line`.
std::vector<std::string_view> split_at_blanks(std::string_view line) {
    std::vector<std::string_view> pieces;
    for (line = without_leading_blanks(line); !line.empty();) {
        std::size_t end = 0;
        while (end < line.size() && blanks.find(line[end]) == std::string_view::npos)
            end += line[end] == '\\' ? 2 : 1;
        pieces.push_back(line.substr(0, end));
        line = without_leading_blanks(line.substr(pieces.back().size()));
    }
    return pieces;
}

Result<RuleLine> parse_rule(std::string_view text) {
    if (text.size() > limits::glob_length) return Error{0, "it is too long for a rule"};
    if (text.find('\0') != std::string_view::npos) return Error{0, "it has a NUL byte"};
    std::vector<std::string_view> pieces = split_at_blanks(text);
    RuleLine line;
    while (pieces.size() > 1 && line.take_word(pieces.back())) pieces.pop_back();
    const std::string_view last = pieces.back();
    line.pattern.assign(pieces.front().data(), last.data() + last.size());

    // A misspelt word must not pass for the end of a name that has spaces.
    const bool ends_in_a_word =
        pieces.size() > 1 && (line.watches == 0 || last.starts_with('+') ||
                              last.data()[-1] != ' ' || last.data()[-2] == ' ');
    if (ends_in_a_word)
        return Error{0, "'" + std::string(last) +
                            "' is not all, content, perms, growing, skip, volatile, +flags, "
                            "+nlink, +mtime or +manual"};
    if (line.words.empty())
        return Error{0, "a pattern needs a word after it, such as all, perms or skip"};
    if (line.watches > 1)
        return Error{0,
                     "only one of all, content, perms, growing and skip may be given; a backslash "
                     "keeps a space in a name"};
    if (line.rule.watch == Watch::skip && line.rule != PathRule{Watch::skip})
        return Error{0, "skip goes with no other word"};
    if (line.pattern.starts_with('!'))
        return Error{0, "a rule cannot be negated; a later line overrides an earlier one"};
    const GlobList glob({line.pattern});
    const auto is_dots = [](const std::string& part) { return part == "." || part == ".."; };
    if (glob.globs().empty() ||
        std::any_of(glob.globs()[0].parts.begin(), glob.globs()[0].parts.end(), is_dots))
        return Error{0, "'" + line.pattern + "' can match nothing; /** is everything"};
    return line;
}

}  // namespace

struct Rules::Table {
    std::vector<std::string> lines;
    std::vector<PathRule> rules;
    GlobList globs;
};

Rules::Rules(const std::vector<std::string>& lines, const std::string& source) {
    auto table = std::make_shared<Table>();
    std::vector<std::string> patterns;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        if (trimmed(lines[i]).empty() || trimmed(lines[i]).starts_with('#')) continue;
        const std::string place = source + ", line " + std::to_string(i + 1);
        if (patterns.size() == limits::rules)
            throw Failure(place + ": there may be only " + counted(limits::rules, "rule"));
        RuleLine line = parse_rule(lines[i]).or_fail(place);
        table->lines.push_back(line.pattern + line.words);
        table->rules.push_back(line.rule);
        patterns.push_back(std::move(line.pattern));
    }
    table->globs = GlobList(patterns);
    if (!patterns.empty()) table_ = std::move(table);
}

Rules Rules::followed_by(const std::vector<std::string>& more) const {
    std::vector<std::string> all = lines();
    all.insert(all.end(), more.begin(), more.end());
    return {all, "the rules"};
}

const std::vector<std::string>& Rules::lines() const {
    static const std::vector<std::string> none;
    return table_ ? table_->lines : none;
}

const std::vector<GlobList::Glob>& Rules::globs() const { return table_->globs.globs(); }

PathRule Rules::of(std::string_view path, bool is_folder) const {
    const auto number = table_ ? table_->globs.last_covering(path, is_folder) : std::nullopt;
    return number ? table_->rules[*number] : PathRule();
}

bool Rules::prunes(std::string_view path, bool is_folder) const {
    const auto number =
        table_ && path != "." ? table_->globs.last_covering(path, is_folder) : std::nullopt;
    if (!number || table_->rules[*number].watch != Watch::skip) return false;
    for (std::size_t later = *number + 1; is_folder && later < table_->rules.size(); ++later) {
        if (table_->rules[later].watch != Watch::skip && table_->globs.leads_into(later, path))
            return false;
    }
    return true;
}

PathRule Rules::of(std::string_view path, FileType type) const {
    if (!table_ || type != FileType::symlink) return of(path, type == FileType::dir);
    const auto own = table_->globs.last_covering(path, false);
    const auto as_folder = table_->globs.last_covering(path, true);
    PathRule rule = own ? table_->rules[*own] : PathRule();
    for (std::size_t later = own ? *own + 1 : 0; later < table_->rules.size(); ++later) {
        const PathRule& inner = table_->rules[later];
        if (inner.watch == Watch::skip || inner.is_volatile ||
            (later != as_folder && !table_->globs.leads_into(later, path)))
            continue;
        if (rule.watch != Watch::content) rule.watch = Watch::all;
        rule.is_volatile = false;
        rule.manual |= inner.manual;
    }
    return rule;
}

bool Rules::prunes(std::string_view path, FileType type) const {
    return prunes(path, type == FileType::dir) && of(path, type).watch == Watch::skip;
}

bool Rules::leads_to_manual(std::string_view folder) const {
    for (std::size_t i = 0; table_ && i < table_->rules.size(); ++i) {
        if (table_->rules[i].manual && (folder == "." || table_->globs.leads_into(i, folder)))
            return true;
    }
    return false;
}

bool has_compressed_name(std::string_view path) {
    return path.ends_with(".gz") || path.ends_with(".xz") || path.ends_with(".bz2") ||
           path.ends_with(".zst");
}

std::string_view unrotated_name(std::string_view name) {
    const std::string_view rest =
        has_compressed_name(name) ? name.substr(0, name.rfind('.')) : name;
    // A number after a dot, or a date after a hyphen or underscore.
    const std::size_t end = rest.find_last_not_of("0123456789-_");
    if (end == std::string_view::npos) return name;
    const std::string_view stamp = rest.substr(end + 1);
    if (rest[end] == '.' && end > 0 && !stamp.empty()) return rest.substr(0, end);
    constexpr std::size_t shortest_date = std::string_view("-202601").size();
    // The first that is followed by a year or more, as a name may end in a number of its own.
    for (std::size_t at = 0; at + shortest_date <= stamp.size(); ++at) {
        const std::string_view date = stamp.substr(at + 1);
        if (stamp.find_first_of("-_", at) == at &&
            (date.starts_with("20") || date.size() >= std::string_view("20260101").size()))
            return rest.substr(0, end + 1 + at);
    }
    return name;
}

std::string_view family_name(std::string_view name) {
    name = unrotated_name(name);
    for (const std::string_view suffix : {".gz", ".old"}) {
        if (name.ends_with(suffix) && name != suffix) name.remove_suffix(suffix.size());
    }
    return name;
}

}  // namespace fhash
