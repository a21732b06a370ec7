"""The model's steps that only look: verify, scrubs, diff, log, convert, and making a bag."""

import shutil
from pathlib import Path

from harness import run
from model_oracle import CHANGED, CORRUPT, HELD, INTACT, parse_manifest, require
from model_tree import MANIFEST, scan


def statuses(view, path):
    """What verify may call a file that is on the disk."""
    file, entry, outcomes = view.disk[path], view.record.get(path), view.outcomes[path]
    if INTACT in outcomes:
        return {"ok" if entry.mode in (None, file.mode) else "metadata"}
    allowed = {"corrupt"} if CORRUPT in outcomes else set()
    if outcomes & {CHANGED, HELD}:
        allowed.add("modified" if entry or path in view.record.folders else "added")
    if CHANGED in outcomes and file.digest in view.record.digests():
        allowed.add("moved")
    if HELD in outcomes:
        allowed.add("modified")
    return allowed


def check_verdicts(view, findings):
    for path in view.disk:
        status = findings.get(path, {}).get("status", "ok")
        allowed = statuses(view, path)
        if status == "corrupt":
            require(status in allowed, "only rot is called corrupt", path)
        require(
            allowed != {"corrupt"} or status == "corrupt", "rot is called corrupt", path, status
        )
        require(status in allowed, "a verdict is true", path, status, allowed)

    said = {status: [] for status in ("moved", "missing", "added")}
    for path, line in findings.items():
        if line.get("type", "file") == "file":
            said.get(line["status"], []).append(path)
    sources = [findings[path]["from"] for path in said["moved"]]
    require(len(set(sources)) == len(sources), "a record moves to one place", sources)
    for path, source in zip(said["moved"], sources, strict=True):
        is_true = source in view.vacated and view.disk.has(path, view.record[source].digest)
        require(is_true, "a move is true", source, path)
    traced = {line.get("from") for line in findings.values()}
    for path in view.record.keys() - view.disk.keys() - traced:
        status = findings.get(path, {}).get("status")
        expected = "modified" if path in view.disk.folders else "missing"
        require(status == expected, "a lost file is reported", path, status)
    lost = {view.record[path].digest for path in said["missing"]}
    for path in said["added"]:
        file = view.disk[path]
        require(file.digest not in lost or not file.size, "a move is traced", path)
    for path in view.strays:
        if view.outcomes[path] == {CORRUPT} and (good := view.good_digest(path)):
            blamed = view.blamed(findings[path])
            # A record from a list has nothing by which a moved file could be known.
            is_bare = any(old.digest == good and not old.mtime for old in view.record.values())
            is_traced = blamed == good or path in view.record or is_bare
            require(is_traced, "rot is traced to its record", path)


def check_exit(archive, view, result):
    if result.code == 0:
        require(view.is_healthy(), "exit 0 from verify means the recorded bytes")
    differs = any(line["status"] != "ok" for line in result.findings.values())
    require(result.code == bool(differs or result.own_findings), "the exit follows the findings")
    if view.is_healthy() and view.record.folders == view.disk.folders:
        modes_differ = any(statuses(view, path) != {"ok"} for path in view.disk)
        require(differs == modes_differ, "a healthy tree verifies")
    lacks_parity = any(
        file.size and file.digest not in archive.has_parity for file in view.disk.values()
    )
    if not archive.was_killed and not (archive.share and lacks_parity):
        require(not result.own_findings, "fhash's own files are in order", result.own_findings)


def verify(archive, *options):
    view = archive.view()
    command = ("verify", archive.operand(), *archive.trusting, *options, "--json")
    result = archive.look(view, *command)
    if not result.killed:
        check_exit(archive, view, result)
        check_verdicts(view, result.findings)
    return result


def scrub(archive):
    """A scrub of so small a tree is a whole pass, unless it goes on from a killed one."""
    options = archive.noise.choice([("--state", "state"), ("--for", "1h")])
    if archive.was_killed:
        archive.look(
            archive.view(), "verify", archive.manifest, *archive.trusting, *options, "--json"
        )
    result = verify(archive, *options)
    if "state" in options and not result.killed:
        disk = archive.tree.scan()
        archive.scrubbed = {
            (path, disk[path].digest)
            for path, line in result.findings.items()
            if line["status"] == "corrupt"
        }


