#include "lists/list_reader.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace fhash {
namespace {

/// In the order in which they are offered a line.
constexpr std::array dialect_table{
    known_sfv_dialect,   // name CRC
    comment_dialect,     // "#" and ";"
    debian_dialect,      // Checksums-Sha256:, then DIGEST SIZE name
    md5deep_dialect,     // SIZE  DIGEST  name
    untagged_dialect,    // DIGEST  name; DIGEST ?TAG*name; DIGEST
    hashdeep_dialect,    // SIZE,DIGEST,name
    tagged_dialect,      // TAG (name) = DIGEST; SIZE (name) = N
    prefixed_dialect,    // tag:DIGEST name
    gentoo_dialect,      // DIST name SIZE TAG DIGEST
    certutil_dialect,    // TAG hash of name:, then DIGEST
    powershell_dialect,  // Get-FileHash as a table, a list or CSV
    heading_dialect,     // "B2SUMS:", TIMESTAMP, signify's signature
    gpg_dialect,         // name: DIGEST IN GROUPS
    sfv_dialect,         // name CRC, where nothing says that it is SFV
};

constexpr std::size_t most_paths_remembered = 16384;

}  // namespace

ListReader::ListReader(Input& input, const Algorithm* algorithm, Notify notify,
                       std::string_view strip)
    : name_(input.name()),
      lines_(input, std::move(notify)),
      algorithms_(name_, algorithm),
      prefix_(strip) {
    if (JsonList::is_in(input)) json_.emplace(input, algorithms_, &lines_);
    for (const auto make : dialect_table) dialects_.push_back(make({lines_, algorithms_}));
}

ListReader::ListReader(Input& input, const Catalog& catalog, Notify notify, std::string_view strip)
    : ListReader(input, nullptr, std::move(notify), strip) {
    catalog_ = catalog.open();
    catalog_is_damaged_ = catalog.is_damaged;
}

std::optional<Listed> ListReader::next() {
    if (records_ == 0) ahead_ = next_record();
    while (ahead_) {
        Listed file = std::move(*ahead_);
        while ((ahead_ = next_record()) && file.absorb(*ahead_)) {
        }
        file.is_alone = ++records_ == 1 && !ahead_;
        if (!file.named_by_list && !prefix_.remove_from(file.path)) continue;
        if (const auto error = complete(file)) {
            lines_.complain(file.line, error->message);
        } else if (!file.checksums.empty()) {
            has_given_ = true;
            return file;
        }
    }
    prefix_.report(name_, lines_);
    if (!has_given_) throw Failure(name_ + ": holds no checksums");
    return std::nullopt;
}

std::optional<Listed> ListReader::next_record() {
    if (catalog_) return catalog_();
    if (json_) return json_->next();
    while (const auto line = lines_.next()) {
        const std::uint64_t number = lines_.number();
        Dialect::Parsed parsed = parse(*line);
        if (!parsed) {
            lines_.complain(number, parsed.error().message);
        } else if (std::optional<Listed>& file = *parsed) {
            file->line = number;
            return std::move(file);
        }
    }
    for (const auto& dialect : dialects_) {
        if (auto file = dialect->next_held()) return file;
    }
    return std::nullopt;
}

Dialect::Parsed ListReader::parse(ListLines::Line line) {
    std::string marked;  // outlasts a look at the next line
    if (is_marked(line.text)) {
        line.text = marked = line.text;
        for (const auto& dialect : dialects_) {
            if (auto parsed = dialect->parse_marked(line)) return std::move(*parsed);
        }
    }
    for (const auto& dialect : dialects_) {
        if (auto parsed = dialect->parse(line)) return std::move(*parsed);
    }
    return Error{0, line.terminated ? "is not a checksum line"
                                    : "is not a checksum line, or the list is cut short"};
}

/// A size alone is no error if an earlier line has had a digest of its file.
std::optional<Error> ListReader::complete(Listed& file) {
    if (file.named_by_list) {
        if (auto error = name_after_list(file)) return error;
    }
    if (file.path.empty() || file.path.size() > limits::path_length)
        return Error{0, "the file's name is missing or too long"};
    if (!file.problem.empty()) return Error{0, file.path + ": " + std::string(file.problem)};
    if (file.is_unusable())
        return Error{0, "the digest is " + std::string(file.lacking) + ", which fhash lacks"};
    const auto hash = [&] { return std::hash<std::string>()(file.path); };
    if (!file.checksums.empty()) {
        if (first_paths_.size() < most_paths_remembered) first_paths_.push_back(hash());
    } else if (std::find(first_paths_.begin(), first_paths_.end(), hash()) == first_paths_.end()) {
        return Error{0, "gives a size, but no line gives a digest"};
    } else {
        lines_.remark(file.line, "the size is not checked, as it is not next to its digest");
    }
    if (!file.lacking.empty() && unused_algorithms_.insert(file.lacking).second)
        lines_.note("its " + std::string(file.lacking) + " digests are not used: fhash lacks that");
    return std::nullopt;
}

std::optional<Error> ListReader::name_after_list(Listed& file) const {
    file.path = sidecar_subject(name_);
    if (!file.is_alone || file.path.empty())
        return Error{0, "a digest without a name must stand alone in a file such as NAME.sha256"};
    if (file.checksums.empty() || !file.is_guessed()) return std::nullopt;
    const std::size_t size = file.checksums[0].digest.size();
    const Algorithm* const named = algorithm_of_word(algorithm_word_of(name_), size).algorithm;
    if (named == nullptr || named->digest_size == size) return std::nullopt;
    return Error{0, std::to_string(2 * size) + " digits is not the length of a digest of " +
                        std::string(named->name)};
}

}  // namespace fhash
