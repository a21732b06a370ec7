// libarchive is loaded when it is first needed: with the XML and Unicode libraries that it brings,
// loading it takes longer than hashing a small tree.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <functional>
#include <memory>
#include <string>

#include "base/bytes.hpp"

namespace fhash {

/// Throws a Failure if the library cannot be had.
void* libarchive_function(const char* name);

/// The library's function of this name.
#define LIBARCHIVE(name)                                                     \
    ([] {                                                                    \
        static const auto function =                                         \
            reinterpret_cast<decltype(&(name))>(libarchive_function(#name)); \
        return function;                                                     \
    }())

/// One of its readers, on bytes that we supply. Any failure throws.
class ArchiveReader {
public:
    struct Source {
        /// Valid until the next call. Empty at the end.
        std::function<Bytes()> next;
        /// Optional. Passes over at most so many bytes, and returns how many.
        std::function<std::uint64_t(std::uint64_t)> skip;
    };

    /// `configure` chooses the formats. `name` is for messages.
    ArchiveReader(std::string name, Source source, const std::function<void(archive*)>& configure);
    ArchiveReader(const ArchiveReader&) = delete;

    /// Null at the end.
    archive_entry* next_entry();
    /// Fills the buffer, unless the entry's data end first.
    std::size_t read(std::span<std::uint8_t> buffer);
    /// How much of the source it has used, and where the last entry, or the end, began.
    std::uint64_t position() const;
    std::uint64_t entry_position() const;

private:
    [[noreturn]] void fail() const;
    template <class Call>
    la_int64_t guarded(Call call) noexcept;

    std::string name_;
    Source source_;
    std::exception_ptr failure_;  // of the source
    std::unique_ptr<archive, int (*)(archive*)> archive_;
};

/// For a container or compressed file that is not whole.
[[noreturn]] void fail_as_damaged(const std::string& name, std::string_view cause);

}  // namespace fhash
