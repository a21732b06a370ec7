// The least that any tool must do with a tree of small files, on every core: list, open, read and
// take the status of each. Prints the number of files and of bytes.
//
// Usage: read_tree plain|ring FOLDER
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "fs/batch_reader.hpp"
#include "fs/host.hpp"

namespace {

using fhash::BatchReader;

constexpr std::size_t buffer_size = 1 << 16;

std::mutex mutex;
std::vector<std::string> folders;
std::atomic<std::size_t> unfinished_folders{1};
std::atomic<std::uint64_t> all_files{0};
std::atomic<std::uint64_t> all_bytes{0};

class Reader {
public:
    explicit Reader(bool has_ring) : ring_(has_ring ? BatchReader::make() : nullptr) {}

    void run() {
        while (unfinished_folders > 0) {
            std::unique_lock lock(mutex);
            if (folders.empty()) continue;
            const std::string path = std::move(folders.back());
            folders.pop_back();
            lock.unlock();
            read_folder(path);
            --unfinished_folders;
        }
    }

private:
    void read_folder(const std::string& path) {
        const int folder = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOATIME);
        for (ssize_t got = 0; (got = getdents64(folder, listing_.data(), listing_.size())) > 0;) {
            for (ssize_t at = 0; at < got;) {
                const auto* const entry = reinterpret_cast<const dirent64*>(&listing_[at]);
                at += entry->d_reclen;
                const std::string_view name = entry->d_name;
                if (entry->d_type == DT_REG) add_file(folder, entry->d_name);
                if (entry->d_type != DT_DIR || name == "." || name == "..") continue;
                const std::scoped_lock lock(mutex);
                folders.push_back(path + '/' + entry->d_name);
                ++unfinished_folders;
            }
            read_batch(folder);
        }
        close(folder);
        all_files += std::exchange(files_, 0);
        all_bytes += std::exchange(bytes_, 0);
    }

    void add_file(int folder, const char* name) {
        ++files_;
        if (!ring_) return read_plainly(folder, name);
        batch_.push_back({name, {&buffers_[batch_.size() * buffer_size], buffer_size}});
        if (batch_.size() == BatchReader::most_files) read_batch(folder);
    }

    void read_plainly(int folder, const char* name) {
        const int file = openat(folder, name, O_RDONLY | O_NOATIME);
        struct stat status {};
        fstat(file, &status);
        for (ssize_t got = 0;
             status.st_size > 0 && (got = read(file, buffers_.data(), buffer_size)) > 0;) {
            status.st_size -= got;
            bytes_ += got;
        }
        close(file);
    }

    void read_batch(int folder) {
        if (!batch_.empty() && !ring_->read(folder, batch_)) ring_.reset();
        for (const BatchReader::File& file : batch_) {
            struct stat status {};
            if (file.content.size() < buffer_size && fstatat(folder, file.name, &status, 0) == 0 &&
                status.st_size == std::ssize(file.content)) {
                bytes_ += file.content.size();
            } else {
                read_plainly(folder, file.name);
            }
        }
        batch_.clear();
    }

    std::unique_ptr<BatchReader> ring_;
    std::vector<BatchReader::File> batch_;
    std::vector<std::uint8_t> buffers_ =
        std::vector<std::uint8_t>(BatchReader::most_files * buffer_size);
    alignas(dirent64) std::array<char, buffer_size> listing_{};
    std::uint64_t files_ = 0;
    std::uint64_t bytes_ = 0;
};

}  // namespace

int main(int count, char** words) {
    if (count != 3) return 2;
    folders.emplace_back(words[2]);
    std::vector<std::thread> threads(fhash::usable_cpus());
    for (std::thread& thread : threads)
        thread = std::thread([&] { Reader(std::string_view(words[1]) == "ring").run(); });
    for (std::thread& thread : threads) thread.join();
    std::puts((std::to_string(all_files) + ' ' + std::to_string(all_bytes)).c_str());
}
