#pragma once

#include "fs/file_view.hpp"
#include "pipeline/read_context.hpp"

namespace fhash {

/// Reads a regular file to its end, piece by piece: mapped or copied, ahead of need on a cold disk.
/// Every piece but the last is a multiple of 4 KiB.
class FileReader {
public:
    static constexpr std::size_t glance_size = 64 * kib;

    explicit FileReader(ReadContext& context) : context_(context) {}

    /// A `window` of 0 forbids mapping. The file must outlive the reading.
    void start(const OpenFile& file, std::size_t window, bool on_spinning_disk = false);
    /// Before start(): the whole file, if it is small and cached. Else less, or nothing.
    Bytes speculative_read(int fd);
    /// After start(), in place of prepare(): the speculative_read has turned out to hold the whole
    /// file.
    void use_glance(Bytes content) { prepared_ = content; }
    /// Whether the first piece can be had at once. If not, the disk has been asked for it.
    bool prepare();
    /// Valid until the next call. Empty at the end.
    Result<Bytes> next();
    /// False if a mapped piece was not what the file held.
    [[nodiscard]] bool finish() { return view_.release(); }

    std::uint64_t offset() const { return offset_; }

private:
    bool may_hurry() const;
    std::size_t read_size() const;
    std::optional<Bytes> map_next();
    Result<Bytes> read_next();

    ReadContext& context_;
    FileView view_;
    const OpenFile* file_ = nullptr;
    std::size_t window_ = 0;
    std::uint64_t offset_ = 0;
    std::uint64_t requested_until_ = 0;
    bool on_spinning_disk_ = false;
    bool ended_ = false;
    std::optional<Result<Bytes>> prepared_;
};

}  // namespace fhash
