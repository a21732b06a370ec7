#include "text/input.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/limits.hpp"
#include "base/units.hpp"

namespace fhash {
namespace {

std::span<std::uint8_t> writable(std::string& text) {
    return {reinterpret_cast<std::uint8_t*>(text.data()), text.size()};
}

}  // namespace

Input::Input(std::string path)
    : name_(path == "-" ? "standard input" : path), path_(std::move(path)) {
    if (path_ != "-") owned_ = Fd::open(path_, O_RDONLY).or_fail(name_);
    fd_ = owned_ ? owned_.get() : STDIN_FILENO;
    if (status_of(fd_).or_fail(name_).type != FileType::file) return;
    const off_t position = lseek(fd_, 0, SEEK_CUR);
    seekable_ = position >= 0;
    start_ = seekable_ ? position : 0;
}

Input Input::from_memory(std::string name, std::string_view content) {
    Input input;
    input.name_ = std::move(name);
    input.keeps_blocks_ = input.ended_ = true;
    for (std::size_t at = 0; at < content.size(); at += block_size) {
        input.kept_.emplace_back(content.substr(at, block_size));
    }
    return input;
}

std::string Input::location() const {
    if (!seekable_) return "";
    if (!owned_) return path_of_open_file(fd_);
    return real_path(path_).or_fail(name_);
}

void Input::load(std::size_t index) {
    if (loaded_ == index) return;
    if (keeps_blocks_ && loaded_ == kept_.size()) {
        if (kept_.size() * block_size > limits::piped_length) {
            throw Failure(name_ + ": more than " + format_size(limits::piped_length) +
                          " from a pipe; use a file");
        }
        kept_.push_back(block_);
    }
    if (index < kept_.size()) {
        block_ = kept_[index];
    } else if (seekable_) {
        block_.resize(block_size);
        block_.resize(
            read_full_at(fd_, writable(block_), start_ + index * block_size).or_fail(name_));
    } else if (loaded_ > index && !keeps_blocks_) {
        throw Failure(name_ + ": cannot be read twice from a pipe; use a file");
    } else {
        block_.resize(ended_ ? 0 : block_size);
        block_.resize(read_full(fd_, writable(block_)).or_fail(name_));
        ended_ = block_.size() < block_size;
    }
    loaded_ = index;
}

std::string_view Input::next_block() {
    load(next_);
    if (fingerprint_) {
        const Digest fingerprint = fingerprint_(bytes_of(block_));
        if (next_ == fingerprints_.size()) fingerprints_.push_back(fingerprint);
        if (fingerprints_.at(next_) != fingerprint) {
            throw Untrusted(name_ + ": changed after its signature was checked");
        }
    }
    if (!block_.empty()) ++next_;
    return block_;
}

std::string_view Input::peek() {
    rewind();
    const std::string_view first = next_block();
    rewind();
    return first;
}

void Input::rewind() { next_ = 0; }

std::string Input::ending(std::size_t size) const {
    const auto status = seekable_ ? status_of(fd_) : Error{};
    if (!status || status->size < size) return "";
    std::string bytes(size, '\0');
    const auto got = read_full_at(fd_, writable(bytes), status->size - size);
    return got && *got == size ? bytes : "";
}

}  // namespace fhash
