#pragma once

#include "fs/file_view.hpp"
#include "pipeline/engine.hpp"

namespace fhash {

/// Reads a regular file to its end, piece by piece: mapped or copied, ahead of need on a cold disk.
/// Every piece but the last is a multiple of 4 KiB.
class FileReader {
public:
    explicit FileReader(Engine& engine) : engine_(engine) {}

    /// A `window` of 0 forbids mapping. The file must outlive the reading.
    void start(const OpenFile& file, std::size_t window);
    /// Whether the first piece can be had at once. If not, the disk has been asked for it.
    bool prepare();
    /// Valid until the next call. Empty at the end.
    Result<Bytes> next();
    /// False if a mapped piece was not what the file held.
    [[nodiscard]] bool finish() { return view_.release(); }

    std::uint64_t offset() const { return offset_; }

private:
    std::size_t read_size() const;
    std::optional<Bytes> map_next();
    Result<Bytes> read_next();

    Engine& engine_;
    FileView view_;
    const OpenFile* file_ = nullptr;
    std::size_t window_ = 0;
    std::uint64_t offset_ = 0;
    std::uint64_t requested_until_ = 0;
    bool ended_ = false;
    std::optional<Result<Bytes>> prepared_;
};

}  // namespace fhash
