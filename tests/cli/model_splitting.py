"""The model's steps that carry records over: splitting, merging, and adding an algorithm."""

import hashlib
import json
import shutil
from pathlib import Path

from harness import entries_of
from model_checking import verify
from model_oracle import CORRUPT, HELD, parse_manifest, require
from model_recording import Terms, run_update
from model_tree import scan, within


def convert(archive, output, *arguments):
    """A killed run leaves no manifest or a whole one, and the next finishes."""
    command = ("convert", *arguments, "-o", output)
    if archive.fhash(*command, codes=[0], may_kill=True).killed and not Path(output).exists():
        archive.fhash(*command, codes=[0])


def check_offspring(archive, manifest, folders, prefix, whole):
    """`manifest` has the `folders` of the archive, without `prefix`. `whole` is verify's report."""

    def is_in(path):
        return any(within(path, folder) for folder in folders)

    def facts(entry):
        return entry.digest, entry.size, entry.mtime, entry.mode

    record = parse_manifest(Path(manifest).read_bytes())
    taken = {prefix + path: facts(entry) for path, entry in record.items()}
    expected = {path: facts(entry) for path, entry in archive.record.items() if is_in(path)}
    require(taken == expected, "records go along as they are", taken.items() ^ expected.items())

    view = archive.view()
    report = archive.fhash("verify", manifest, "--json")
    findings = {prefix + path: line for path, line in archive.findings(report).items()}
    require(whole.own_findings or not report.own_findings, "parity goes along")
    rotten = [
        path for path, line in whole.findings.items() if is_in(path) and line["status"] == "corrupt"
    ]
    for path in rotten:
        if whole.findings[path].get("repairable") and "from" not in whole.findings[path]:
            require(findings[path].get("repairable"), "repairable stays repairable", path)

    archive.fhash("update", manifest)
    after = parse_manifest(Path(manifest).read_bytes())
    for path in rotten:
        bad = view.disk[path].digest
        if archive.memory.is_known_rot(bad):
            require(not after.has(path.removeprefix(prefix), bad), "known rot goes along", path)


def split_and_merge(archive):
    """Beside the archive, which goes on with its own manifest."""
    kill, archive.kill_next = archive.kill_next, False
    whole, view = verify(archive), archive.view()
    archive.kill_next = kill
    # An update refuses a folder that has lost all its files.
    inhabited = {path for path in view.record if path in view.disk}
    candidates = sorted(
        folder
        for folder in view.record.folders & view.disk.folders
        if any(within(path, folder) for path in inhabited)
    )
    folders = []
    for folder in archive.noise.sample(candidates, min(len(candidates), 4)):
        if not any(within(folder, other) or within(other, folder) for other in folders):
            folders.append(folder)
    shutil.rmtree("parts", ignore_errors=True)
    Path("parts").mkdir()
    before = scan("t")
    parts = [f"parts/{number}.json" for number in range(len(folders))]
    for part, folder in zip(parts, folders, strict=True):
        convert(archive, part, archive.manifest, f"--only=./t/{folder}")
    if len(parts) > 1:
        convert(archive, "parts/all.json", *parts)
        root = Path(json.loads(Path("parts/all.json").read_bytes())["root"])
        prefix = "".join(f"{name}/" for name in root.relative_to(Path("t").resolve()).parts)
        check_offspring(archive, "parts/all.json", folders, prefix, whole)
    if parts:
        check_offspring(archive, parts[0], folders[:1], f"{folders[0]}/", whole)
    require(scan("t") == before, "splitting and merging leave the tree alone")


def add_algorithm(archive):
    """One that is longer than SHA-256 gives all parity a new label."""
    name = archive.noise.choice(["md5", "sha512"])
    view, had = archive.view(), archive.algorithms()
    may_refuse = any(outcomes & {CORRUPT, HELD} for outcomes in view.outcomes.values())
    may_refuse |= any(view.is_suspect(view.record[path]) for path in view.vacated)
    terms = Terms(whole=True, reads_all=name not in had)
    result = run_update(archive, terms, "-a", name, codes=(0, 1, 2) if may_refuse else (0, 1))
    if name not in archive.algorithms():
        require(result.killed or result.code == 2, "an algorithm is added or refused")
        require(archive.record == view.record, "a refusal writes nothing")
        return
    for path, entry in entries_of(archive.manifest).items():
        if content := archive.tree.contents.get(entry.get("digest")):
            is_true = entry["digests"][name] == hashlib.new(name, content).hexdigest()
            require(is_true, "a new digest is of the recorded content", path)
