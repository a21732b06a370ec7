"""The model's steps that mend: repair under each of its options, and what a user does by hand."""

import os
import shutil
from pathlib import Path
from posixpath import dirname

from harness import run
from model_checking import gist
from model_oracle import CHANGED, CORRUPT, HELD, looks_rotten, require
from model_tree import MANIFEST, Listing, scan


def damaged_folders(archive):
    return [Path(f"{archive.manifest}{end}") for end in (".fhash/damaged", ".damaged")]


def can_be_mended(archive, view, path, good, backup):
    bad = view.disk[path].digest
    is_small = archive.tree.lost_one_sector(bad, good) or (good, bad) in archive.repairable
    if good in archive.has_parity and is_small:
        return "repairable stays repairable"
    if backup.has(path, good) and view.record.has(path, good):
        return "a whole copy mends a file"
    if good in view.disk.digests():
        return "a content is found anywhere in the tree"
    return None


def check_what_was_replaced(archive, view, before, after, restore):
    """Holds even after a kill."""
    require(before.keys() <= after.keys(), "repair removes nothing", before.keys() - after.keys())
    kept = after.digests()
    for folder in filter(Path.exists, damaged_folders(archive)):
        kept |= scan(folder).digests()
    for path, file in after.items():
        if before.has(path, file.digest):
            continue
        if path not in before:
            is_asked = "missing" in restore and view.record.has(path, file.digest)
            require(is_asked, "repair adds only what --restore asks for", path)
            continue
        require(
            before[path].digest in kept or not before[path].size, "a replaced version is kept", path
        )
        if "modified" not in restore or not view.record.has(path, file.digest):
            replaceable = {CORRUPT, HELD} if "modified" in restore else {CORRUPT}
            is_damage = replaceable & view.outcomes.get(path, set())
            require(is_damage, "repair never replaces an edit or a healthy file", path)
            require(file.digest in view.rivals(path), "repair gives a file its own content", path)


def run_repair(archive, *options, restore=()):
    """Returns the view from before, the tree from after, and the result."""
    view, before = archive.view(), archive.tree.scan()
    options += ("--restore", ",".join(restore)) if restore else ()
    command = ("repair", archive.operand(), *archive.trusting, *options, "--json")
    # A folder is put back only if it is recorded, and no file has taken its name.
    recorded = view.record.keys() | view.record.folders
    parents = {dirname(path) for path in recorded} - {""}
    blocked = restore and (any(map(view.is_retyped, recorded)) or not parents <= recorded)
    codes = (0, 1, 2) if blocked else (0, 1)
    dry = None
    if archive.noise.random() < 0.3:
        everything = scan(".")
        dry = archive.fhash(*command, "-n", codes=codes)
        require(scan(".") == everything, "a dry run writes nothing")
    result = archive.look(view, *command, codes=codes)
    after = archive.tree.scan()
    require(archive.read_record() == archive.record, "repair leaves the record alone")
    if dry and not result.killed and not blocked:
        unlike = gist(archive.findings(dry)).items() ^ gist(result.findings).items()
        require(not unlike and dry.code == result.code, "a dry run foretells the real one", unlike)
    if "--generation" not in options:
        check_what_was_replaced(archive, view, before, after, restore)
    # What has been mended may be forgotten.
    archive.memory.before_a_run(archive.view())
    if archive.signed:  # under --pubkey the damaged versions are findings, until they are removed
        for folder in damaged_folders(archive):
            shutil.rmtree(folder, ignore_errors=True)
    return view, after, result


def check_what_was_left(archive, view, after, result, backup, paths):
    for path in sorted(paths):
        outcomes, is_left = view.outcomes[path], after[path].digest == view.disk[path].digest
        if outcomes == {CORRUPT} and (good := view.good_digest(path)):
            promise = can_be_mended(archive, view, path, good, backup)
            require(not promise or not is_left, promise, path)
        if is_left and outcomes <= {CORRUPT, HELD}:
            require(result.code != 0, "exit 0 from repair means that no damage is left", path)


def backup_options(archive):
    if Path("backup").exists() and archive.noise.random() < 0.6:
        return scan("backup"), ("--from", "backup")
    return Listing(), ()


