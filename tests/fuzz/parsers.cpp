// libFuzzer targets for everything that we parse. FHASH_FUZZ_TARGET names the one to run.
// A parser may refuse its input with a Failure; anything else that goes wrong is a finding.
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "app/coreutils/checksum_line.hpp"
#include "base/path.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "baseline/history_file.hpp"
#include "baseline/provenance.hpp"
#include "baseline/scrub_state.hpp"
#include "container/member_index.hpp"
#include "container/zip_directory.hpp"
#include "debian/logrotate.hpp"
#include "entry/glob.hpp"
#include "entry/rules.hpp"
#include "entry/share.hpp"
#include "hash/parts.hpp"
#include "lists/bagit.hpp"
#include "lists/etag.hpp"
#include "lists/list_reader.hpp"
#include "lists/mhl_history.hpp"
#include "lists/store_formats.hpp"
#include "manifest/entry_json.hpp"
#include "manifest/manifest_reader.hpp"
#include "sign/signature.hpp"

namespace fhash::test {
namespace {

void require(bool holds) {
    if (!holds) std::abort();
}

void ignore(Severity /*severity*/, const std::string& /*text*/) {}

Input input_of(std::string_view text) { return Input::from_memory("input", text); }

std::string json_of(const Entry& entry) {
    JsonObject json;
    write_entry(entry, json, true);
    return json.str();
}

void manifest(std::string_view text) {
    Input input = input_of(text);
    ManifestReader reader(input);
    while (const auto entry = reader.next()) {
        require(is_plain_relative(entry->path));
        const std::string written = json_of(*entry);
        const AlgorithmList& algorithms = reader.header().algorithms;
        Input again = input_of(written);
        JsonStream stream(again);
        try {
            require(json_of(read_entry(stream, algorithms)) == written);
        } catch (const Failure&) {
            require(false);
        }
    }
}

/// What the quick parser takes, the general one must take, and for the same.
void entry(std::string_view text) {
    Entry quick;
    if (!read_plain_entry(text, sha256(), quick)) return;
    Input input = input_of(text);
    JsonStream stream(input);
    try {
        require(json_of(read_entry(stream, sha256())) == json_of(quick));
    } catch (const Failure&) {
        require(false);
    }
}

/// The list's name has a say in how it is read.
void list(std::string_view text) {
    for (const char* name : {"list", "x.sfv", "x.sha256", "B2SUMS"}) {
        try {
            Input input = Input::from_memory(name, text);
            ListReader reader(input, nullptr, ignore);
            while (const auto listed = reader.next()) {
                require(!listed->path.empty() && listed->path.find('\0') == std::string::npos);
                require(!listed->checksums.empty() &&
                        listed->doubtful_prefix <= listed->path.size());
                require(listed->entry().checksums.algorithms().size() == listed->checksums.size());
                for (const Checksum& sum : listed->checksums)
                    require(sum.digest.size() == sum.algorithm->digest_size);
            }
        } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): another name may do
        }
    }
}

/// Each file comes once, in order, with digests that are written as they were read.
void mhl(std::string_view text) {
    Input input = input_of(text);
    if (looks_like_mhl_chain(input)) {
        for (const MhlLink& link : read_mhl_chain(input)) {
            require(is_plain_relative(link.path));
            require(parse_c4(mhl_digest_text({&c4_algorithm(), link.c4})) == link.c4);
        }
        return;
    }
    const Catalog::Reader next = read_mhl(input, MhlView::last_seen, ignore).files.open();
    std::string last;
    while (const auto file = next()) {
        require(file->path > std::exchange(last, file->path) && !file->checksums.empty());
        for (const Checksum& sum : file->checksums)
            require(sum.digest.size() == sum.algorithm->digest_size);
    }
}

void hub_tree(std::string_view text) {
    Input input = input_of(text);
    read_hub_tree(input, [](const std::string&, const Checksum& sum) {
        require(sum.digest.size() == sum.algorithm->digest_size);
    });
}

/// No blob's path leads out of the store.
void image(std::string_view text) {
    Input input = input_of(text);
    for (const ImagePart& part : read_image_parts(input))
        require(is_plain_relative(part.algorithm + '/' + part.hex));
}

