#include "missing/source_index.hpp"

#include "support/catch.hpp"

namespace fhash::test {
namespace {

struct IndexOfSources {
    IndexOfSources() {
        for (const std::uint64_t inode : {30U, 10U, 20U}) index.add(content('a'), on(disk, inode));
        index.add(content('b'), on(disk, 40));
        index.add(content('b'), on(pool, 50));
        index.seal();
    }

    static Checksums content(char letter) {
        Checksums checksums;
        checksums.add({&sha256(), Digest(bytes_of(std::string(32, letter)))});
        return checksums;
    }
    static StoredFile on(const Storage& storage, std::uint64_t inode) {
        return {.storage = &storage, .id = {storage.device, inode}};
    }
    Separate answer(char letter, const StoredFile& copy) const {
        return index.compare(content(letter), copy, copies).answer;
    }

    Storage disk{.kind = Storage::Kind::disk, .device = 1, .has_stable_inodes = true};
    Storage pool{.kind = Storage::Kind::view, .device = 2};
    SeparateCopies copies{false};
    SourceIndex index;
};

}  // namespace

TEST_CASE_METHOD(IndexOfSources, "a copy must be separate from every source of its content") {
    for (const std::uint64_t inode : {10U, 20U, 30U}) {
        CHECK(answer('a', on(disk, inode)) == Separate::no);
        CHECK(answer('a', on(disk, inode + 1)) == Separate::yes);
    }
    CHECK(answer('b', on(disk, 5)) == Separate::unknown);
    CHECK(answer('b', on(disk, 99)) == Separate::unknown);
}

TEST_CASE_METHOD(IndexOfSources, "a doubt neither holds a file nor undoes a copy") {
    CHECK_FALSE(index.wants(content('c')));
    index.set_outcome(content('a'), {.doubt = 1});
    CHECK(index.wants(content('a')));
    CHECK(index.outcome(content('a')).doubt == 1);
    index.set_outcome(content('a'), {.is_held = true});
    index.set_outcome(content('a'), {.doubt = 2});
    CHECK(index.outcome(content('a')).is_held);
    CHECK_FALSE(index.wants(content('a')));
    CHECK(index.wants(content('b')));
}

}  // namespace fhash::test
