#include "hash/tree_hash.hpp"

#include "support/catch.hpp"
#include "support/oracle.hpp"

namespace fhash::test {

TEST_CASE("appending a hole to an fs-verity tree equals appending its zeros") {
    const Algorithm& algorithm = algorithm_named("fsverity");
    KernelChoice choice(algorithm);
    Scheduler scheduler(choice);
    constexpr std::size_t block = TreeHash::alignment;
    std::mt19937_64 random(1);
    const auto leaf_of = [&](Bytes data) {
        return algorithm.make_tree()->hash_stretch(scheduler, data, 0);
    };
    const TreeHash::Nodes data = leaf_of(random_bytes(random, block));
    const TreeHash::Nodes zeros = leaf_of(std::vector<std::uint8_t>(block));

    // A node has 128 children, and the short cut begins at two nodes' worth on each level.
    for (const std::size_t blocks : {0, 1, 127, 128, 255, 256, 257, 128 * 128, 2 * 128 * 129 + 1}) {
        for (const std::size_t lead : {0, 1, 128, 129}) {
            for (const std::string_view ending : {"hole", "short hole", "data"}) {
                if (blocks == 0 && ending == "short hole") continue;
                CAPTURE(blocks, lead, ending);
                const std::uint64_t hole = blocks * block - (ending == "short hole" ? 100 : 0);
                const auto digest = [&](bool as_hole) {
                    const auto tree = algorithm.make_tree();
                    for (std::size_t i = 0; i < lead; ++i) tree->append(scheduler, data);
                    if (as_hole) tree->append_zeros(scheduler, hole, lead * block);
                    for (std::size_t i = 0; !as_hole && i < blocks; ++i)
                        tree->append(scheduler, zeros);
                    if (ending == "data") tree->append(scheduler, data);
                    const std::size_t data_blocks = lead + (ending == "data" ? 1 : 0);
                    return tree->finish(scheduler, data_blocks * block + hole).hex();
                };
                CHECK(digest(true) == digest(false));
            }
        }
    }
}

}  // namespace fhash::test
