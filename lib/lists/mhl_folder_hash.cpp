#include "lists/mhl_folder_hash.hpp"

namespace fhash {

void MhlFolderHash::add(std::string_view name, const MhlFolderDigests& member) {
    char group = 0;
    const auto add_to_next_group = [&](const Digest& digest) {
        sorter_.add(group++ + std::string(text_of(digest.bytes())));
    };
    for (SerialHasher& hasher : hashers_) {
        add_to_next_group(member.content.find(hasher.algorithm())->digest);
        const Digest& structure = member.structure.find(hasher.algorithm())->digest;
        add_to_next_group(
            hasher.of(bytes_of(std::string(name).append(text_of(structure.bytes())))));
    }
    ++members_;
}

MhlFolderDigests MhlFolderHash::finish() {
    Spool<std::string> sorted(scratch_);
    sorter_.drain([&](const std::string& digest) { sorted.add(digest); });
    Spool<std::string>::Reader reader(sorted);
    MhlFolderDigests digests;
    for (SerialHasher& hasher : hashers_) {
        for (Checksums* const result : {&digests.content, &digests.structure}) {
            std::uint64_t taken = 0;
            const Digest digest = hasher.of_pieces(
                [&] { return taken++ < members_ ? bytes_of(*reader.next()).subspan(1) : Bytes(); });
            result->add({&hasher.algorithm(), digest});
        }
    }
    sorted.clear();
    return digests;
}

}  // namespace fhash
