"""The model's steps that write the manifest: sum, and update under each of its options."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename, dirname

from model_checking import gist, scope_options, verify
from model_oracle import CHANGED, CORRUPT, HELD, INTACT, looks_rotten, require
from model_tree import MOVES, NAMES, TOPS, scan, within


@dataclass
class Terms:
    """What the options of one run ask for."""

    # Whether it must take a plain change of this path, or must not; None leaves that open.
    takes: Callable[[str], bool | None] = lambda path: True
    names: Callable[[str], bool | None] = lambda path: False  # even if it is corrupt
    releases: Callable[[str], bool | None] = lambda path: False  # even if it is held
    whole: bool = False  # exit 0 says that the manifest is up to date
    reads_all: bool = False
    trusts_moves: bool = False
    keeps_history: bool = True


def may_go_unread(view, path, terms):
    file = view.disk[path]
    origins = [view.record[path]] if path in view.record else []
    if terms.trusts_moves:
        origins += [view.record[old] for old in view.vacated if basename(old) == basename(path)]
    return not terms.reads_all and any(
        (entry.size, entry.mtime) == (file.size, file.mtime) for entry in origins
    )


def check_what_was_taken(archive, view, after, terms):
    """Holds for any new manifest, even that of a killed run."""
    for path, entry in after.items():
        if view.record.has(path, entry.digest):
            continue
        require(path in view.disk, "only the user's files are recorded", path)
        file, outcomes = view.disk[path], view.outcomes[path]
        if entry.digest != file.digest:
            require(entry.digest in view.rivals(path), "a kept digest is the file's own", path)
            is_trusted = terms.trusts_moves and may_go_unread(view, path, terms)
            require(outcomes != {CHANGED} or is_trusted, "a plain change is recorded", path)
        elif terms.names(path) is False:
            seen = archive.memory.is_known_rot(file.digest)
            require(not seen, "rot that was seen is never recorded unless named", path)
            require(outcomes != {CORRUPT}, "rot is never recorded unless named", path)
            released = HELD in outcomes and terms.releases(path) is not False
            require(CHANGED in outcomes or released, "a held change is not recorded", path)
            require(terms.takes(path) is not False, "nothing else is accepted", path)
            if path in view.inner and not {path, view.inner[path][0]} & view.record.keys():
                shown = looks_rotten(inner := view.inner[path][1], file) and file.size
                is_sound = inner.digest == file.digest or file.digest in archive.memory.ever_good
                is_heeded = view.inner[path][0] in after
                require(is_sound or not shown or not is_heeded, "an inner manifest is heeded", path)

    for path, entry in view.record.items():
        if not archive.in_scope(path) or after.has(path, entry.digest):
            continue
        require(not view.disk.has(path, entry.digest), "an intact file keeps its record", path)
        if terms.takes(path) is False and entry.digest not in after.digests():
            heirs = [new for new in view.strays if terms.takes(new) is not False]
            moved = any(entry.digest in view.rivals(new) for new in heirs)
            require(moved or view.is_retyped(path), "nothing else is accepted", path)
    for path in view.strays:
        good = view.outcomes[path] == {CORRUPT} and view.good_digest(path)
        if good and terms.names(path) is False and (terms.whole or view.record.has(path, good)):
            forgiven = view.disk[path].digest in after.digests()
            require(good in after.digests() or forgiven, "rot keeps its good digest", path)


def check_what_was_left(archive, view, after, terms, result):
    left = {path for path, file in view.disk.items() if not after.has(path, file.digest)}
    for path in sorted(left):
        outcomes = view.outcomes[path]
        require(
            not terms.names(path) or view.is_retyped(path), "--accept takes what it names", path
        )
        if view.is_retyped(path) and not terms.whole:
            continue
        if terms.takes(path) and not may_go_unread(view, path, terms):
            require(outcomes != {CHANGED}, "a plain change is recorded", path)
            # Only an unsigned row could say that the rot under a signed mark has been rewritten.
            marks = {entry.digest for entry in view.record.values() if entry.marked}
            needs_name = CORRUPT in outcomes or (view.signed and marks & view.rivals(path))
            require(needs_name or not terms.releases(path), "--accept ends a hold", path)
        if terms.whole and result.code == 0:
            known = archive.memory.is_known_rot(view.disk[path].digest) and not terms.trusts_moves
            unseen = may_go_unread(view, path, terms) and not known
            require(unseen, "exit 0 from update means up to date", path)
    if terms.whole and result.code == 0:
        require(after.keys() == view.disk.keys(), "exit 0 from update means up to date")
        require(after.folders == view.disk.folders, "exit 0 from update means up to date")
        for path in view.disk.keys() - left:
            require(after[path] == view.disk[path], "new metadata is recorded", path)
    if terms.whole and not left:
        require(result.code == 0, "an update that leaves nothing succeeds")

    for path, line in result.findings.items():
        if line["status"] == "corrupt" or line.get("held"):
            outcome = CORRUPT if line["status"] == "corrupt" else HELD
            if path in view.disk and terms.names(path) is False:
                require(outcome in view.outcomes[path], f"only what may be is {outcome}", path)
                if line.get("refused"):
                    require(path in left, "what is refused is not recorded", path)
        if line.get("refused"):
            require(result.code == 1, "a refusal is exit 1", path)


def adopt(archive, view, after, terms, finished):
    """Takes a new manifest as the record, and notes what must outlive it."""
    before, memory = archive.record, archive.memory
    if after != before or after.folders != before.folders:
        require(after.generation > before.generation, "a change makes a new generation")
    if not terms.keeps_history and after.generation != before.generation:
        archive.generations.clear()
        archive.in_history -= before.digests()
        archive.replaced.clear()
    for path in before.keys() | after.keys():
        old, new = before.get(path), after.get(path)
        is_named = terms.names(path) is not False
        if not (old and new and old.digest == new.digest) or is_named:
            archive.replaced.pop(path, None)
            is_edit = old and new and old.digest != new.digest and not is_named
            if is_edit and terms.keeps_history and old.digest in archive.has_parity:
                archive.replaced[path] = (before.generation, old.digest)
    intact = {file.digest for path, file in view.disk.items() if after.has(path, file.digest)}
    memory.ever_good |= intact
    memory.findings = {found for found in memory.findings if not after.has(found[0], found[2])}
    if archive.share and finished:
        archive.has_parity |= intact if terms.reads_all else intact - before.digests()
    archive.has_parity &= after.digests()
    archive.generations[after.generation] = after
    archive.in_history |= after.digests()
    archive.record = after


def record(archive, terms, *command, codes=(0, 1), install=None):
    view = archive.view()
    result = archive.look(view, *command, codes=codes)
    if install and not install(result):
        require(archive.read_record() == archive.record, "update -o leaves the manifest alone")
        return result
    after = archive.read_record()
    for path, entry in after.items():
        was_marked = any(old.marked and old.digest == entry.digest for old in view.record.values())
        if entry.marked and not was_marked and path in view.strays:
            require(CORRUPT in view.outcomes[path], "only rot is called corrupt", path)
            archive.memory.learn(path, entry.digest, view.disk[path], CORRUPT)
    check_what_was_taken(archive, view, after, terms)
    finished = not result.killed and result.code != 2
    if finished:
        check_what_was_left(archive, view, after, terms, result)
    adopt(archive, view, after, terms, finished)
    if finished and terms.whole and archive.view().is_healthy():
        archive.memory.suspected.clear()
    # Rot is forgotten only after the manifest is in place, so a killed acceptance is run again.
    named = [path for path in sorted(view.strays) if terms.names(path) is not False]
    named = [path for path in named if after.has(path, view.disk[path].digest)]
    if result.killed and named:
        archive.kill_next = False
        accept_file(archive, *named)
    return result


def run_update(archive, terms, *options, **how):
    """Sometimes after a dry run, which must say the same and write nothing."""
    command = ("update", archive.operand(), *archive.signing, *options, "--json")
    dry = None
    if archive.noise.random() < 0.25:
        before = scan(".")
        dry = archive.fhash(*command, "-n", **how)
        require(scan(".") == before, "a dry run writes nothing")
    result = record(archive, terms, *command, **how)
    if dry and not result.killed:
        unlike = gist(archive.findings(dry)).items() ^ gist(result.findings).items()
        require(not unlike and dry.code == result.code, "a dry run foretells the real one", unlike)
    return result


def parity_options(archive):
    return ("--parity", archive.share) if archive.share else ()


def begin(archive):
    """The first manifest: from sum, or from a donor's list, which has no mtimes."""
    tree = archive.tree
    tree.plant(archive.burst)
    disk = tree.scan().where(archive.in_scope)
    if archive.signed:
        archive.fhash("keygen", "--no-password", "-o", "k", codes=[0])
    from_list = archive.inside and archive.noise.random() < 0.2
    if from_list:
        archive.share = None
        lines = "".join(f"{file.digest}  {path}\0" for path, file in disk.items())
        Path("list").write_text(lines)
        command = ("convert", "list", "--root", "t")
    else:
        command = ("sum", *scope_options(archive), *parity_options(archive))
    archive.fhash(*command, "-o", archive.manifest, *archive.signing, codes=[0])
    archive.record = first = archive.read_record()
    is_true = first.keys() == disk.keys() and all(disk.has(p, e.digest) for p, e in first.items())
    require(is_true, "a fresh manifest has the files as they are")
    archive.generations[first.generation] = first
    archive.in_history |= first.digests()
    archive.memory.ever_good |= first.digests()
    archive.has_parity = first.digests() if archive.share else set()
    if from_list:
        tree.rot()
        run_update(archive, Terms(takes=lambda path: None), "--add", "t")


