"""The other hashing tools: giving each its best chance, and checking that it agrees."""

import re
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from .commands import Command, Words, need
from .race import TRIAL, Effort, Times, fastest, race
from .results import Failed
from .setting import Setting, Tree

HEX_DIGEST = re.compile(r"\b[0-9a-f]{32,128}\b")
LARGEST_BATCH = 8192  # about what fits on the command line that xargs builds
SLOW_PEERS = ("sha256sum", "hashdeep")  # a trial of batch sizes would take them minutes


def tool(name: str, algorithm: str = "sha256") -> Words:
    """The command to put in front of file names."""
    need(name)
    options = {
        "rhash": (f"--{algorithm}",),
        "openssl": ("dgst", f"-{algorithm}", "-r"),
        "hashdeep": ("-c", algorithm, "-l", "-j0"),
        "fsverity": ("digest",),
    }
    return (name, *options.get(name, ()))


def digests_in(listing: str) -> list[str]:
    """Sorted, and without the names, which each tool escapes in its own way."""
    lines = (line for line in listing.split("\n") if not line.startswith(("#", "%", "\\")))
    return sorted(found[0] for line in lines if (found := HEX_DIGEST.search(line)))


def require_same(ours: Sequence[object], theirs: Sequence[object], peer: str) -> None:
    if not ours or ours != theirs:
        raise Failed(f"fhash and {peer} disagree ({len(ours)} and {len(theirs)} results)")


def batch_sizes(files: int, cores: int) -> list[int]:
    """From an equal share for each core, which starts fewest processes, to finer balance."""
    shares = (-(-files // (cores * parts)) for parts in (1, 4, 32))
    return sorted({min(max(share, 1), LARGEST_BATCH) for share in shares}, reverse=True)


def digests_by(setting: Setting, tree: Tree, words: Words) -> list[str]:
    # Each process writes a file of its own, as lines would mix in a shared pipe.
    with tempfile.TemporaryDirectory(dir=setting.scratch) as folder:
        apart = ("sh", "-c", 'exec "$@" > "$(mktemp -p "$0")"', folder, *words)
        tree.spread(apart, setting.cores, batch_sizes(tree.files, setting.cores)[-1]).seconds()
        return digests_in("".join(part.read_text("latin-1") for part in Path(folder).iterdir()))


def at_its_best(setting: Setting, tree: Tree, words: Words) -> tuple[str, Command]:
    """The tool on all cores with the batch size that wins a trial, and a name that says which."""
    batches = batch_sizes(tree.files, setting.cores)
    if words[0] in SLOW_PEERS:
        batches = batches[len(batches) // 2 :][:1]
    ways = {f"{words[0]}, {n:,} a batch": tree.spread(words, setting.cores, n) for n in batches}
    if words[0] == "b3sum" and tree.files > 1:  # it has threads of its own, for big files
        ways["b3sum, its own threads"] = tree.spread(words, 1, LARGEST_BATCH)
        alone = (*words, "--num-threads=1")
        ways |= {
            f"b3sum, 1 thread, {n:,} a batch": tree.spread(alone, setting.cores, n) for n in batches
        }
    name = fastest(race(ways, setting.effort(TRIAL))) if len(ways) > 1 else next(iter(ways))
    return name, ways[name]


def race_sum(
    setting: Setting, tree: Tree, algorithm: str, peers: Iterable[str], effort: Effort
) -> tuple[Times, dict[str, Times]]:
    """The times of `fhash sum` and of each peer at its best, once their digests agree."""
    tools = {name: tool(name, algorithm) for name in peers}
    ours = setting.fhash("sum", "-a", algorithm, ".", tree=tree)
    tree.warm()
    digests = digests_in(ours.output())
    contenders = {"fhash": ours}
    for name, words in tools.items():
        theirs = digests_by(setting, tree, words)
        if (
            name == "b3sum" and algorithm != "blake3"
        ):  # another function: it can agree only on the number of files
            require_same([len(digests)], [len(theirs)], name)
        else:
            require_same(digests, theirs, name)
        contenders.update([at_its_best(setting, tree, words)])
    times = race(contenders, setting.effort(effort))
    return times.pop("fhash"), times