void git_index(std::string_view text) {
    Input input = input_of(text);
    read_git_index(input, 20,
                   [](const GitIndexEntry& file) { require(is_plain_relative(file.path)); });
}

/// No key leads out of the root, each ETag reads back as it is written, and the part sizes that
/// would be tried give its count.
void listing(std::string_view text) {
    Input input = input_of(text);
    if (!JsonList::is_in(input)) return;
    ListReader reader(input, &algorithm_named("s3etag:5M"), ignore, text.ends_with(' ') ? "a" : "");
    while (const auto object = reader.next()) {
        const Checksum& etag = object->checksums.at(0);
        if (!etag.algorithm->has_any_part_size || !object->size) continue;
        require(!object->path.starts_with('/') && !is_within(normal_path(object->path), ".."));
        const std::uint64_t count = part_count_of(etag.digest);
        if (count < 2 || count > most_s3_parts) continue;
        require(parse_digest(digest_text(etag)) == etag.digest);
        const auto sizes = likely_part_sizes(*object->size, count);
        require(sizes.size() <= most_part_sizes);
        for (const std::uint64_t size : sizes) require(count_parts(*object->size, size) == count);
    }
}

/// What the drop-in has read, it writes so that it reads the same again.
void drop_in(std::string_view text) {
    for (const Algorithm* algorithm : {&sha256(), &algorithm_named("blake2b")}) {
        coreutils::ChecksumLineParser parser(*algorithm);
        for (std::string_view rest = text; !rest.empty();) {
            const auto file = parser.parse(take_until(rest, "\n"));
            if (!file) continue;
            require(file->digest.size() == file->algorithm->digest_size);
            require(file->name.find('\0') == std::string::npos);
            if (file->name.empty()) continue;
            std::string line =
                coreutils::checksum_line({*file->algorithm}, file->name, file->digest);
            line.pop_back();
            const auto again = coreutils::ChecksumLineParser(*algorithm).parse(line);
            require(again && again->name == file->name && again->digest == file->digest);
        }
    }
}

void bag(std::string_view text) {
    Input input = input_of(text);
    for (const BagDeclaration& declaration :
         {BagDeclaration(), BagDeclaration{true, "ISO-8859-1"}}) {
        BagFiles files;
        read_bag_manifest(input, {"manifest-sha256.txt", true, &sha256()}, declaration, ignore,
                          files);
        for (const auto& [path, checksums] : files)
            require(is_plain_relative(path) && is_within(path, "data"));
        require(check_bag_fetch(input, declaration, {}, ignore) == 0);
        for (const BagField& field : read_bag_info(input, declaration, ignore)) {
            if (const auto oxum = PayloadOxum::parse(field.value))
                require(PayloadOxum::parse(oxum->text()) == oxum);
        }
    }
    BagDeclaration::read(input);
}

void public_key(std::string_view text) {
    const std::string written = PublicKey::parse(text, "key").file_text();
    require(PublicKey::parse(written, "key").file_text() == written);
}

void secret_key(std::string_view text) {
    const auto key =
        SecretKey::parse(text, "key", []() -> std::string { throw Failure("no password"); });
    require(key.public_key().accepts(key.sign("message"), "message"));
}

void signature(std::string_view text) {
    require(Signature::parse(text, "signature").of_file.size() == 64);
}

void state(std::string_view text) {
    Input input = input_of(text);
    for (const auto& [key, seen] : ScrubState::read(input).damage)
        require(!key.empty() && key[0] != '/');
}

void history(std::string_view text) {
    const HistoryRecord record = read_record(text);
    require(record.before || record.after);
    for (const auto& side : {record.before, record.after})
        require(!side || side->path == "." || is_plain_relative(side->path));
}

Provenance provenance_of(std::string_view line) {
    Input input = input_of(line);
    JsonStream stream(input);
    const nlohmann::json json = JsonFields::parse(stream.value(), stream);
    return Provenance::read(JsonFields(json, stream));
}