def sum_again(archive):
    options = (*scope_options(archive), *parity_options(archive), *archive.signing)
    options += ("-a", ",".join(archive.algorithms()))
    resume = ["--resume"] * (archive.noise.random() < 0.3)
    terms = Terms(whole=True, reads_all=not resume)
    record(archive, terms, "sum", *options, *resume, "-o", archive.manifest)


def update(archive):
    run_update(archive, Terms(whole=True))


def update_resuming(archive):
    run_update(archive, Terms(whole=True), "--resume")


def update_trusting_moves(archive):
    run_update(archive, Terms(whole=True, trusts_moves=True), "--trust-moves")


def update_without_history(archive):
    run_update(archive, Terms(whole=True, keeps_history=False), "--no-history")


def update_parity(archive):
    if archive.kill_next:  # the model could not tell which share is in force
        return
    archive.share = archive.share or "5%"
    run_update(archive, Terms(whole=True), *parity_options(archive))
    view = archive.view()
    archive.has_parity |= {view.disk[path].digest for path in view.disk.keys() - view.strays}


def add_only(archive):
    view = archive.view()

    def takes(path):
        if path not in view.disk or path not in view.record:
            return path in view.disk
        return None if view.disk[path].digest in view.record.digests() else False

    run_update(archive, Terms(takes), "--add-only")


