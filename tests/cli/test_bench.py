"""What bench reports, and that its figures fit each other. How fast anything is, is not tested."""

import platform

import pytest

from harness import fhash, usable_kernels

KIB = 1024
WORKLOADS = {
    "16K": (4 * KIB, 16 * KIB),
    "256K": (4 * KIB, 256 * KIB),
    "2M": (4 * KIB, 2048 * KIB),
    "32M": (4 * KIB, 32768 * KIB),
    "long": (1024 * KIB, 1024 * KIB),
}


def bench(*arguments, **options):
    return fhash("bench", "--for", "0.01s", *arguments, **options)


def timed(report):
    return {(row["algorithm"], row["kernel"]) for row in report["results"]}


def close_to(value):
    return pytest.approx(value, rel=0.01, abs=0.002)


@pytest.fixture(scope="module")
def report():
    return bench("--json").json


@pytest.fixture(scope="module")
def speeds(report):
    rows = report["results"]
    return {(r["algorithm"], r["kernel"], r["workload"]): r["mb_per_second"] for r in rows}


def test_every_usable_kernel_meets_every_workload(report, speeds):
    assert set(speeds) == {
        (algorithm["name"], kernel["name"], workload)
        for algorithm in fhash("info", "--json").json["algorithms"]
        for kernel in algorithm["kernels"]
        if kernel["supported"]
        for workload in WORKLOADS
    }
    for row in report["results"]:
        assert (row["message_bytes"], row["working_set_bytes"]) == WORKLOADS[row["workload"]]


def test_speeds_are_relative_to_the_fastest_serial_sha256(report, speeds):
    serial = report["serial_sha256"]
    one_lane = [name for name in usable_kernels() if name.endswith(("portable", "-x1"))]
    assert speeds["sha256", serial, "long"] == max(speeds["sha256", k, "long"] for k in one_lane)
    for row in report["results"]:
        yardstick = speeds["sha256", serial, row["workload"]]
        assert row["relative"] == close_to(row["mb_per_second"] / yardstick)


def test_cycles_are_those_of_the_named_clock(report):
    clock = report["clock"]
    assert (clock is not None) == (platform.machine() == "x86_64")
    for row in report["results"]:
        expected = close_to(clock["mhz"] / row["mb_per_second"]) if clock else None
        assert row["cycles_per_byte"] == expected


def test_portable_code_is_compared_with_sha2_of_the_same_size(report, speeds):
    rows = {row["algorithm"]: row for row in report["comparison"]}
    assert set(rows) == {algorithm for algorithm, _ in timed(report)}
    for name, sha2 in [("blake-256", "sha256"), ("jh-512", "sha512"), ("sha512-256", "sha256")]:
        ratio = speeds[name, "portable", "long"] / speeds[sha2, "portable", "long"]
        assert rows[name]["relative"] == close_to(ratio)
    assert rows["md5"]["relative"] is None


def test_one_algorithm_is_still_compared_with_the_others():
    report = bench("-a", "Skein-512-512", "--json").json
    assert timed(report) == {("skein-512-512", "portable")}
    assert report["serial_sha256"] in usable_kernels()
    assert [row["relative"] is not None for row in report["comparison"]] == [True]


def test_one_kernel_is_timed_for_each_algorithm_that_has_it(report):
    kernel = usable_kernels("md5")[-1]
    expected = {pair for pair in timed(report) if pair[1] == kernel}
    assert timed(bench("--kernel", kernel, "--json").json) == expected


def test_the_tables_fit_80_columns_and_name_everything(report):
    lines = bench().text.splitlines()
    assert max(map(len, lines)) <= 80
    labels = {line.split()[0] for line in lines if line}
    assert {name for pair in timed(report) for name in pair} <= labels


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kernel", "mmx-x2"], "no kernel 'mmx-x2'"),
        (["-a", "jh-256", "--kernel", "sse2-x4"], "jh-256 has no kernel"),
        (["-a", "crc"], "unknown algorithm"),
        (["--for", "soon"], "soon"),
    ],
)
def test_bad_usage(arguments, message):
    run = fhash("bench", *arguments, code=2)
    assert message in run.err
    assert not run.out
