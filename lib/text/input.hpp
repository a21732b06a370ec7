#pragma once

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
    static Input from_memory(std::string name, std::string_view content);

    /// For messages.
    const std::string& name() const { return name_; }
    /// The file's real path; "" for a pipe.
    std::string location() const;

    /// The next block, valid until the next call. Only the last is short; then come empty ones.
    std::string_view next_block();
    /// The first block, to recognise a format by. next_block() then starts from the beginning.
    std::string_view peek();
    /// Up to `size` last bytes, as a hint only: they are not checked. "" where they are not known.
    std::string ending(std::size_t size) const;

    /// Keeps a pipe's content in memory from now on, so that rewind() works on it too.
    void allow_rewind() { keeps_blocks_ = !seekable_; }
    /// A pipe can go back only from its first block, or after allow_rewind().
    void rewind();
    /// From now on a block that differs from its first reading throws Untrusted. So what was
    /// checked in one pass is what the next pass uses, without holding it in memory.
    void pin(std::function<Digest(Bytes)> fingerprint) { fingerprint_ = std::move(fingerprint); }

private:
    Input() = default;
    void load(std::size_t index);

    std::string name_;
    std::string path_;
    Fd owned_;
    int fd_ = -1;
    bool seekable_ = false;
    bool keeps_blocks_ = false;
    bool ended_ = false;
    std::uint64_t start_ = 0;
    std::size_t next_ = 0;
    std::string block_;
    std::optional<std::size_t> loaded_;
    std::vector<std::string> kept_;
    std::function<Digest(Bytes)> fingerprint_;
    std::vector<Digest> fingerprints_;
};

}  // namespace fhash
