"""What fhash may make of each file, by the manual's table of rot and edits.

The oracle knows what fhash cannot: which content decayed from which. It answers with a set, of one
outcome wherever the manual decides, and of several where fhash may or may not have the evidence.
"""

import json
from datetime import datetime, timezone
from pathlib import Path
from posixpath import basename, dirname

from model_tree import MANIFEST, SECOND, SECTOR, File, Listing, within

INTACT, CHANGED, HELD, CORRUPT = "intact", "changed", "held", "corrupt"


class Violation(AssertionError):
    def __init__(self, invariant, details):
        super().__init__(f"{invariant}: {details}")
        self.invariant = invariant


def require(condition, invariant, *details):
    if not condition:
        raise Violation(invariant, " ".join(map(repr, details)))


def nanoseconds(time):
    whole = datetime.fromisoformat(time[:19]).replace(tzinfo=timezone.utc)
    return int(whole.timestamp()) * SECOND + int(time[20:-1])


def parse_manifest(text):
    manifest = json.loads(text)
    record = Listing()
    record.generation = manifest["generation"]
    for entry in manifest["entries"]:
        if entry["type"] == "dir":
            record.folders.add(entry["path"])
        else:
            record[entry["path"]] = File(
                entry["digest"],
                entry.get("size"),
                nanoseconds(entry["mtime"]) if "mtime" in entry else None,
                int(entry["mode"], 8) if "mode" in entry else None,
                entry.get("corrupt", False),
            )
    return record


def size_fits_rot(entry, file):
    if entry.size is None:
        return True
    return file.size == entry.size or (file.size < entry.size and file.size % SECTOR == 0)


def looks_rotten(entry, file):
    return file.mtime == entry.mtime and size_fits_rot(entry, file)


class Memory:
    """What fhash must remember, because it has said so, and what it may, because it has run."""

    def __init__(self):
        self.rot = {}  # the good digest of each bad one that was reported corrupt
        self.findings = set()  # (path, good digest, bad digest, CORRUPT or HELD)
        self.suspected = set()  # digests on either side of what may have been found
        self.suspected_of = {}  # for each bad one among them, the good ones
        self.suspected_rot = set()  # the bad ones that may have been found corrupt
        self.ever_good = set()

    def before_a_run(self, view):
        """Whatever is mended or gone by now may be forgotten, and all that is wrong be noted."""
        present = view.disk.digests()
        self.rot = {bad: good for bad, good in self.rot.items() if bad in present}
        self.findings = {
            (path, good, *rest)
            for path, good, *rest in self.findings
            if path in view.disk and view.disk[path].digest != good
        }
        for path, outcomes in view.outcomes.items():
            if outcomes & {HELD, CORRUPT}:
                bad, goods = view.disk[path].digest, view.rivals(path)
                self.suspected |= {bad, *goods}
                self.suspected_of[bad] = goods
                if CORRUPT in outcomes and view.disk[path].size:
                    self.suspected_rot.add(bad)

    def learn(self, path, good, bad, outcome):
        self.findings.add((path, good, bad.digest, outcome))
        if outcome == CORRUPT and bad.size:
            self.rot.setdefault(bad.digest, good)

    def is_known_rot(self, digest):
        return digest in self.rot and digest not in self.ever_good


