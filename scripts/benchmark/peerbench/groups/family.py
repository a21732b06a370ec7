"""The algorithms other than SHA-256."""

from collections.abc import Iterator
from functools import partial

from ..duels import IN_CACHE, IPSEC_MB, duel
from ..peers import digests_in, race_sum, require_same
from ..race import USUAL, fastest, race, speedup
from ..results import Case, Figure, at_least
from ..setting import Setting

# Portable C on x86-64 against portable SHA-2 of the same size, as published with sphlib 3.0.
PUBLISHED = {
    "blake-256": 1.26,
    "blake-512": 1.66,
    "groestl-256": 0.59,
    "groestl-512": 0.29,
    "jh-256": 0.30,
    "jh-512": 0.23,
    "keccak-256": 1.02,
    "keccak-512": 0.42,
    "skein-512-256": 2.46,
    "skein-512-512": 1.93,
}
SHARE_OF_PUBLISHED = 0.7
BLAKE3_TARGETS = {"one": 0.95, "large": 0.95, "small": 1.8, "diverse": 1.3}
RIVALS = {
    "libipsec-mb's best": IPSEC_MB,
    "OpenSSL": ["openssl"],
    "librhash": ["librhash"],
    "`portable`": ["portable"],
}


def kernel_cases(setting: Setting) -> Iterator[Case]:
    for algorithm, which, rival, bound in [
        ("sha1", "best lanes", "libipsec-mb's best", 1.0),
        ("sha1", "`ssse3-x1`", "`portable`", 1.2),
        ("sha512", "best lanes", "libipsec-mb's best", 1.0),
        ("sha512", "serial", "OpenSSL", 0.9),
        ("md5", "AVX-512 lanes", "OpenSSL", 8),
        ("md5", "best lanes", "OpenSSL", None),
        ("md5", "serial", "OpenSSL", 0.95),
        ("md4", "serial", "librhash", 0.95),
        ("ripemd-160", "serial", "librhash", 0.95),
        ("sha3-256", "serial", "OpenSSL", 0.8),
        ("sha3-512", "serial", "OpenSSL", 0.8),
    ]:
        widths = setting.kernels(algorithm)
        ours, workload = {
            "best lanes": ([name for name in widths if widths[name] > 1], IN_CACHE),
            "AVX-512 lanes": (["avx512-x16", "avx512-x32"], IN_CACHE),
            "serial": ([name for name in widths if widths[name] == 1], "long"),
            "`ssse3-x1`": (["ssse3-x1"], "long"),
        }[which]
        measure = partial(duel, setting, algorithm, ours, RIVALS[rival], workload)
        yield Case(f"`{algorithm}`, {which}", rival, at_least(bound) if bound else None, measure)


def on_large_files(setting: Setting, algorithm: str) -> Figure:
    ours, peers = race_sum(setting, setting.tree("large"), algorithm, ["rhash"], USUAL)
    return speedup(ours, peers[fastest(peers)])


def blake3_against_b3sum(setting: Setting, tree: str) -> Figure:
    ours, peers = race_sum(setting, setting.tree(tree), "blake3", ["b3sum"], USUAL)
    best = fastest(peers)
    return speedup(ours, peers[best], best)


def two_in_one_read(setting: Setting) -> Figure:
    tree = setting.warm_tree("large")
    runs = {
        names: setting.fhash("sum", "-a", names, "--format", "bsd", ".", tree=tree)
        for names in ("md5,sha256", "md5", "sha256")
    }
    both, *each = (run.output() for run in runs.values())
    require_same(digests_in(both), digests_in("".join(each)), "its two runs")
    together, *apart = race(runs, setting.effort(USUAL)).values()
    return speedup(together, [sum(pair) for pair in zip(*apart, strict=False)])


def cases(setting: Setting) -> Iterator[Case]:
    yield from kernel_cases(setting)
    for algorithm in ("md5", "sha1", "sha512"):
        measure = partial(on_large_files, setting, algorithm)
        yield Case(f"`large`, `-a {algorithm}`", "rhash on all cores", at_least(2.0), measure)
    yield Case(
        "`large`, `-a md5,sha256`",
        "a run for each",
        at_least(1.0),
        partial(two_in_one_read, setting),
    )
    for tree, bound in BLAKE3_TARGETS.items():
        measure = partial(blake3_against_b3sum, setting, tree)
        yield Case(f"`{tree}`, `-a blake3`", "b3sum on all cores", at_least(bound), measure)
    for algorithm, ratio in PUBLISHED.items():
        sha2, portable = f"sha{algorithm[-3:]}", ["portable"]
        yield Case(
            f"`{algorithm}`, portable",
            f"`{sha2}`, portable (sphlib 3.0: {ratio:.2f}x)",
            at_least(SHARE_OF_PUBLISHED * ratio),
            partial(duel, setting, algorithm, portable, portable, "long", their_algorithm=sha2),
        )
