"""Random lives of a folder with ASC MHL histories, against what each file first held."""

import os
import random
from pathlib import Path

from harness import write
from mhl_support import findings, seal

# Names that sort on either side of a slash.
FOLDERS = ["", "a/", "a/b/", "a.b/", "a0/", "é/"]
NAMES = ["x", "a-", "b.mov", "<&>"]


def live(seed, steps=25):
    choose = random.Random(seed)
    paths = [folder + name for folder in FOLDERS for name in NAMES]
    held = {}
    first = {}

    def differences(folder):
        found = {path: "added" for path in held if path not in first}
        for path, content in first.items():
            if held.get(path) != content:
                found[path] = "modified" if path in held else "missing"
        return {path: status for path, status in found.items() if path.startswith(folder)}

    def store(path, content):
        held[path] = content
        write(f"top/{path}", content)

    def record(folder):
        if not any(path.startswith(folder) for path in held):
            return
        is_sound = set(differences(folder).values()) <= {"added"}
        # A new nested history knows nothing of the one above it.
        if not is_sound and not Path("top", folder, "ascmhl").exists():
            return
        algorithm = choose.choice(["md5", "xxh64", "xxh128", "sha512"])
        code = None if folder and not is_sound else int(not is_sound)
        if seal(f"top/{folder}", "-a", algorithm, code=code).code != 2:
            first.update({p: c for p, c in held.items() if p.startswith(folder) and p not in first})

    for path in choose.sample(paths, 8):
        store(path, path)
    record("")
    for step in range(steps):
        path = choose.choice(paths)
        action = choose.choice(["write", "write", "remove", "restore", "record", "record"])
        if action == "write":
            store(path, str(step))
        elif action == "remove" and held.pop(path, None) is not None:
            os.remove(f"top/{path}")
        elif action == "restore":
            for name, content in first.items():
                store(name, content)
        elif action == "record":
            record(choose.choice(["", *FOLDERS]))
        expected = differences("")
        assert findings("top", code=int(bool(expected))) == expected, (seed, step)
