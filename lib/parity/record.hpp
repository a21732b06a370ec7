// The parity of one content, as it is read and written.
#pragma once

#include <memory>
#include <set>

#include "fs/interrupts.hpp"
#include "parity/segment.hpp"
#include "pipeline/salvage_reader.hpp"

namespace fhash::parity {

/// A name in a store that no other file has had.
std::string unique_name(std::string_view prefix);
inline constexpr std::string_view draft_prefix = "draft-";

/// The stored parity of one content, open for reading.
class Record {
public:
    Record(ReadContext& context, OpenFile file, std::uint64_t offset, std::uint64_t content_size,
           ParityShare share);

    /// Whether that part of the file is the intact parity of whatever content its headers describe.
    static bool is_some_parity(ReadContext& context, OpenFile file, Range part, ParityShare share);

    std::size_t segments() const { return layouts_.size(); }
    /// What cannot be read comes as zeros.
    Segment segment(std::size_t index);
    bool is_intact();

private:
    std::unique_ptr<SalvageReader> reader_;
    std::uint64_t offset_;
    ParityShare share_;
    std::vector<Layout> layouts_;
};

/// The users whose files some parity is of.
using Owners = std::set<std::uint32_t>;

/// Parity on its way into a store: in memory while it is small, then in a temporary file there.
class Draft {
public:
    explicit Draft(std::string folder) : folder_(std::move(folder)) {}

    void append(std::string bytes);
    /// Small enough for a pack.
    bool is_in_memory() const { return !temporary_; }
    const std::string& bytes() const { return bytes_; }
    std::uint64_t size() const { return size_; }
    /// As a file of its own. The name is durable once the folder is synced.
    void store_as(const std::string& name, const Owners& owners);

private:
    void write_out();

    std::string folder_;
    std::string bytes_;
    std::uint64_t size_ = 0;
    Fd file_;
    std::optional<TemporaryName> temporary_;
};

}  // namespace fhash::parity
