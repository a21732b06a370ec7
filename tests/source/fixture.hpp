#pragma once

#include "lists/summary.hpp"
#include "record/sum.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace fhash::test {

inline const std::string md5_of_abc = "900150983cd24fb0d6963f7d28e17f72";

/// A line for each name, all with the digest of "abc".
inline std::string md5_lines(const std::vector<std::string>& names) {
    std::string lines;
    for (const std::string& name : names) lines.append(md5_of_abc).append("  " + name + '\n');
    return lines;
}

struct OperandFixture {
    std::string at(const std::string& name) const { return scratch / name; }

    void record(const std::string& folder, const std::string& manifest) {
        std::deque<Destination> destinations;
        destinations.emplace_back(at(manifest), std::nullopt, say_nothing);
        sum(executor,
            {.operands = {at(folder)},
             .algorithms = algorithm_named("md5"),
             .format = Format::json},
            destinations);
    }

    void make_bag(const std::string& folder, const std::string& file) const {
        scratch.write(folder + "/bagit.txt",
                      "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n");
        scratch.write(folder + "/data/" + file, "abc");
        scratch.write(folder + "/manifest-md5.txt", md5_lines({"data/" + file}));
    }

    ScratchFolder scratch;
    std::string messages;
    ReadContext context{{}, collect_into(messages)};
    Executor executor{context};
};

}  // namespace fhash::test