class View:
    """A record and a tree at one moment, with the outcomes that each file may have."""

    def __init__(self, record, disk, tree, memory, signed):
        self.record, self.disk, self.tree, self.memory = record, disk, tree, memory
        self.signed = signed
        self.vacated = {path for path, entry in record.items() if not disk.has(path, entry.digest)}
        self.strays = {path for path, file in disk.items() if not record.has(path, file.digest)}
        self.inner = self.read_inner_manifests()
        self.outcomes = {path: self.judge(path) for path in disk}

    def read_inner_manifests(self):
        """The entries of the archives that were put into the tree, by their paths in it."""
        return {
            f"{dirname(manifest)}/{name}": (manifest, entry)
            for manifest in self.disk
            if basename(manifest) == MANIFEST
            for name, entry in parse_manifest(Path(self.tree.root, manifest).read_bytes()).items()
        }

    def is_healthy(self):
        return not self.strays and not self.vacated

    def is_retyped(self, path):
        """It, or a folder above it, is a file on one side and a folder on the other."""
        retyped = self.record.keys() & self.disk.folders | self.disk.keys() & self.record.folders
        return any(f"{path}/".startswith(f"{other}/") for other in retyped)

    def good_digest(self, path):
        """What a file that can only be corrupt should hold, if that is beyond doubt."""
        file = self.disk[path]
        goods = {good for good in self.record.digests() if self.tree.is_rot_of(file.digest, good)}
        if path in self.record and looks_rotten(self.record[path], file):
            goods.add(self.record[path].digest)
        return goods.pop() if len(goods) == 1 else None

    def blamed(self, finding):
        """The digest that fhash has held a file against."""
        if finding.get("old"):
            return finding["old"].get("digest")
        return self.record[finding["from"]].digest if finding.get("from") in self.record else None

    def rivals(self, path):
        """The digests that fhash could take a file to be a damaged version of."""
        file = self.disk[path]
        rivals = set(self.tree.decayed_from.get(file.digest, ()))
        rivals |= {entry.digest for entry in self.possible_origins(path)}
        rivals |= {entry.digest for entry in self.record.values() if entry.mtime == file.mtime}
        rivals |= self.memory.suspected_of.get(file.digest, set())
        twins = [other for other in self.strays | {path} if self.disk.has(other, file.digest)]
        rivals |= {self.record[other].digest for other in twins if other in self.record}
        if path in self.inner:
            rivals.add(self.inner[path][1].digest)
        return rivals

    def possible_origins(self, path):
        """The records that have lost their file, and share its name or its mtime."""
        return [
            self.record[old]
            for old in self.vacated - {path}
            if basename(old) == basename(path) or self.record[old].mtime == self.disk[path].mtime
        ]

    def judge(self, path):
        file, entry = self.disk[path], self.record.get(path)
        if path not in self.strays:
            return {INTACT}
        if self.has_moved_intact(path):
            return {CHANGED, HELD} if entry and self.is_suspect(entry) else {CHANGED}
        if entry and (path, entry.digest, file.digest, CORRUPT) in self.memory.findings:
            is_accepted_elsewhere = file.digest in self.record.digests()
            is_unproven = self.signed and not looks_rotten(entry, file)
            return {CORRUPT, HELD} if is_unproven or is_accepted_elsewhere else {CORRUPT}
        if entry and looks_rotten(entry, file):
            if file.size and file.digest in self.record.digests():
                return {CORRUPT, HELD, CHANGED}
            # In a burst it may be another file's rot, and only a guess could say whose.
            is_anothers = file.digest in self.tree.decayed_from and not self.tree.is_rot_of(
                file.digest, entry.digest
            )
            return {CORRUPT, HELD} if is_anothers and self.possible_origins(path) else {CORRUPT}
        if self.memory.is_known_rot(file.digest):
            good = self.memory.rot[file.digest]
            is_its_own = entry.digest == good if entry else good in self.record.digests()
            return {CORRUPT} if is_its_own and not self.signed else {CORRUPT, HELD}
        if self.has_moved_rotten(path):
            return {CORRUPT, HELD} if self.shares_its_origin(path) else {CORRUPT}
        return ({HELD} if self.must_be_held(path) else {CHANGED}) | self.possible_refusals(path)

    def is_sound(self, digest):
        """It is recorded as good, never was rot, and has not been held as a change."""
        return (
            digest in self.record.digests()
            and digest not in self.tree.decayed_from
            and digest not in self.memory.suspected_of
        )

    def is_suspect(self, entry):
        """Some command may have found it damaged, perhaps the one that is about to run."""
        return (
            entry.marked
            or entry.digest in self.memory.suspected
            or any(
                self.tree.is_rot_of(self.disk[path].digest, entry.digest) for path in self.strays
            )
        )

    def has_moved_intact(self, path):
        file = self.disk[path]
        if not file.size or file.digest in self.tree.decayed_from:
            return False
        left = sum(self.record[old].digest == file.digest for old in self.vacated)
        return sum(self.disk[new].digest == file.digest for new in self.strays) <= left

    def has_moved_rotten(self, path):
        """It alone has the size and the very mtime of one record, whose content it once had."""
        file = self.disk[path]
        entries = [entry for entry in self.record.values() if entry.mtime == file.mtime]
        return (
            len(entries) == 1
            and sum(other.mtime == file.mtime for other in self.disk.values()) == 1
            and entries[0].size == file.size
            and entries[0] in [self.record[old] for old in self.vacated]
            and self.tree.is_rot_of(file.digest, entries[0].digest)
            and file.digest not in self.record.digests()
        )

    def shares_its_origin(self, path):
        """Another file has decayed from the same content, and the record can follow only one."""
        goods = set(self.tree.decayed_from.get(self.disk[path].digest, ()))
        others = (self.disk[other].digest for other in self.strays - {path})
        return any(goods.intersection(self.tree.decayed_from.get(bad, ())) for bad in others)

    def must_be_held(self, path):
        file, entry = self.disk[path], self.record.get(path)
        if file.size and file.digest in self.record.digests():
            return False
        if not entry:
            return self.is_held_elsewhere(file) or self.came_with_a_bad_copy(path)
        if self.may_have_moved_away(path, path):
            return False
        findings = [
            found[2:] for found in self.memory.findings if found[:2] == (path, entry.digest)
        ]
        if entry.mtime in (None, file.mtime) or (file.digest, HELD) in findings:
            return True
        if any(outcome == CORRUPT for _, outcome in findings):
            return True
        others = [other for other in self.neighbours(path, self.record) if other in self.disk]
        touched = sum(
            other not in self.strays
            and self.record[other].mtime not in (None, self.disk[other].mtime)
            for other in others
        )
        return size_fits_rot(entry, file) and 2 * touched > len(others) + 1

    def is_held_elsewhere(self, file):
        return (
            file.size
            and file.digest not in self.memory.ever_good
            and any(
                bad == file.digest and self.record.has(path, good) and self.disk.has(path, bad)
                for path, good, bad, _ in self.memory.findings
            )
        )

    def may_have_moved_away(self, old, path):
        """Another file than `path` has the content of the record `old`, or its rot."""
        entry = self.record[old]
        bad = {found[2] for found in self.memory.findings if found[:2] == (old, entry.digest)}
        return any(
            file.digest in (entry.digest, *bad)
            or file.mtime == entry.mtime
            or self.tree.is_rot_of(file.digest, entry.digest)
            for file in (self.disk[other] for other in self.strays - {path})
        )

    def came_with_a_bad_copy(self, path):
        """Its folder has a new name and new mtimes, and all the other files are as they were."""
        digests = [file.digest for file in self.disk.values()]
        for old in self.vacated:
            if basename(old) != basename(path) or dirname(old) in self.disk.folders:
                continue
            pairs = [
                (self.record[other], self.disk.get(f"{dirname(path)}/{basename(other)}"))
                for other in self.neighbours(old, self.record)
            ]
            if (
                len(pairs) >= 2
                and len(pairs) == len(self.neighbours(path, self.disk))
                and size_fits_rot(self.record[old], self.disk[path])
                and not self.may_have_moved_away(old, path)
                and all(
                    file
                    and file.size
                    and file.digest == entry.digest
                    and entry.mtime not in (None, file.mtime)
                    and digests.count(file.digest) == 1
                    and sum(other.digest == file.digest for other in self.record.values()) == 1
                    for entry, file in pairs
                )
            ):
                return True
        return False

    def possible_refusals(self, path):
        """Grounds that fhash may or may not have. A plain edit gives it none."""
        file, entry = self.disk[path], self.record.get(path)
        origins = self.possible_origins(path)
        if not entry and path not in self.inner and file.size and self.is_sound(file.digest):
            return set()
        if file.digest in self.tree.decayed_from or any(looks_rotten(e, file) for e in origins):
            return {CORRUPT, HELD}
        # Its record is held for an mtime that a touched namesake has lost.
        namesakes = (old for old in self.record if old != path and basename(old) == basename(path))
        if any(self.record[old].mtime == file.mtime for old in namesakes):
            origins += [old for old in self.record.values() if old.mtime == file.mtime]
        if file.digest in self.memory.suspected_rot:
            return {CORRUPT, HELD}
        if not file.size and any(looks_rotten(other, file) for other in self.record.values()):
            return {CORRUPT, HELD}
        if path in self.inner and self.inner[path][1].digest != file.digest:
            return {CORRUPT, HELD} if looks_rotten(self.inner[path][1], file) else {HELD}
        origins += [entry] if entry else []
        if not file.size and any(map(self.is_suspect, origins)):
            return {CORRUPT, HELD}
        # What is held under one name is held under all.
        origins += [
            self.record[other]
            for other in self.strays & self.record.keys()
            if file.size and self.disk.has(other, file.digest)
        ]
        if file.digest in self.memory.suspected or any(
            origin.mtime in (None, file.mtime)
            or self.is_suspect(origin)
            or (size_fits_rot(origin, file) and self.may_be_among_copies(path))
            for origin in origins
        ):
            return {HELD}
        namesakes = [old for old in self.vacated if basename(old) == basename(path)]
        return {HELD} if any(map(self.has_copied_neighbour, namesakes)) else set()

    def has_copied_neighbour(self, old):
        return any(
            file.digest == self.record[other].digest and file.mtime != self.record[other].mtime
            for other in self.neighbours(old, self.record)
            for file in self.disk.values()
        )

    def may_be_among_copies(self, path):
        """About half of the files around it, or more, have old content under a new mtime."""
        stamped = {(entry.digest, entry.mtime) for entry in self.record.values()}
        recorded = self.record.digests()
        files = [self.disk[other] for other in self.neighbours(path, self.disk)]
        old = [file for file in files if file.digest in recorded]
        touched = sum((file.digest, file.mtime) not in stamped for file in old)
        touched += sum(
            other not in self.strays and self.record[other].mtime != self.disk[other].mtime
            for other in self.neighbours(path, self.disk)
            if (self.disk[other].digest, self.disk[other].mtime) in stamped
        )
        still_there = sum(other in self.record for other in self.neighbours(path, self.disk))
        is_most = touched > 0 and 2 * touched >= min(len(old), still_there) - 1
        return is_most or self.may_be_alone_among_copies(path)

    def may_be_alone_among_copies(self, path):
        """No neighbour has its old content, so a folder further up may speak for its own."""
        intact = self.disk.keys() - self.strays
        if intact.intersection(self.neighbours(path, self.disk)):
            return False
        stamped = {(entry.digest, entry.mtime) for entry in self.record.values()}
        touched = {p for p in intact if self.record[p].mtime != self.disk[p].mtime}
        touched |= {
            other
            for other in self.strays
            if self.disk[other].digest in self.record.digests()
            and (self.disk[other].digest, self.disk[other].mtime) not in stamped
        }
        for folder in map(str, Path(path).parents):
            count = sum(within(other, folder) for other in touched)
            if count >= 3 and count >= 3 * sum(within(other, folder) for other in intact - touched):
                return True
        return False

    @staticmethod
    def neighbours(path, listing):
        return [other for other in listing if dirname(other) == dirname(path) and other != path]
