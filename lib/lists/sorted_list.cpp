#include "lists/sorted_list.hpp"

#include "base/path.hpp"
#include "base/raw_bytes.hpp"

namespace fhash {
namespace {

// A record is the path and a NUL, so that records sort as their paths do; then each checksum's
// algorithm and digest; then this. It never leaves the process, so values are stored as they lie.
struct RecordEnd {
    std::uint64_t size;
    std::uint64_t line;
    std::uint32_t path_size;
    std::uint8_t doubtful_prefix;
    bool has_size;
    bool is_alone;
    bool may_be_cut;
};

struct AlgorithmTag {
    const Algorithm* algorithm;
};

void unite(Listed& file, const Listed& more, const std::string& subject) {
    bool agree = !file.size || !more.size || file.size == more.size;
    for (const Checksum& checksum : more.checksums) {
        const Checksum* const known = file.checksum_by(*checksum.algorithm);
        agree = agree && (known == nullptr || known->digest == checksum.digest);
        if (known == nullptr) file.checksums.push_back(checksum);
    }
    if (!agree) throw Failure(subject + ": " + file.path + " is listed twice, with other content");
    if (!file.size) file.size = more.size;
}

}  // namespace

std::string pack_listed(const Listed& file) {
    std::size_t size = file.path.size() + 1 + sizeof(RecordEnd);
    for (const Checksum& checksum : file.checksums)
        size += sizeof(AlgorithmTag) + checksum.digest.size();
    std::string record;
    record.reserve(size);
    record.append(file.path) += '\0';
    for (const auto& [algorithm, digest, checkpoints] : file.checksums) {
        record += raw_bytes(AlgorithmTag{algorithm});
        record += text_of(digest.bytes());
    }
    record += raw_bytes(
        RecordEnd{file.size.value_or(0), file.line, static_cast<std::uint32_t>(file.path.size()),
                  file.doubtful_prefix, file.size.has_value(), file.is_alone, file.may_be_cut});
    return record;
}

Listed unpack_listed(std::string_view record) {
    const std::size_t limit = record.size() - sizeof(RecordEnd);
    const auto end = from_raw_bytes<RecordEnd>(record.substr(limit));
    Listed file{.path = std::string(record.substr(0, end.path_size)),
                .line = end.line,
                .doubtful_prefix = end.doubtful_prefix,
                .is_alone = end.is_alone,
                .may_be_cut = end.may_be_cut};
    if (end.has_size) file.size = end.size;
    for (std::size_t at = end.path_size + 1; at < limit;) {
        const Algorithm* const algorithm =
            from_raw_bytes<AlgorithmTag>(record.substr(at)).algorithm;
        at += sizeof(AlgorithmTag);
        file.checksums.push_back(
            {algorithm, Digest(bytes_of(record.substr(at, algorithm->digest_size)))});
        at += algorithm->digest_size;
    }
    return file;
}

std::string normal_listed_path(std::string path) {
    if (path.starts_with("./") && is_plain_relative(std::string_view(path).substr(2)))
        return path.substr(2);
    const bool is_normal =
        is_plain_relative(std::string_view(path).substr(path.starts_with('/') ? 1 : 0));
    return is_normal ? std::move(path) : normal_path(path);
}

void ListSpool::add(const Listed& file) {
    AlgorithmList own;
    for (const Checksum& checksum : file.checksums) own.add(*checksum.algorithm);
    if (own != shared_) shared_ = empty() ? own : shared_.shared_with(own);
    records_.add(pack_listed(file));
}

std::optional<Listed> ListSpool::Reader::next() {
    const std::string* const record = records_.next();
    return record != nullptr ? std::optional(unpack_listed(*record)) : std::nullopt;
}

void ListSpool::for_each(const std::function<void(Listed)>& visit) const {
    Reader reader(*this);
    while (auto file = reader.next()) visit(std::move(*file));
}

std::shared_ptr<ListSpool> spool_of(const BagFiles& files) {
    auto spool = std::make_shared<ListSpool>();
    for (const auto& [path, checksums] : files) spool->add({.path = path, .checksums = checksums});
    return spool;
}

void ListSorter::add(const Listed& file) { sorter_.add(pack_listed(file)); }

std::shared_ptr<ListSpool> ListSorter::finish(const std::string& subject) {
    auto sorted = std::make_shared<ListSpool>();
    std::optional<Listed> last;
    sorter_.drain([&](const std::string& record) {
        Listed file = unpack_listed(record);
        if (last && last->path == file.path) return unite(*last, file, subject);
        if (last) sorted->add(*last);
        last = std::move(file);
    });
    if (last) sorted->add(*last);
    return sorted;
}

Entries ListSource::next_batch() {
    Entries batch;
    batch.reserve(batch_size);
    while (batch.size() < batch_size) {
        const std::optional<Listed> file = reader_.next();
        if (!file) break;
        if (Entry entry = file->entry(); selection_.holds(entry)) batch.push_back(std::move(entry));
    }
    return batch;
}

}  // namespace fhash
