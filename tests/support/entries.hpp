// Making entries without a disk.
#pragma once

#include <algorithm>

#include "entry/source.hpp"

namespace fhash::test {

/// The content itself stands in for its digest, so it must be short.
inline Checksums checksums_of(std::string content, const Algorithm& algorithm = sha256()) {
    content.resize(algorithm.digest_size);
    return {algorithm, Digest(bytes_of(content))};
}

/// Different versions have mtimes that no rounding makes equal.
inline Entry file(std::string path, const std::string& content = "x", int version = 0) {
    return {.path = std::move(path),
            .mode = 0644,
            .uid = 1,
            .gid = 1,
            .size = content.size(),
            .mtime = Timestamp{1'600'000'000 + version * 100'003, 123'456'789},
            .checksums = checksums_of(content)};
}

/// All that a checksum list knows.
inline Entry listed(std::string path, const std::string& content = "x") {
    return {.path = std::move(path), .checksums = checksums_of(content)};
}

inline Entry folder(std::string path) {
    return {.path = std::move(path), .type = FileType::dir, .mode = 0755, .uid = 1, .gid = 1};
}

inline Entry link_to(std::string target, std::string path) {
    return {.path = std::move(path), .type = FileType::symlink, .target = std::move(target)};
}

template <class Field, class Value>
Entry with(Entry entry, Field Entry::*field, Value value) {
    entry.*field = std::move(value);
    return entry;
}

inline Entry marked(Entry entry) { return with(std::move(entry), &Entry::corrupt, true); }

inline Entry unreadable(Entry entry) {
    entry.checksums = {};
    entry.error = "denied";
    return entry;
}

inline Entries sorted(Entries entries) {
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.order_key() < b.order_key(); });
    return entries;
}

/// Whether a manifest would say the same of both.
inline bool same_record(const Entry& a, const Entry& b) {
    const auto fields = [](const Entry& e) {
        return std::tie(e.path, e.type, e.corrupt, e.mode, e.uid, e.gid, e.size, e.mtime,
                        e.checksums, e.target, e.error, e.xattrs, e.unknown);
    };
    return fields(a) == fields(b);
}

/// Gives sorted entries, so many at a time.
class MemorySource final : public EntrySource {
public:
    explicit MemorySource(Entries entries, std::size_t batch = batch_size)
        : entries_(std::move(entries)), batch_(batch) {}

    Entries next_batch() override {
        Entries batch;
        while (batch.size() < batch_ && next_ < entries_.size()) batch.push_back(entries_[next_++]);
        return batch;
    }
    void scan_records(const std::function<void(const Entry&)>& visit) override {
        std::for_each(entries_.begin(), entries_.end(), visit);
    }

private:
    Entries entries_;
    std::size_t batch_;
    std::size_t next_ = 0;
};

}  // namespace fhash::test
