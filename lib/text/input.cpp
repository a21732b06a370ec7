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
    if (!seekable_ || !location_.empty() || path_.empty()) return location_;
    if (!owned_) return path_of_open_file(fd_);
    return real_path(path_).or_fail(name_);
}

std::string_view Input::load(std::size_t index, std::string& buffer) {
    if (index < kept_.size()) return kept_[index];
    if (!seekable_ && index < blocks_piped_)
        throw Failure(name_ + ": cannot be read twice from a pipe; use a file");
    if (ended_) return {};
    buffer.resize(block_size);
    buffer.resize((seekable_ ? read_full_at(fd_, writable(buffer), start_ + index * block_size)
                             : read_full(fd_, writable(buffer)))
                      .or_fail(name_));
    if (!seekable_) {
        ++blocks_piped_;
        ended_ = buffer.size() < block_size;
    }
    if (index != kept_.size() || (index > 0 && !keeps_blocks_)) return buffer;
    if (index * block_size > limits::piped_length) {
        throw Failure(name_ + ": more than " + format_size(limits::piped_length) +
                      " from a pipe; use a file");
    }
    return kept_.emplace_back(buffer);
}

std::string_view Input::block(std::size_t index, std::string& buffer) {
    const std::string_view bytes = load(index, buffer);
    if (fingerprint_) {
        const Digest fingerprint = fingerprint_(bytes_of(bytes));
        if (index == fingerprints_.size()) fingerprints_.push_back(fingerprint);
        if (fingerprints_.at(index) != fingerprint)
            throw Untrusted(name_ + ": changed after its signature was checked");
    }
    return bytes;
}

std::string_view Input::peek() {
    std::string unused;  // the first block is always kept
    return block(0, unused);
}

void Input::for_each_block(const std::function<void(std::string_view)>& take) {
    std::string buffer;
    for (std::size_t index = 0;; ++index) {
        const std::string_view bytes = block(index, buffer);
        if (bytes.empty()) return;
        take(bytes);
    }
}

std::string Input::ending(std::size_t size) const {
    const auto status = seekable_ ? status_of(fd_) : Error{};
    if (!status || status->size < size) return "";
    std::string bytes(size, '\0');
    const auto got = read_full_at(fd_, writable(bytes), status->size - size);
    return got && *got == size ? bytes : "";
}

}  // namespace fhash
