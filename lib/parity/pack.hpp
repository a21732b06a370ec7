// The names in a parity folder, and the packs that hold the parity of small files.
#pragma once

#include <array>
#include <optional>

#include "base/digest.hpp"
#include "entry/share.hpp"
#include "pipeline/salvage_reader.hpp"

namespace fhash::parity {

/// Which parity: of what content, by the first bytes of its digest, and how much.
struct Label {
    using Key = std::array<std::uint8_t, 16>;

    static Key key_of(const Digest& digest);
    /// From "KEY-SHARE", which is the name of a file that holds only this parity.
    static std::optional<Label> parse(std::string_view name);
    std::string name() const;

    Key key{};
    ParityShare share;
};

inline constexpr std::string_view pack_prefix = "pack-";

struct PackedRecord {
    Label label;
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
};

class PackBuilder {
public:
    void add(const Label& label, std::string_view stored);
    bool empty() const { return count_ == 0; }
    bool is_full() const { return records_.size() >= 256 * kib; }
    /// Its directory stands before and after the records, as they are lost with it.
    std::string bytes() const;

private:
    std::string directory_;
    std::string records_;
    std::uint32_t count_ = 0;
};

struct PackDirectory {
    /// With `checks_both`, the second copy is read even if the first is good.
    static PackDirectory read(SalvageReader& pack, bool checks_both);

    std::vector<PackedRecord> records;
    bool is_damaged = false;
};

}  // namespace fhash::parity
