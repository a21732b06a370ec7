"""The model's step that copies the archive."""

import os
import shutil

from model_oracle import CORRUPT, HELD, require
from model_tree import MANIFEST, is_temporary, scan


def payload(root):
    listing = scan(root).where(lambda path: not is_temporary(path))
    return {path: file for path, file in listing.items() if not path.startswith(MANIFEST)}


def copy_out(archive):
    """Into two new folders, perhaps with a kill on the way."""
    view, before = archive.view(), scan("t")
    targets = ("out", "out2")
    for target in targets:
        shutil.rmtree(target, ignore_errors=True)
    command = ("copy", "t", "--to", targets[0], "--to", targets[1])
    was_killed = archive.was_killed
    result = archive.fhash(*command, may_kill=True)
    archive.was_killed = was_killed  # nothing of the archive was being written
    files = payload("t")
    for target in filter(os.path.exists, targets):
        require(payload(target).items() <= files.items(), "a name in a copy holds the whole file")
    if result.killed:
        result = archive.fhash(*command)
    require(scan("t") == before, "copy leaves its source alone")

    outcomes = view.outcomes
    corrupt = {path for path, some in outcomes.items() if some == {CORRUPT}}
    doubtful = {path for path, some in outcomes.items() if some & {CORRUPT, HELD}}
    require(result.code == 1 or not corrupt, "copy never certifies rot")
    has_inner = any(path.endswith(MANIFEST) for path in files)
    has_leftovers = any(map(is_temporary, before))
    if not has_inner and not has_leftovers and view.is_healthy():
        require(result.code == 0, "a sound tree can be copied", result.err)
    for target in targets:
        copied = payload(target)
        require(not corrupt & set(copied), "rot is not copied", sorted(corrupt))
        require(copied.items() <= files.items(), "a copy has the content, mode and mtime")
        require(set(files) - doubtful <= set(copied), "what is sound is copied", result.err)
        if result.code == 0:
            require(copied == files, "exit 0 means a whole copy")
            archive.fhash("verify", target, codes=[0])