/// The first line of a history file says the same when it is written anew.
void provenance(std::string_view text) {
    const Provenance read = provenance_of(text);
    JsonObject line;
    line.number("generation", 1).text("time", "2026-01-02T03:04:05Z");
    try {
        require(provenance_of(line.object("provenance", read.json()).str()).lines() ==
                read.lines());
    } catch (const Failure&) {
        require(false);
    }
}

/// Two versions of a package, one on each line, are in the same order from either side.
void versions(std::string_view text) {
    const std::string_view first = take_until(text, "\n");
    const int order = compare_versions(first, text);
    const int reverse = compare_versions(text, first);
    require((order < 0) == (reverse > 0) && (order > 0) == (reverse < 0));
    require(compare_versions(first, first) == 0);
}

/// The first line is the pattern and the rest is a path.
void glob(std::string_view text) {
    const std::string pattern(text.substr(0, text.find('\n')));
    const std::string_view path = text.substr(std::min(pattern.size() + 1, text.size()));
    const GlobList globs({pattern});
    require(!globs.matches(path, false) || globs.matches(path, true));
}

/// What is stored of a rule means the same again.
void rule(std::string_view text) {
    const Rules rules({std::string(text)}, "rules");
    require(Rules(rules.lines(), "stored") == rules);
    require(!rules.prunes(text, true) || rules.of(text, true).watch == Watch::skip);
}

/// Every member lies inside the file, and every name inside its root.
void zip(std::string_view bytes) {
    const auto read = [&](std::uint64_t offset, std::size_t size) {
        return std::string(bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size));
    };
    ZipDirectory directory("zip", read, bytes.size());
    MemberIndex members("zip");
    while (auto record = directory.next()) {
        require(directory.data_offset(*record) + record->stored_size <= bytes.size());
        record->entry.path = members.path_of(record->entry.path);
        members.add(record->entry);
    }
    members.seal();
    for (std::size_t i = 0; i < members.size(); ++i) {
        require(is_plain_relative(members[i].path));
        require(i == 0 || compare_order(members[i - 1], members[i]) < 0);
    }
}

void logrotate(std::string_view text) {
    LogRetention retention;
    retention.add(text);
    require(!retention.of("var/log/a").copies || text.find("rotate") != std::string_view::npos);
}

void words(std::string_view text) {
    if (const auto share = ParityShare::parse(text))
        require(*ParityShare::parse(share->text()) == *share);
    require(text.starts_with(unrotated_name(text)));
    if (const auto size = parse_size(text))
        require(*size <= INT64_MAX && !format_size(*size).empty());
    if (const auto duration = parse_duration(text))
        require(duration->count() >= 0 && !format_duration(*duration).empty());
    if (const auto time = Timestamp::parse(text))
        require(Timestamp::parse(time->to_nanoseconds()) == time);
    if (const auto shard = Shard::parse(text)) require(*Shard::parse(shard->text()) == *shard);
    const std::string shown = printable(text);
    require(is_utf8(shown) && shown.find_first_of("\n\r\x1b") == std::string::npos);
}

auto* chosen_target() {
    const std::map<std::string, void (*)(std::string_view)> targets{{"manifest", manifest},
                                                                    {"entry", entry},
                                                                    {"list", list},
                                                                    {"listing", listing},
                                                                    {"mhl", mhl},
                                                                    {"zip", zip},
                                                                    {"hub_tree", hub_tree},
                                                                    {"image", image},
                                                                    {"git_index", git_index},
                                                                    {"drop_in", drop_in},
                                                                    {"bag", bag},
                                                                    {"public_key", public_key},
                                                                    {"secret_key", secret_key},
                                                                    {"signature", signature},
                                                                    {"state", state},
                                                                    {"history", history},
                                                                    {"provenance", provenance},
                                                                    {"versions", versions},
                                                                    {"glob", glob},
                                                                    {"rule", rule},
                                                                    {"logrotate", logrotate},
                                                                    {"words", words}};
    const char* name = std::getenv("FHASH_FUZZ_TARGET");
    return targets.at(name != nullptr ? name : "");
}

}  // namespace
}  // namespace fhash::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static auto* const target = fhash::test::chosen_target();
    try {
        target(fhash::text_of({data, size}));
    } catch (const fhash::Failure&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
    }
    return 0;
}
