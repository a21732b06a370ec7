"""Trees that are hard to pack, and the tools that pack them."""

import hashlib
import os
import random
from pathlib import Path

from harness import fhash, make_tree, run

MIB = 1 << 20


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def awkward_tree(root="project", sparse=True):
    """Sizes on both sides of each buffer, long and foreign names, links and holes."""
    files = {f"d{i % 3}/f{i}": noise(i * 997, i) for i in range(40)}
    files |= {f"size{size}": noise(size, size) for size in (511, 512, MIB, MIB + 1, 3 * MIB + 7)}
    files |= {"long/" + "n" * 200 + "/" + "m" * 120: "long", "d0.txt": "sorts before d0/"}
    files |= {"caf\u00e9": "composed", "re\u0301sume\u0301": "decomposed", b"latin\xe9": "bytes"}
    top = make_tree(root, files)
    os.mkdir(top / "empty")
    os.symlink("d1/f1", top / "link")
    os.link(top / "d1/f4", top / "hard")
    if sparse:
        with open(top / "holes", "wb") as file:
            for offset in (70_000, MIB + 5):
                file.seek(offset)
                file.write(b"data")
            file.truncate(2 * MIB)
        with open(top / "only-a-hole", "wb") as file:
            file.truncate(100_000)
    return top


def digests_of(folder):
    found = {}
    for parent, _, names in os.walk(os.fsencode(folder)):
        for path in (Path(os.fsdecode(os.path.join(parent, name))) for name in names):
            if path.is_file() and not path.is_symlink():
                found[str(path.relative_to(folder))] = hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def members_of(container, *options):
    lines = fhash("sum", "-z", "--root", container, *options).text.split("\0")[:-1]
    names = [os.fsencode(line[66:]) for line in lines]
    assert names == sorted(set(names))
    return {line[66:]: line[:64] for line in lines}


def extracted(container, tool="tar"):
    os.mkdir(folder := f"{container}.by-{tool}")
    run(tool, "-xf", container, "-C", folder)
    return digests_of(folder)
