#pragma once

#include "pipeline/file_reader.hpp"

namespace fhash {

/// Adds `range` to sorted ones that end no later, joining it to the last if they touch.
void append_range(std::vector<Range>& ranges, Range range);
bool overlaps(const std::vector<Range>& sorted, Range range);

/// Reads a file around its bad sectors.
class SalvageReader {
public:
    static constexpr std::size_t sector_size = 4096;

    SalvageReader(ReadContext& context, OpenFile file) : file_(std::move(file)), reader_(context) {
        reader_.start(file_, 0);
    }
    SalvageReader(const SalvageReader&) = delete;

    const OpenFile& file() const { return file_; }
    /// Nothing can be read after this.
    void close() { file_.fd = Fd(); }
    /// Returns the parts that cannot be read or lie beyond the end, and puts zeros for them.
    std::vector<Range> read(std::uint64_t offset, std::span<std::uint8_t> into);
    /// All that has failed to read so far, in the order of reading.
    const std::vector<Range>& bad_sectors() const { return bad_sectors_; }

private:
    bool read_exactly(Range range, std::uint8_t* into);

    OpenFile file_;
    FileReader reader_;
    std::vector<Range> bad_sectors_;
};

}  // namespace fhash
