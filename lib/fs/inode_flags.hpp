// The flags that chattr(1) sets.
#pragma once

#include <cstdint>
#include <optional>

#include "base/error.hpp"

namespace fhash {

/// Without those that the file system sets by itself. 0 where it has none.
Result<std::uint32_t> read_inode_flags(int fd);

/// Sets these too. Some take effect only on a file that is still empty.
[[nodiscard]] std::optional<Error> add_inode_flags(int fd, std::uint32_t flags);

/// In chattr's letters.
std::string inode_flags_text(std::uint32_t flags);
std::optional<std::uint32_t> parse_inode_flags(std::string_view letters);

}  // namespace fhash