def accept_file(archive, *paths):
    view = archive.view()
    paths = paths or [archive.noise.choice(sorted(view.strays or view.disk))]
    options = [f"--accept=t/{path}" for path in paths]

    def takes(path):
        return path in paths or (None if view.is_retyped(path) else False)

    run_update(archive, Terms(takes, names=paths.__contains__), *options)


def accept_folder(archive, folder=None):
    view = archive.view()
    folders = sorted({dirname(path) for path in view.strays} | {"main"})
    folder = folder or archive.noise.choice(folders)

    def takes(path):
        return within(path, folder) or (None if view.is_retyped(path) else False)

    terms = Terms(takes, releases=takes, whole=folder == ".")
    run_update(archive, terms, f"--accept={os.path.normpath(f't/{folder}')}")


def accept_from(archive):
    """Some of verify's findings, after which the tree may change again."""
    if archive.kill_next:
        verify(archive)
        return
    listed, then = verify(archive).findings, archive.view()
    listed = {path: line for path, line in listed.items() if archive.noise.random() < 0.8}
    if not listed:
        return
    Path("findings").write_text("".join(f"{json.dumps(line)}\n" for line in listed.values()))
    archive.trace.append(f"keep the findings of {sorted(listed)}")
    if archive.noise.random() < 0.3:
        archive.tree.edit()
    now = archive.view()
    sources = {line.get("from") for line in listed.values()}

    def takes(path):
        if path in sources or now.is_retyped(path):
            return None
        if path not in listed:
            return False
        if path in now.disk and not then.disk.has(path, now.disk[path].digest):
            return False
        return now.disk == then.disk or None

    run_update(archive, Terms(takes, names=takes), "--accept-from", "findings")


