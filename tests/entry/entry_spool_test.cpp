#include "entry/entry_spool.hpp"

#include "support/catch.hpp"
#include "support/entries.hpp"

namespace fhash::test {

TEST_CASE("a spool gives every field back, from memory or from its file") {
    Entry full = marked(file("odd\n\xff"));
    full.checksums.add(checksums_of("y", algorithm_named("sha512"))[0]);
    full.xattrs = {{"user.a", std::string("\0\1", 2)}, {"user.b", std::string(70'000, 'b')}};
    full.unknown = "\"note\":1";
    full.access = Access::listed;
    full.links = 3;
    full.ctime = {-5, 7};
    full.location = {"/root/odd", 6};
    const Entries entries{full, {}, listed("a"), link_to("t", "l"), unreadable(folder("d"))};

    for (const std::size_t memory : std::array<std::size_t, 3>{1, 100 * kib, 8 * mib}) {
        CAPTURE(memory);
        EntrySpool spool(memory);
        std::vector<EntrySpool::Handle> handles;
        for (std::size_t i = 0; i < 4 * entries.size(); ++i) {
            handles.push_back(spool.add(entries[i % entries.size()]));
            CHECK(spool.get(handles[i / 2]).path == entries[i / 2 % entries.size()].path);
        }
        CHECK((spool.bytes_spilled() > 0) == (memory < mib));
        const auto unrecorded = [](const Entry& e) {
            return std::tie(e.access, e.links, e.ctime, e.location.path, e.location.followed);
        };
        for (std::size_t i = handles.size(); i-- > 0;) {
            const Entry back = spool.get(handles[i]);
            CHECK(same_record(back, entries[i % entries.size()]));
            CHECK((unrecorded(back) == unrecorded(entries[i % entries.size()])));
        }
    }
}

}  // namespace fhash::test
