#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/digest.hpp"
#include "fs/fd.hpp"
#include "fs/status.hpp"

namespace fhash {

/// A manifest, list or other file that we parse, read block by block. Any failure throws.
class Input {
public:
    static constexpr std::size_t block_size = 256 * kib;

    /// "-" is standard input.
    explicit Input(std::string path);
    /// A regular file that has no path, read from its start.
    Input(std::string name, Fd file)
        : name_(std::move(name)), owned_(std::move(file)), fd_(owned_.get()), seekable_(true) {}
    static Input from_memory(std::string name, std::string_view content);

    /// Before the file is replaced, which SMB refuses while it is open. Nothing can be read after.
    void close() {
        owned_ = Fd();
        fd_ = -1;
    }

    /// It is to pass for the file with that name and real path, which need not exist.
    void stand_in_for(std::string name, std::string location) {
        name_ = std::move(name);
        location_ = std::move(location);
    }

    /// For messages.
    const std::string& name() const { return name_; }
    /// The file's real path; "" for a pipe.
    std::string location() const;

    /// Only the last block is short; then come empty ones. The result may lie in `buffer`. Each
    /// reader keeps its own place, so several may take turns.
    std::string_view block(std::size_t index, std::string& buffer);
    /// The first block, to recognise a format by.
    std::string_view peek();
    void for_each_block(const std::function<void(std::string_view)>& take);
    /// Up to `size` last bytes, as a hint only: they are not checked. "" where they are not known.
    std::string ending(std::size_t size) const;

    /// Keeps a pipe's content in memory from now on. Otherwise only its first block can be read
    /// twice.
    void allow_rereading() { keeps_blocks_ = !seekable_; }
    /// From now on a block that differs from its first reading throws Untrusted. So what was
    /// checked in one pass is what the next pass uses, without holding it in memory.
    void pin(std::function<Digest(Bytes)> fingerprint) { fingerprint_ = std::move(fingerprint); }
    bool is_pinned() const { return static_cast<bool>(fingerprint_); }

private:
    Input() = default;
    std::string_view load(std::size_t index, std::string& buffer);

    std::string name_;
    std::string path_;
    std::string location_;
    Fd owned_;
    int fd_ = -1;
    bool seekable_ = false;
    bool keeps_blocks_ = false;
    bool ended_ = false;
    std::uint64_t start_ = 0;
    std::size_t blocks_piped_ = 0;
    std::deque<std::string> kept_;  // the first blocks
    std::function<Digest(Bytes)> fingerprint_;
    std::vector<Digest> fingerprints_;
};

}  // namespace fhash
