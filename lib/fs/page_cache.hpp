#pragma once

#include "fs/resolver.hpp"

namespace fhash {

/// Makes later reads of the file come from the disk. Returns "", or else why they may not.
///
/// O_DIRECT alone is not enough. File systems accept it and still serve the page cache: btrfs for
/// compressed extents, ext4 with data=journal, encryption or verity.
[[nodiscard]] std::string_view bypass_cache(const OpenFile& file);

/// The one such reason that can pass: another program has the file mapped.
inline constexpr std::string_view pages_in_use =
    "some pages are in use, and may be read from the cache";

/// Makes the file durable, and with it all else that its file system has yet to write.
[[nodiscard]] std::optional<Error> sync_file_system(const Location& file);

/// For a read that O_DIRECT has refused: goes on without, and without what is cached. False if
/// the descriptor did not have it.
bool give_up_direct_reads(int fd);

}  // namespace fhash
