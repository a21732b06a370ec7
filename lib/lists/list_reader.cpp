#include "lists/list_reader.hpp"

#include "base/limits.hpp"
#include "base/path.hpp"

namespace fhash {
namespace {

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
    return text.substr(0, text.size() - (text.ends_with(suffix) ? suffix.size() : 0));
}

bool adds_to(const Listed& more, const Listed& file) {
    return more.path == file.path && more.size == file.size && !more.may_be_cut &&
           more.checksums.size() == 1 && file.checksum_by(*more.checksums[0].algorithm) == nullptr;
}

}  // namespace

ListReader::ListReader(Input& input, const Algorithm* algorithm, Notify notify)
    : name_(input.name()),
      lines_(input, std::move(notify)),
      algorithms_(name_, algorithm),
      dialects_{untagged_dialect(lines_, algorithms_), hashdeep_dialect(lines_, algorithms_),
                tagged_dialect(lines_, algorithms_), certutil_dialect(lines_, algorithms_),
                powershell_dialect(lines_, algorithms_)} {}

std::optional<Listed> ListReader::next() {
    if (!std::exchange(started_, true)) {
        ahead_ = next_record();
        if (!ahead_) throw Failure(name_ + ": holds no checksums");
    }
    std::optional<Listed> file = std::exchange(ahead_, std::nullopt);
    while (file && (ahead_ = next_record()) && adds_to(*ahead_, *file))
        file->checksums.push_back(ahead_->checksums[0]);
    return file;
}

std::optional<Listed> ListReader::next_record() {
    while (const auto line = lines_.next()) {
        const std::uint64_t number = lines_.number();
        Dialect::Parsed parsed = parse(*line);
        if (!parsed) {
            lines_.complain(number, parsed.error().message);
        } else if (std::optional<Listed>& file = *parsed; !file) {
            continue;
        } else if (file->path.empty() || file->path.size() > limits::path_length) {
            lines_.complain(number, "the file's name is missing or too long");
        } else {
            file->line = number;
            return std::move(file);
        }
    }
    return std::nullopt;
}

Dialect::Parsed ListReader::parse(ListLines::Line line) {
    if (lines_seen_++ == 0) {
        if (auto parsed = parse_lone_digest(line)) return std::move(*parsed);
    }
    for (const auto& dialect : dialects_) {
        if (auto parsed = dialect->parse(line)) return std::move(*parsed);
    }
    return Error{0, line.terminated ? "is not a checksum line"
                                    : "is not a checksum line, or the list is cut short"};
}

// x.iso.sha256, x.iso.sha256sum or x.iso.sha256.txt is about x.iso.
std::optional<Dialect::Parsed> ListReader::parse_lone_digest(ListLines::Line line) {
    const auto digest = Digest::from_hex(trimmed(line.text));
    if (!digest) return std::nullopt;
    const std::string_view name = without_suffix(without_suffix(base_name(name_), ".txt"), "sum");
    const std::size_t dot = name.rfind('.');
    const std::string_view tag = name.substr(dot + 1);
    const bool alone = !lines_.next();
    lines_.put_back();
    if (!alone || dot == std::string_view::npos || find_algorithm(tag) == nullptr)
        return Error{0, "a digest without a name must stand alone in a file such as NAME.sha256"};

    Listed file{.path = std::string(name.substr(0, dot)), .named_by_list = true};
    if (auto error = algorithms_.add(tag, *digest, file)) return std::move(*error);
    return Dialect::Parsed(std::move(file));
}

}  // namespace fhash
