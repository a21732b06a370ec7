"""`fhash sum` on warm trees against the other tools, each spread over all cores."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import median

from ..commands import Command, command
from ..peers import SLOW_PEERS, digests_in, race_sum, require_same, tool
from ..race import MANY, TRIAL, USUAL, Effort, Times, fastest, race, speedup, time_ratio
from ..results import Absent, Case, Figure, at_least, at_most
from ..setting import MEMORY_TARGET, PROJECT, Setting, Tree

SYSTEM_TREE = "/usr/lib"
TARGETS = {"diverse": 2.1, "uniform": 2.0, "small": 2.2, "large": 2.0, "one": 1.25}


@dataclass(frozen=True)
class Contest:
    """One tree, and the race on it that two rows draw on."""

    setting: Setting
    name: str

    @cached_property
    def tree(self) -> Tree:
        return self.setting.tree(self.name)

    @cached_property
    def main_race(self) -> tuple[Times, dict[str, Times]]:
        return race_sum(self.setting, self.tree, "sha256", ("rhash", "openssl"), USUAL)

    def compare(self, ours: Times, peers: dict[str, Times], label: str) -> Figure:
        best = fastest(peers)
        times = {"fhash": ours, label: peers[best]}
        bars = {who: self.tree.size / median(rounds) for who, rounds in times.items()}
        return replace(speedup(ours, peers[best], best), bars=bars)

    def against_best_peer(self) -> Figure:
        return self.compare(*self.main_race, "best of rhash and openssl")

    def against(self, peer: str) -> Figure:
        effort = TRIAL if peer in SLOW_PEERS else USUAL
        return self.compare(*race_sum(self.setting, self.tree, "sha256", [peer], effort), peer)

    def share_of_kernel_speed(self) -> Figure:
        """A single file is one chain of blocks, so its limit is one lane of one core."""
        workload, cores = ("long", 1) if self.tree.files == 1 else ("256K", self.setting.cores)
        kernel = self.setting.kernel_speed(workload) / 1e6
        reached = self.tree.size / median(self.main_race[0]) / 1e6
        detail = f"{reached:,.0f} MB/s of {cores} × {kernel:,.0f}"
        return Figure(100 * reached / (cores * kernel), "%", detail)

    def peak_memory(self) -> Figure:
        return self.setting.fhash("sum", ".", tree=self.tree).peak_memory()

    def cases(self, target: float, others: tuple[str, ...]) -> Iterator[Case]:
        work = f"`{self.name}`"
        yield Case(work, "best peer", at_least(target), self.against_best_peer)
        yield Case(work, "cores × kernel speed", None, self.share_of_kernel_speed)
        yield Case(f"{work}, peak memory", "", MEMORY_TARGET, self.peak_memory)
        for peer in others:
            yield Case(work, peer, None, partial(self.against, peer))


def against_the_limit(setting: Setting, verb: str) -> Figure:
    """The limit: merely reading the files, in the faster of two ways, plus their hashing."""
    tree = setting.warm_tree("small")
    readers = {
        way: command(setting.build / "read_tree", way, tree.path) for way in ("plain", "ring")
    }
    for reader in readers.values():
        require_same(reader.output().split(), [str(tree.files), str(tree.size)], "read_tree")
    hashing = tree.size / setting.kernel_speed("256K") / setting.cores
    ours = setting.fhash(verb, "." if verb == "sum" else setting.manifest_of(tree), tree=tree)
    times = race({"fhash": ours, **readers}, setting.effort(Effort(9, 15, 3)))
    reading = times[fastest({way: times[way] for way in readers})]
    return time_ratio(times["fhash"], [seconds + hashing for seconds in reading])


def merkle_tree(setting: Setting) -> Figure:
    ours, peers = race_sum(setting, setting.tree("one"), "fsverity", ["fsverity"], USUAL)
    return speedup(ours, peers[fastest(peers)])


def by_parts(setting: Setting, algorithm: str, name: str, part_size: int) -> list[Command]:
    """fhash and OpenSSL on `one`, once they agree. `name` is the hash of each part."""
    tree = setting.warm_tree("one")
    if tree.size < part_size:
        raise Absent("the file is smaller than a part")
    (file,) = (path for path in tree.path.rglob("*") if path.is_file())
    ours = setting.fhash("sum", "-a", algorithm, ".", tree=tree)
    peer = PROJECT / "scripts/benchmark/part_hashes.py"
    theirs = command(sys.executable, peer, name, str(part_size), str(setting.cores), file)
    require_same(digests_in(ours.output()), digests_in(theirs.output()), "OpenSSL")
    return [ours, theirs]


def multipart_etag(setting: Setting) -> Figure:
    ours, theirs = by_parts(setting, "s3etag", "md5", 8 << 20)
    times = race({"fhash": ours, "openssl": theirs}, setting.effort())
    return speedup(times["fhash"], times["openssl"])


def dropbox_hash(setting: Setting) -> Figure:
    """One file should fill the lanes as well as many do. The times are scaled to one size."""
    ours, _ = by_parts(setting, "dropbox", "sha256", 4 << 20)
    large = setting.warm_tree("large")
    times = race({"one": ours, "large": setting.fhash("sum", ".", tree=large)}, setting.effort())
    scale = setting.tree("one").size / large.size
    return time_ratio(times["one"], [seconds * scale for seconds in times["large"]])


def start_up(setting: Setting) -> Figure:
    file = setting.scratch / "kibibyte"
    file.write_bytes(os.urandom(1024))
    # By a relative name, since a folder's name might look like a digest.
    ours = setting.fhash("sum", file.name, tree=Tree(file.parent))
    theirs = command(*tool("openssl"), file.name, folder=file.parent)
    require_same(digests_in(ours.output()), digests_in(theirs.output()), "openssl")
    times = race({"fhash": ours, "openssl": theirs}, setting.effort(MANY))
    return speedup(times["fhash"], times["openssl"])


def cases(setting: Setting) -> Iterator[Case]:
    for name, target in TARGETS.items():
        yield from Contest(setting, name).cases(target, ("b3sum", *SLOW_PEERS))
    for verb in ("sum", "verify"):
        limit = "reading it, plus its bytes at the kernel's speed"
        yield Case(
            f"`{verb}` of `small`", limit, at_most(1.15), partial(against_the_limit, setting, verb)
        )
    if not setting.quick:
        yield from Contest(setting, SYSTEM_TREE).cases(2.0, ("b3sum",))
    yield Case(
        "`-a fsverity` on `one`", "`fsverity digest`", at_least(4.5), partial(merkle_tree, setting)
    )
    peer = "OpenSSL's MD5 of the parts on all cores"
    yield Case("`-a s3etag` on `one`", peer, at_least(4.0), partial(multipart_etag, setting))
    yield Case(
        "`-a dropbox` on `one`", "`sum` of `large`", at_most(1.15), partial(dropbox_hash, setting)
    )
    yield Case(
        "One 1 KiB file, whole process", "`openssl dgst`", at_least(1.0), partial(start_up, setting)
    )
