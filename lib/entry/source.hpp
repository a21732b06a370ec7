#pragma once

#include <functional>
#include <vector>

#include "entry/entry.hpp"

namespace fhash {

/// How many entries make a batch worth its overhead.
inline constexpr std::size_t batch_size = 128;

using Entries = std::vector<Entry>;

/// The digests of a file that has been examined, if they are known without reading it. Safe from
/// any thread.
using KnownContent = std::function<Checksums(const Entry& found)>;

/// A tree, manifest, list or bag, as entries in the byte order of their order keys.
class EntrySource {
public:
    virtual ~EntrySource() = default;

    /// The next few. Empty only at the end.
    virtual Entries next_batch() = 0;
    /// Whether a damaged stretch of the source, which next_batch() has passed, may have held this
    /// path.
    virtual bool may_have_lost(const Entry& /*entry*/) const { return false; }
    /// Of a source that records mtimes, shows every entry, wherever next_batch() has got to.
    virtual void scan_records(const std::function<void(const Entry&)>& /*visit*/) {}
};

}  // namespace fhash
