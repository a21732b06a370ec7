#include "parity/pack.hpp"

#include <algorithm>
#include <utility>

#include "base/little_endian.hpp"
#include "base/text.hpp"
#include "parity/reed_solomon.hpp"

namespace fhash::parity {
namespace {

constexpr std::string_view pack_magic = "FHPACK1\n";
constexpr std::size_t word_size = 4;
constexpr std::size_t directory_row_size = sizeof(Label::Key) + 2 + word_size;
constexpr std::uint64_t largest_pack = mib;

constexpr std::uint64_t directory_size(std::uint64_t count) {
    return pack_magic.size() + word_size + count * directory_row_size + word_size;
}

std::string read_text(SalvageReader& pack, std::uint64_t offset, std::size_t size) {
    std::string text(size, '\0');
    pack.read(offset, writable_bytes_of(text));
    return text;
}

/// Nothing unless it is whole.
std::optional<std::vector<PackedRecord>> parse_directory(std::string_view text) {
    const auto take = [&](std::size_t size) {
        return std::exchange(text, text.substr(size)).substr(0, size);
    };
    const std::size_t size = text.size();
    if (!text.starts_with(pack_magic) || crc32(bytes_of(text).first(size - word_size)) !=
                                             from_little_endian(text.substr(size - word_size)))
        return std::nullopt;
    take(pack_magic.size() + word_size);
    std::vector<PackedRecord> records;
    for (std::uint64_t offset = size; text.size() >= directory_row_size + word_size;
         offset += records.back().size) {
        PackedRecord& record = records.emplace_back();
        record.label.key = Label::key_of(Digest(bytes_of(take(sizeof(Label::Key)))));
        record.label.share = {static_cast<std::uint16_t>(from_little_endian(take(2)))};
        record.offset = static_cast<std::uint32_t>(offset);
        record.size = static_cast<std::uint32_t>(from_little_endian(take(word_size)));
        if (!record.label.share.is_valid() || offset + record.size > largest_pack)
            return std::nullopt;
    }
    return records;
}

}  // namespace

Label::Key Label::key_of(const Digest& digest) {
    Key start{};
    std::copy_n(digest.bytes().begin(), std::min(digest.size(), start.size()), start.begin());
    return start;
}

std::optional<Label> Label::parse(std::string_view name) {
    std::string_view rest = name;
    const auto digest = Digest::from_hex(take_until(rest, "-"));
    const Label label{key_of(digest.value_or(Digest())),
                      {parse_number<std::uint16_t>(rest).value_or(0)}};
    return label.share.is_valid() && label.name() == name ? std::optional(label) : std::nullopt;
}

std::string Label::name() const {
    return Digest(key).hex() + '-' + std::to_string(share.hundredths);
}

void PackBuilder::add(const Label& label, std::string_view stored) {
    directory_ += text_of(label.key);
    append_little_endian(directory_, label.share.hundredths, 2);
    append_little_endian(directory_, stored.size(), word_size);
    records_ += stored;
    ++count_;
}

std::string PackBuilder::bytes() const {
    std::string directory(pack_magic);
    append_little_endian(directory, count_, word_size);
    directory += directory_;
    append_little_endian(directory, crc32(bytes_of(directory)), word_size);
    std::string pack = directory + records_ + directory;
    append_little_endian(pack, count_, word_size);
    return pack;
}

PackDirectory PackDirectory::read(SalvageReader& pack, bool checks_both) {
    const std::uint64_t size = pack.file().status.size;
    if (size < directory_size(1) || size > largest_pack) return {.is_damaged = true};
    const auto directory_size_at = [&](std::uint64_t offset) {
        return std::min(directory_size(from_little_endian(read_text(pack, offset, word_size))),
                        size - word_size);
    };
    const std::uint64_t front = directory_size_at(pack_magic.size());
    auto first = parse_directory(read_text(pack, 0, front));
    if (first && !checks_both) return {std::move(*first)};
    const std::uint64_t back = directory_size_at(size - word_size);
    auto second = parse_directory(read_text(pack, size - word_size - back, back));
    if (!first) return {std::move(second).value_or(std::vector<PackedRecord>()), true};
    const bool is_whole = second && !first->empty() &&
                          first->back().offset + first->back().size + front + word_size == size;
    return {std::move(*first), !is_whole};
}

}  // namespace fhash::parity