def accept_since(archive):
    """Work between a check and its acceptance, on a tree that may have findings already."""
    if archive.kill_next:
        verify(archive)
        return
    then = archive.view()
    command = ("verify", archive.operand(), *archive.trusting, "--json")
    report = archive.look(then, *command, codes=(0, 1))
    Path("before").write_bytes(report.out)
    earlier = {*report.findings, *(line.get("from") for line in report.findings.values())}
    planted = {then.disk[path].digest for path in then.strays}
    for _ in range(archive.noise.randint(1, 3)):
        archive.noise.choices(list(MOVES), MOVES.values())[0](archive.tree)
    now = archive.view()
    has_lost_a_finding = any(path in then.disk and path not in now.disk for path in earlier)

    def takes(path):
        if path in earlier:
            return False
        is_renamed = path in now.disk and now.disk[path].digest in planted
        is_renamed |= has_lost_a_finding and path not in now.record
        return None if is_renamed or now.is_retyped(path) else True

    run_update(archive, Terms(takes, releases=takes), "--accept-since", "before")


def change_scope(archive):
    """Takes in the second folder, or leaves out a name."""
    if archive.kill_next:  # the model could not tell which scope is in force
        return
    old = archive.view()
    if archive.tops == TOPS[:1]:
        archive.tops = TOPS
        run_update(archive, Terms(lambda path: within(path, TOPS[1])), "--add", f"t/{TOPS[1]}")
        return
    name = archive.noise.choice(NAMES[:-1])
    if name in archive.excluded:
        return
    archive.excluded.append(name)
    dropped = [path for path in old.record if not archive.in_scope(path)]
    may_refuse = any(path in old.vacated or old.is_suspect(old.record[path]) for path in dropped)
    codes = (0, 1, 2) if may_refuse else (0, 1)
    archive.memory.before_a_run(old)
    run_update(archive, Terms(lambda path: False), "--exclude", name, codes=codes)
    if name not in json.loads(Path(archive.manifest).read_bytes())["scope"].get("exclude", []):
        require(may_refuse and archive.last.code != 0, "a change of scope is made or refused")
        archive.excluded.pop()
    else:
        require(not archive.record.keys() & dropped, "what is left out is dropped")
        rotten = [path for path in dropped if old.record[path].marked and path in old.strays]
        require(not rotten, "rot keeps its good digest", rotten)


def update_elsewhere(archive):
    """The next generation goes to another file, which is then put in place or thrown away."""
    if archive.inside:
        return

    def install(result):
        if result.killed or not Path("next.json").exists() or archive.noise.random() < 0.3:
            Path("next.json").unlink(missing_ok=True)
            return False
        if archive.signed:
            archive.fhash("convert", "next.json", "-o", "next.json", *archive.signing, codes=[0])
            os.rename("next.json.minisig", f"{archive.manifest}.minisig")
        os.rename("next.json", archive.manifest)
        archive.trace.append(f"mv next.json {archive.manifest}")
        return True

    command = ("update", archive.manifest, *archive.trusting, "-o", "next.json", "--json")
    record(archive, Terms(whole=True), *command, install=install)


def settle(archive):
    """Whatever has happened, naming the files brings the archive back to exit 0."""
    accept_folder(archive, "." if archive.tops == ["."] else "main")
    update(archive)
    view = archive.view()
    if strays := sorted(path for path in view.disk if view.outcomes[path] != {INTACT}):
        accept_file(archive, *strays)
        update(archive)
    result = verify(archive)
    require(not result.findings, "an archive can be settled", gist(result.findings))
