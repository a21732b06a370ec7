#include "fs/latency.hpp"

#include "support/catch.hpp"

namespace fhash::test {

TEST_CASE("only several slow calls in a row make a store far, and only many quick ones near") {
    std::vector<Seconds> reports;
    LatencyProbe probe;
    probe.report = [&](Seconds latency, std::uint64_t) { reports.push_back(latency); };
    const auto take = [&](std::initializer_list<double> milliseconds) {
        for (const double took : milliseconds) probe.take(Seconds(took / 1000), 1);
    };
    take({50, 0.01, 5, 5, 0.01});
    CHECK(reports.empty());
    take({30, 1, 2});
    CHECK(reports == std::vector{Seconds(0.001)});
    for (int i = 0; i < 1000; ++i) take({0.01});
    CHECK(reports == std::vector{Seconds(0.001), Seconds(0)});
}

}  // namespace fhash::test
