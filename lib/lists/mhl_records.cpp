#include "lists/mhl_records.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace fhash {
namespace {

enum class Outcome : char { usable = 'u', failed = 'f', lacking = 'l' };

/// As it is sorted: by path, and then by age.
struct AgedRecord {
    Listed file;
    std::size_t age = 0;
    Outcome outcome = Outcome::usable;

    static constexpr std::size_t age_digits = 10;

    std::string packed() const {
        Listed content = file;
        content.path.clear();
        return fmt::format("{}{}{:0{}}{}", file.path, '\0', age, age_digits,
                           static_cast<char>(outcome)) +
               pack_listed(content);
    }

    static AgedRecord unpacked(std::string_view text) {
        const std::string_view path = take_until(text, {"\0", 1});
        AgedRecord record{unpack_listed(text.substr(age_digits + 1)),
                          parse_number<std::size_t>(text.substr(0, age_digits)).value_or(0),
                          static_cast<Outcome>(text[age_digits])};
        record.file.path = path;
        return record;
    }
};

/// All that is said of one path.
struct FileStory {
    /// By each algorithm, the first digest that did not fail.
    Listed expected;
    AgedRecord latest;

    /// False if it contradicts another record of the same manifest.
    bool add(AgedRecord record) {
        bool agrees = true;
        if (record.outcome != Outcome::failed) {
            if (!expected.size) expected.size = record.file.size;
            for (const Checksum& checksum : record.file.checksums) {
                const Checksum* const known = expected.checksum_by(*checksum.algorithm);
                if (known == nullptr) expected.checksums.push_back(checksum);
                agrees &= known == nullptr || *known == checksum || record.age != latest.age;
            }
        }
        latest = std::move(record);
        return agrees;
    }
};

std::string_view why_unusable(Outcome outcome) {
    switch (outcome) {
        case Outcome::failed: return "it has only a digest that failed";
        case Outcome::lacking: return "its digest is XXH32, which fhash lacks";
        default: return "it has no digest";
    }
}

}  // namespace

void MhlRecords::add(const MhlRecord& record) {
    if (!record.previous_path.empty()) renames_[{record.previous_path, age()}] = record.file.path;
    if (record.is_folder) return;
    AgedRecord aged{record.file, age()};
    if (!record.file.lacking.empty()) aged.outcome = Outcome::lacking;
    if (record.failed) aged.outcome = Outcome::failed;
    records_.add(aged.packed());
}

std::string MhlRecords::current_name(std::string path, std::size_t age) const {
    while (!renames_.empty()) {
        const auto next = renames_.upper_bound({path, age});
        if (next == renames_.end() || next->first.first != path) break;
        age = next->first.second;
        path = next->second;
    }
    return path;
}

void MhlRecords::finish(MhlHistory& history, MhlView view, const Notify& notify) {
    Sorter<std::string> sorter(24 * mib);
    Spool<std::string>::Reader reader(records_);
    while (const std::string* const text = reader.next()) {
        if (renames_.empty()) {
            sorter.add(*text);
            continue;
        }
        AgedRecord record = AgedRecord::unpacked(*text);
        record.file.path = current_name(std::move(record.file.path), record.age);
        sorter.add(record.packed());
    }
    records_.clear();

    const GlobList ignored(history.files.ignored);
    const auto files = std::make_shared<ListSpool>();
    std::map<Outcome, std::pair<std::string, std::uint64_t>> unusable;  // the first, and how many
    const auto about = [&](const AgedRecord& record, std::string_view text) {
        return at_line(manifests_[record.age - 1], record.file.line,
                       record.file.path + std::string(text));
    };
    const auto conclude = [&](const FileStory& story) {
        const AgedRecord& latest = story.latest;
        if (ignored.matches_any_level(latest.file.path, false)) return;
        const bool is_bad = view == MhlView::last_seen && latest.outcome == Outcome::failed;
        const Listed& file = is_bad ? latest.file : story.expected;
        for (const Checksum& checksum : file.checksums) history.algorithms.add(*checksum.algorithm);
        if (!file.checksums.empty()) return files->add(file);
        auto& [first, count] = unusable[latest.outcome];
        if (count++ == 0) first = about(latest, " cannot be checked: ");
    };
    std::optional<FileStory> story;
    sorter.drain([&](const std::string& text) {
        AgedRecord record = AgedRecord::unpacked(text);
        if (story && story->expected.path != record.file.path) {
            conclude(*story);
            story.reset();
        }
        if (!story) story = FileStory{{.path = record.file.path, .line = record.file.line}};
        if (!story->add(std::move(record)))
            throw Failure(about(story->latest, " is listed twice, with other content"));
    });
    if (story) conclude(*story);

    for (const auto& [outcome, found] : unusable) {
        std::string text = found.first + std::string(why_unusable(outcome));
        if (found.second > 1)
            text += "; the same goes for " + counted(found.second - 1, "more file");
        notify(Severity::error, text);
    }
    history.files.is_damaged = !unusable.empty();
    history.files.open = [files] {
        return [files, cursor = std::make_shared<ListSpool::Reader>(*files)] {
            return cursor->next();
        };
    };
}

}  // namespace fhash