def gist(findings):
    return {path: (line["status"], line.get("from")) for path, line in findings.items()}


def diff(archive):
    def compare():
        view = archive.view()
        result = archive.look(view, "diff", archive.manifest, "t", *archive.trusting, "--json")
        if not result.killed:
            check_verdicts(view, result.findings)
        return result

    steps = archive.noise.sample([compare, lambda: verify(archive)], 2)
    one, other = (step() for step in steps)
    if gist(one.findings) != gist(other.findings):  # the second knew what the first had seen
        one = steps[0]()
    if not one.killed and not other.killed:
        unlike = gist(one.findings).items() ^ gist(other.findings).items()
        require(not unlike, "verify and diff agree", unlike)
        own = one.own_findings or other.own_findings
        require(own or one.code == other.code, "verify and diff agree")


def diff_manifests(archive):
    """A fresh manifest records the tree as it is, and stands for it in a diff."""
    view = archive.view()
    if archive.inside or view.inner:
        return
    Path("fresh.json").unlink(missing_ok=True)
    archive.fhash("sum", *scope_options(archive), "-o", "fresh.json", codes=[0])
    fresh = parse_manifest(Path("fresh.json").read_bytes())
    require(fresh == view.disk, "a fresh manifest has the files as they are")
    # Two manifests are compared by what they hold, and need not heed what was once seen.
    if not archive.memory.suspected:
        result = archive.fhash("diff", archive.manifest, "fresh.json", "--json")
        archive.memory.before_a_run(view)
        findings = gist(archive.findings(result))
        unlike = findings.items() ^ gist(verify(archive).findings).items()
        require(archive.last.killed or not unlike, "verify and diff agree", unlike)


def scope_options(archive):
    tops = (
        ["t"] if archive.tops == ["."] else ["--root", "t", *(f"t/{top}" for top in archive.tops)]
    )
    return [*tops, *(f"--exclude={name}" for name in archive.excluded)]


def log(archive):
    kept = archive.record.digests()
    if archive.in_history - kept:
        lines = archive.fhash("log", archive.operand(), "--json", codes=[0]).json_lines
        kept |= {(line.get("old") or {}).get("digest") for line in lines}
        require(
            archive.in_history <= kept, "no digest leaves the history", archive.in_history - kept
        )


def rebuild_generation(archive):
    number = archive.noise.choice(sorted(archive.generations))
    command = ("convert", archive.manifest, "--generation", number, "--format", "json")
    rebuilt = parse_manifest(archive.fhash(*command, codes=[0]).out)
    then = archive.generations[number]
    unlike = {(path, entry.digest) for path, entry in rebuilt.items()}
    unlike ^= {(path, entry.digest) for path, entry in then.items()}
    require(not unlike, "a generation is rebuilt as it was", number, unlike)


def bag(archive):
    """Hands over a copy of the tree, in which a file then rots."""
    view = archive.view()
    shutil.rmtree("bag", ignore_errors=True)
    Path("bag").mkdir()
    run("cp", "-a", "t", "bag/data")
    archive.trace.append("cp -a t bag/data")
    made = archive.fhash("sum", "--format", "bagit", "bag", codes=[0, 1, 2])
    outcomes = view.outcomes.values() if archive.inside else []
    if {CORRUPT} in outcomes:
        require(made.code != 0, "a bag never certifies rot")
    elif not any(some & {CORRUPT, HELD} for some in outcomes):
        has_inner = any(path.endswith(MANIFEST) for path in archive.tree.scan())
        require(made.code == 0 or has_inner, "a sound tree can be bagged")
    tags = scan("bag").where(lambda path: not path.startswith("data/"))
    if made.code != 0:
        require(not tags, "a refused bag is not written", sorted(tags))
        return

    archive.fhash("verify", "bag", codes=[0])
    victim = Path("bag/data/main/anchors/1")
    victim.write_bytes(bytes(byte ^ 1 for byte in victim.read_bytes()))
    archive.trace.append(f"rot {victim}")
    again = archive.fhash("sum", "--format", "bagit", "bag", codes=[0, 1, 2])
    unchanged = scan("bag").where(lambda path: not path.startswith("data/")) == tags
    require(again.code != 0 and unchanged, "a bag never certifies rot")
    archive.fhash("verify", "bag", codes=[1])
