#include "baseline/journal.hpp"

#define XXH_INLINE_ALL
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>

#include "base/text.hpp"
#include "fs/output.hpp"
#include "pipeline/stability.hpp"

namespace fhash {
namespace {

constexpr std::size_t key_digits = 32;
constexpr std::size_t word_digits = 16;

std::string key_of(const std::string& path, std::uint64_t size, Timestamp mtime, Timestamp ctime) {
    const std::string facts =
        fmt::format("{} {} {} {}", size, mtime.to_nanoseconds(), ctime.to_nanoseconds(), path);
    const XXH128_hash_t key = XXH3_128bits(facts.data(), facts.size());
    return fmt::format("{:016x}{:016x}", key.high64, key.low64);
}

std::string line_end_for(std::string_view start) {
    return fmt::format(" {:016x}\n", XXH3_64bits(start.data(), start.size()));
}

// A big file's checkpoints go on lines before its own, cut to the length of digests.
constexpr char checkpoint_mark = '+';

std::string checkpoint_key(const std::string& key) {
    return key.substr(0, key_digits - 1) + checkpoint_mark;
}

std::size_t size_of_states(const Algorithm& algorithm, std::uint64_t file_size) {
    return (Pieces(file_size).count() - 1) * algorithm.state_size;
}

std::size_t checkpoint_lines(const AlgorithmList& algorithms, std::uint64_t file_size) {
    std::size_t most = 0;
    for (std::size_t i = 0; i < algorithms.size(); ++i) {
        const std::size_t each = algorithms[i].digest_size;
        most = std::max(most, (size_of_states(algorithms[i], file_size) + each - 1) / each);
    }
    return most;
}

/// A line without its check; "" if it fails that.
std::string_view checked_part(std::string_view line) {
    const std::string_view start = line.substr(0, line.size() - word_digits - 2);
    return line.ends_with('\n') && line.ends_with(line_end_for(start)) ? start : "";
}

std::uint64_t start_of(std::string_view key) {
    return parse_number<std::uint64_t>(key.substr(0, word_digits), 16).value_or(0);
}

}  // namespace

std::string Journal::header() const {
    return std::string(journal_magic) + "1 " + algorithms_.names() + '\n';
}

Journal::Journal(std::string path, AlgorithmList algorithms, bool is_signed, const Notify& notify)
    : path_(std::move(path)), algorithms_(algorithms), line_size_(key_digits + word_digits + 2) {
    for (std::size_t i = 0; i < algorithms_.size(); ++i)
        line_size_ += 1 + 2 * algorithms_[i].digest_size;
    file_ =
        Fd::open(path_, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK, 0600).or_fail(path_);
    const FileStatus status = status_of(file_.get()).or_fail(path_);
    if (status.type != FileType::file ||
        (status.size > 0 &&
         read_text_at(file_.get(), journal_magic.size(), 0).or_fail(path_) != journal_magic))
        throw Failure(path_ + ": is not an fhash journal; move it away");
    if (is_signed && (status.uid != geteuid() || (status.mode & (S_IWGRP | S_IWOTH)) != 0))
        throw Failure(path_ + ": is writable by other users, so its digests cannot be signed");

    std::uint64_t kept = 0;
    if (read_text_at(file_.get(), header().size(), 0).or_fail(path_) == header()) {
        kept = status.size - (status.size - header().size()) % line_size_;
        load(kept);
        notify(Severity::note, "resuming: " + path_ + " has " + counted(lines_.size(), "file"));
    } else if (status.size > 0) {
        notify(Severity::note, path_ +
                                   " was written for other algorithms or by another fhash version, "
                                   "so every file is read again");
    }
    std::optional<Error> error =
        attempt([&] { return ftruncate(file_.get(), static_cast<off_t>(kept)); });
    if (!error && kept == 0) error = write_all(file_.get(), bytes_of(header()));
    if (!error) error = attempt([&] { return fdatasync(file_.get()); });
    if (error) throw Failure("cannot write " + path_, *error);
    sync_folder_of(path_);
    writer_ = std::thread([this] { keep_writing(); });
}

Journal::~Journal() { stop(); }

// Lines are of one length, so one that a power cut has spoilt takes no other with it.
void Journal::load(std::uint64_t size) {
    constexpr std::size_t lines_at_once = 4096;
    for (std::uint64_t offset = header().size(); offset < size;
         offset += lines_at_once * line_size_) {
        const std::string text =
            read_text_at(file_.get(), lines_at_once * line_size_, offset).or_fail(path_);
        for (std::size_t at = 0; at + line_size_ <= text.size(); at += line_size_) {
            const std::string_view line =
                checked_part(std::string_view(text).substr(at, line_size_));
            if (!line.empty() && line[key_digits - 1] != checkpoint_mark)
                lines_.emplace_back(start_of(line), offset + at);
        }
    }
    std::sort(lines_.begin(), lines_.end());
}

Checksums Journal::look_up(const Entry& found) const {
    if (lines_.empty() || !found.size || !found.mtime) return {};
    const std::string key = key_of(found.location.path, *found.size, *found.mtime, found.ctime);
    auto known =
        std::lower_bound(lines_.begin(), lines_.end(), std::pair(start_of(key), std::uint64_t{0}));
    for (; known != lines_.end() && known->first == start_of(key); ++known) {
        if (const Checksums checksums = read_line(known->second, key); !checksums.empty())
            return with_checkpoints(checksums, known->second, key, *found.size);
    }
    return {};
}

Checksums Journal::with_checkpoints(const Checksums& checksums, std::uint64_t offset,
                                    const std::string& key, std::uint64_t size) const {
    const std::uint64_t length = checkpoint_lines(algorithms_, size) * line_size_;
    if (length == 0 || length > offset) return checksums;
    std::vector<std::string> states(checksums.size());
    for (std::uint64_t at = offset - length; at < offset; at += line_size_) {
        const Checksums parts = read_line(at, checkpoint_key(key));
        if (parts.empty()) return checksums;
        for (std::size_t i = 0; i < parts.size(); ++i)
            states[i] += text_of(parts[i].digest.bytes());
    }
    Checksums completed;
    for (std::size_t i = 0; i < checksums.size(); ++i) {
        Checksum checksum = checksums[i];
        states[i].resize(size_of_states(algorithms_[i], size));
        if (!states[i].empty())
            checksum.checkpoints =
                std::make_shared<const Checkpoints>(Checkpoints{size, std::move(states[i])});
        completed.add(checksum);
    }
    return completed;
}

Checksums Journal::read_line(std::uint64_t offset, std::string_view key) const {
    const std::string line = read_text_at(file_.get(), line_size_, offset).or_fail(path_);
    std::string_view rest = checked_part(line);
    if (take_word(rest) != key) return {};
    Checksums checksums;
    for (std::size_t i = 0; i < algorithms_.size(); ++i)
        checksums.add({&algorithms_[i], Digest::from_hex(take_word(rest)).value_or(Digest())});
    return checksums;
}

void Journal::add(const std::string& path, const FileStatus& status, const Checksums& checksums) {
    if (rest_of_tick(status, Timestamp::now()) > Seconds(0))
        return;  // a write could yet leave no trace
    const std::string key = key_of(path, status.size, status.mtime, status.ctime);
    std::string lines;
    const auto add_line = [&](std::string line, const auto& digest_by) {
        for (std::size_t i = 0; i < checksums.size(); ++i)
            digest_by(checksums[i]).append_hex(line += ' ');
        lines.append(line).append(line_end_for(line));
    };
    const std::size_t count =
        checksums.checkpoint_memory() > 0 ? checkpoint_lines(algorithms_, status.size) : 0;
    for (std::size_t line = 0; line < count; ++line) {
        add_line(checkpoint_key(key), [&](const Checksum& checksum) {
            const std::size_t each = checksum.digest.size();
            const std::string_view all =
                checksum.checkpoints ? std::string_view(checksum.checkpoints->states) : "";
            std::string part(all.substr(std::min(line * each, all.size()), each));
            part.resize(each);
            return Digest(bytes_of(part));
        });
    }
    add_line(key, [](const Checksum& checksum) { return checksum.digest; });
    const std::scoped_lock lock(mutex_);
    if (error_) throw Failure("cannot write " + path_, *error_);
    pending_ += lines;
}

// On a thread of its own, as the next file may take hours.
void Journal::keep_writing() {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::milliseconds between_writes{100};
    constexpr std::chrono::seconds between_syncs{20};
    Clock::time_point next_sync = Clock::now() + between_syncs;
    std::unique_lock lock(mutex_);
    for (bool is_last = false; !is_last && !error_;) {
        is_last = stopping_.wait_for(lock, between_writes, [&] { return stops_; });
        const std::string lines = std::exchange(pending_, {});
        lock.unlock();
        std::optional<Error> error = write_all(file_.get(), bytes_of(lines));
        if (!error && Clock::now() >= next_sync) {
            error = attempt([&] { return fdatasync(file_.get()); });
            next_sync = Clock::now() + between_syncs;
        }
        lock.lock();
        error_ = std::move(error);
    }
}

void Journal::stop() {
    {
        const std::scoped_lock lock(mutex_);
        stops_ = true;
    }
    stopping_.notify_one();
    if (writer_.joinable()) writer_.join();
}

void Journal::remove() {
    stop();
    if (const auto error = attempt([&] { return unlink(path_.c_str()); }))
        throw Failure("cannot remove " + path_, *error);
}

}  // namespace fhash