def repair(archive):
    backup, options = backup_options(archive)
    view, after, result = run_repair(archive, *options)
    if result.killed:
        return
    check_what_was_left(archive, view, after, result, backup, view.strays)
    left = [path for path in view.strays if after[path].digest == view.disk[path].digest]
    if all(view.outcomes[path] == {CHANGED} for path in left) and not result.own_findings:
        require(result.code == 0, "a repair that leaves no damage succeeds")


def repair_scrubbed(archive):
    if not archive.scrubbed:
        return
    backup, options = backup_options(archive)
    view, after, result = run_repair(archive, "--state", "state", *options)
    if not result.killed:
        paths = {path for path, digest in archive.scrubbed if view.disk.has(path, digest)}
        paths &= view.strays & view.record.keys()
        # It reads only these, so it need not find their content in the rest of the tree.
        paths = {path for path in paths if view.good_digest(path) not in view.disk.digests()}
        check_what_was_left(archive, view, after, result, backup, paths)
    archive.scrubbed = set()


def restore(archive):
    backup, options = backup_options(archive)
    statuses = archive.noise.choice([["missing"], ["modified"], ["missing", "modified"]])
    view, after, result = run_repair(archive, *options, restore=statuses)
    if result.killed:
        return
    for path in sorted(view.vacated):
        entry = view.record[path]
        is_asked = "missing" in statuses
        if path in view.disk:
            is_asked = "modified" in statuses and CORRUPT not in view.outcomes[path]
            is_asked &= view.disk[path].digest not in view.record.digests()
        has_heir = any(entry.digest in view.rivals(new) for new in view.strays - {path})
        has_heir |= view.may_have_moved_away(path, path)
        if (
            is_asked
            and backup.has(path, entry.digest)
            and not has_heir
            and not view.is_retyped(path)
        ):
            require(after.has(path, entry.digest), "--restore puts back what a copy has", path)


def repair_generation(archive):
    """Rot that was touched before anything saw it is recorded as an edit, and can be undone."""
    disk = archive.tree.scan()
    for path, (generation, good) in sorted(archive.replaced.items()):
        bad = archive.record[path].digest
        if archive.signed or not disk.has(path, bad) or not archive.tree.lost_one_sector(bad, good):
            continue
        options = ("--generation", generation, f"--only=t/{path}")
        _, after, result = run_repair(archive, *options, restore=["modified"])
        changed = {other for other, file in disk.items() if not after.has(other, file.digest)}
        linked = {other for other in changed if disk[other].digest == bad}
        require(changed == linked, "repair never replaces an edit or a healthy file", changed)
        if not result.killed:
            require(after.has(path, good), "repairable stays repairable", path)
        for other in changed:
            is_safe = other not in archive.record or not looks_rotten(
                archive.record[other], after[other]
            )
            require(is_safe, "a mended file does not look like rot", other)
        return


def back_up(archive):
    shutil.rmtree("backup", ignore_errors=True)
    archive.trace.append("cp -a t backup")
    run("cp", "-a", "t", "backup")


def migrate(archive):
    """The archive goes on in a copy, and the original is its backup."""
    shutil.rmtree("backup", ignore_errors=True)
    os.rename("t", "backup")
    run("cp", "-a", "backup", "t")
    archive.trace.append("mv t backup; cp -a backup t")
    # A copy needs a state of its own.
    Path("state").unlink(missing_ok=True)
    archive.scrubbed = set()
    if archive.noise.random() < 0.4:
        archive.trace.append("touch all")
        archive.tree.restamp(".")


def put_back(archive):
    """The user has the good version of a rotten file somewhere."""
    tree, disk = archive.tree, archive.tree.scan()
    for path, entry in archive.record.items():
        if path in disk and tree.is_rot_of(disk[path].digest, entry.digest):
            tree.say("put back", path)
            tree.write(path, tree.contents[entry.digest], entry.mtime)
            return


def nest(archive):
    """An archive with a manifest of its own is moved in, perhaps with rot."""
    tree = archive.tree
    folder = tree.free_path()
    for name in "123":
        tree.write(f"{folder}/{name}", archive.noise.randbytes(5000))
    archive.fhash("sum", f"t/{folder}", "-o", f"t/{folder}/{MANIFEST}", codes=[0])
    tree.stamp(f"{folder}/{MANIFEST}")
    if archive.noise.random() < 0.7:
        tree.rot(f"{folder}/2")
