#include "lists/json_list.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "hash/parts.hpp"
#include "lists/etag.hpp"
#include "text/json_fields.hpp"

namespace fhash {
namespace {

constexpr std::size_t md5_size = 16;

/// The other tools print an object only for a single file, which has a path.
bool begins_like_s3_response(Input& input) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    const std::size_t first = start.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && start[first] == '{' &&
           start.find("\"Path\":") == std::string_view::npos;
}

/// A key may be any text, but a file's name must stay inside the root.
Listed object_named(std::string name) {
    name.erase(0, name.find_first_not_of('/'));
    const bool leads_up = ('/' + name + '/').find("/../") != std::string::npos;
    const bool has_nul = name.find('\0') != std::string::npos;
    return {.path = name == "-" ? "./-" : std::move(name),
            .problem = leads_up || has_nul ? "cannot be the name of a file inside the folder" : ""};
}

}  // namespace

bool JsonList::is_in(Input& input) {
    TextBlocks blocks(input);
    const std::string_view start = blocks.next();
    const std::size_t key = start.find_first_not_of("[{ \t\r\n");
    if (key == std::string_view::npos) return false;
    return start[key] == '"' ? start.find('{') < key : start[key] == ']' && start.find('[') < key;
}

JsonList::JsonList(Input& input, ListAlgorithms& algorithms, const ListLines* lines)
    : name_(input.name()),
      stream_(input),
      algorithms_(algorithms),
      lines_(lines),
      is_s3_response_(begins_like_s3_response(input)) {}

std::optional<Listed> JsonList::next() {
    if (place_ == Place::start) {
        if (auto file = start()) return file;
    }
    while (place_ != Place::ended) {
        if (stream_.next_item(']', std::exchange(is_first_, false))) {
            if (auto file = read_item()) return file;
        } else if (place_ == Place::in_array || !find_contents(false)) {
            end();
        }
    }
    return std::nullopt;
}

/// Gives the file, if the document is the object of a single one.
std::optional<Listed> JsonList::start() {
    if (stream_.accept('[')) {
        place_ = Place::in_array;
        return std::nullopt;
    }
    std::optional<Listed> only;
    if (is_s3_response_) {
        stream_.expect('{');
        if (find_contents(true)) return std::nullopt;
    } else {
        only = read_item();
    }
    end();
    return only;
}

/// Goes through the members of S3's response: into its array of objects, or else to its end.
bool JsonList::find_contents(bool is_first) {
    while (stream_.next_item('}', std::exchange(is_first, false))) {
        const std::string key = stream_.key();
        if (key == "Contents" && stream_.accept('[')) {
            place_ = Place::in_contents;
            is_first_ = true;
            return true;
        }
        if (key == "CommonPrefixes" && stream_.accept('[')) {
            if (stream_.accept(']')) continue;
            throw Failure(name_ + ": leaves out what is in folders; list without --delimiter");
        }
        const nlohmann::json value = JsonFields::parse(stream_.value(), stream_);
        // The first two mark every page but the first, and the others every page but the last.
        const bool tells_of_page = key == "ContinuationToken" || key == "Marker" ||
                                   key == "IsTruncated" || key.starts_with("Next");
        const bool is_set =
            value == true || (value.is_string() && !value.get<std::string>().empty());
        if (tells_of_page && is_set) why_partial_ = key;
    }
    return false;
}

void JsonList::end() {
    place_ = Place::ended;
    stream_.expect_end();
    if (!why_partial_.empty())
        throw Failure(name_ + ": is one page of a longer listing, as its " + why_partial_ +
                      " says; list without --max-items, --max-keys and --no-paginate");
    if (line_of_folder_ > 0 && !has_nested_paths_ && lines_ != nullptr)
        lines_->warn(line_of_folder_,
                     "folders are listed, but nothing in them; was 'rclone lsjson' given -R?");
}

std::optional<Listed> JsonList::read_item() {
    const nlohmann::json item = JsonFields::parse(stream_.value(), stream_);
    const JsonFields fields(item, stream_);
    std::optional<Listed> file = fields.has("Key") ? of_s3(fields)
                                 : fields.has("Size") && !fields.has("Hash")
                                     ? of_rclone(fields, item)
                                     : of_powershell(fields);
    if (file) file->line = stream_.place().line;
    return file;
}

std::optional<Listed> JsonList::of_s3(const JsonFields& fields) {
    const std::string key = fields.text("Key");
    const std::uint64_t size = fields.number("Size");
    if (key.ends_with('/') && size == 0) return std::nullopt;  // a folder's marker
    Listed file = object_named(key);
    file.size = size;
    std::string text = fields.text("ETag");
    std::erase(text, '"');
    auto etag = Digest::from_hex(text);
    etag = etag && etag->size() == md5_size ? with_part_count(etag->bytes(), 0)
           : etag                           ? std::nullopt
                                            : parse_multipart_digest(text);
    if (!etag || etag->size() != md5_size + part_count_size) {
        file.problem = "its ETag is not made of MD5 digests, and cannot be checked";
        return file;
    }
    file.checksums.push_back({with_any_part_size(etag->size()), *etag});
    const Algorithm* const given = algorithms_.given();
    if (given != nullptr && given->counts_parts && !given->has_any_part_size &&
        given->digest_size == etag->size() && has_usual_parts(*given, *etag, size))
        file.checksums.push_back({given, *etag});
    return file;
}

std::optional<Listed> JsonList::of_rclone(const JsonFields& fields, const nlohmann::json& item) {
    Listed file = object_named(fields.text("Path"));
    has_nested_paths_ |= file.path.find('/') != std::string::npos;
    if (fields.flag("IsDir")) {
        if (line_of_folder_ == 0) line_of_folder_ = stream_.place().line;
        return std::nullopt;
    }
    if (item["Size"] != -1) file.size = fields.number("Size");
    if (fields.has("Hashes")) {
        const JsonFields hashes = fields.object("Hashes");
        for (const auto& member : item["Hashes"].items()) {
            const std::string digest = hashes.text(member.key());
            const Algorithm* const algorithm =
                algorithms_.tagged(member.key() == "DropboxHash" ? "dropbox" : member.key())
                    .algorithm;
            if (algorithm == nullptr || digest.empty() || file.checksum_by(*algorithm) != nullptr)
                continue;
            if (const auto error = algorithms_.add(algorithm->name, std::string_view(digest), file))
                hashes.fail(member.key(), "is wrong: " + error->message);
        }
    }
    if (file.checksums.empty())
        file.problem =
            "is listed with no hash that fhash has; give 'rclone lsjson' --hash or, if the store "
            "keeps none, list it with 'aws s3api list-objects-v2' or 'rclone hashsum --download'";
    return file;
}

Listed JsonList::of_powershell(const JsonFields& fields) {
    Listed file{.path = fields.text("Path")};
    if (file.path.find('\0') != std::string::npos) fields.fail("Path", "holds a NUL");
    const std::string tag = fields.has("Algorithm") ? fields.text("Algorithm") : "";
    if (const auto error = algorithms_.add(tag, std::string_view(fields.text("Hash")), file))
        stream_.fail(error->message);
    return file;
}

}  // namespace fhash
