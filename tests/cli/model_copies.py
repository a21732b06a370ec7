"""The model of clearing up: a user who does whatever fhash calls safe must lose no content.

Trashes, snapshots and --to folders will be emptied one day, so only what lies elsewhere is kept.
"""

import collections
import itertools
import os
import shutil
from pathlib import Path

import mounting
from harness import LONG_AGO, rot, run, write
from model_archive import run_traced
from model_oracle import require
from model_tree import is_temporary, sha256, within

DISKS = ["home", "archive", "card"]
FOLDERS = ["", "photos", "photos/summer", "old", "zoo"]
NAMES = ["cat.jpg", "dog.jpg", "letter.pdf", "notes.txt", "song.flac"]
DOOMED = [
    ".Trash-1000/files",
    ".local/share/Trash/files",
    ".Trashes/501",
    "$RECYCLE.BIN/S-1-5-21",
    ".snapshots/1/snapshot",
    ".zfs/snapshot/daily",
    "manifest.json.fhash/damaged",
]
WHOLES = ["project/.git/objects", "Album.photoslibrary/originals"]


class Home:
    def __init__(self, noise, trace, cleanup, may_mount):
        self.noise, self.trace, self.cleanup = noise, trace, cleanup
        self.may_mount = may_mount
        self.clock = itertools.count(LONG_AGO, 10)
        self.serial = itertools.count()
        self.mount = None  # only one, since two could hold each other
        self.links = []  # to folders; each may be an operand
        self.to_folders = []  # by name, since a copy of one is one too
        self.kill_next = False
        for disk in DISKS:
            for _ in range(3):
                self.add(disk)
        self.fhash("sum", "archive", "-o", "archive.json")

    def fhash(self, *arguments, kill=False):
        self.last = run_traced(self.trace, self.noise, *arguments, "-j2", kill=kill)
        require(self.last.killed or self.last.code in (0, 1, 2), "a command ends as it should")
        return self.last

    def files(self, *tops):
        """The digest of each regular file, by its real path and not through any view."""
        found = {}
        for top in tops or DISKS:
            for folder, below, names in os.walk(top):
                below[:] = [name for name in below if f"{folder}/{name}" != self.mount]
                for path in (f"{folder}/{name}" for name in names):
                    if not os.path.islink(path) and not is_temporary(path):
                        found[path] = sha256(Path(path).read_bytes())
        return dict(sorted(found.items()))

    def is_doomed(self, path):
        return any(f"/{name}/" in path for name in DOOMED + self.to_folders)

    def kept(self, *tops):
        files = self.files(*tops)
        return {path: digest for path, digest in files.items() if not self.is_doomed(path)}

    def has_view(self, operands):
        return bool(self.mount) or not set(operands) <= set(DISKS)

    # The moves

    def free_path(self, disk=None, folders=FOLDERS):
        folder = Path(disk or self.noise.choice(DISKS), self.noise.choice(folders))
        path = folder / self.noise.choice(NAMES)
        while os.path.lexists(path):
            path = path.with_stem(path.stem + self.noise.choice("xyz"))
        folder.mkdir(parents=True, exist_ok=True)
        return path

    def any_file(self, *tops):
        if not self.kept(*tops):
            self.add(*tops)
        return self.noise.choice(list(self.kept(*tops)))

    def do(self, *command):
        self.trace.append(" ".join(map(str, command)))
        run(*command)

    def add(self, disk=None):
        write(path := self.free_path(disk), self.noise.randbytes(100), next(self.clock))
        self.trace.append(f"add {path}")

    def copy(self):
        self.do("cp", "-p", self.any_file(), self.free_path())

    def copy_into_a_trash(self):
        self.do("cp", "-p", self.any_file(), self.free_path(folders=DOOMED))

    def copy_into_a_whole(self):
        self.do("cp", "-p", self.any_file(), self.free_path(folders=WHOLES))

    def throw_away(self):
        self.do("mv", self.any_file(), self.free_path(folders=DOOMED))

    def hard_link(self):
        self.do("ln", self.any_file(), self.free_path())

    def link_to_a_file(self):
        self.do("ln", "-s", Path(self.any_file()).absolute(), self.free_path())

    def import_the_card(self):
        """Well or badly: by copying, by linking, or into a folder that will be emptied."""
        self.any_file("card")
        how = self.noise.choice(["-a", "-a", "-a", "-al", "-as"])
        place = self.noise.choice(["imports"] * 3 + [self.noise.choice(DOOMED)])
        target = Path("archive", place, f"card{next(self.serial)}")
        target.parent.mkdir(parents=True, exist_ok=True)
        if not self.mount or not within(self.mount, "card"):
            self.do("cp", how, Path("card").absolute(), target)
        if self.noise.random() < 0.5:
            self.record_the_archive()

    def record_the_archive(self):
        Path("archive.json").unlink(missing_ok=True)
        shutil.rmtree("archive.json.fhash", ignore_errors=True)
        self.fhash("sum", "archive", "-o", "archive.json")

    def rot_in_the_archive(self):
        rot(path := self.any_file("archive"))
        self.trace.append(f"rot {path}")

    def view(self, source, place):
        """Shows a folder at another place too."""
        kind = self.noise.choice(
            ["symlink"] + ["bind", "bindfs"] * (self.may_mount and not self.mount)
        )
        self.trace.append(f"{kind} {source} at {place}")
        if kind == "symlink":
            os.symlink(Path(source).absolute(), place)
        else:
            self.cleanup.enter_context(getattr(mounting, kind)(source, place))
            self.mount = place
        return place

    def add_a_view(self):
        source, disk = self.noise.sample(DISKS, 2)
        name = f"view{next(self.serial)}"
        self.links.append(self.view(source, self.noise.choice([name, f"{disk}/{name}"])))

    # The commands

    def wipe(self, top):
        """As `find TOP/ -type f -delete` does."""
        self.trace.append(f"wipe {top}")
        for folder, _, names in os.walk(top):
            for name in names:
                Path(folder, name).unlink(missing_ok=True)

    def check_nothing_is_lost(self, before):
        kept = set(self.kept().values())
        lost = [path for path, digest in before.items() if digest not in kept]
        require(not lost, "doing what fhash called safe loses no content", lost)

    def wipe_if_held(self, source, *options):
        before = self.kept()
        result = self.fhash("missing", source, *options)
        if result.code == 0:
            self.wipe(source)
            self.check_nothing_is_lost(before)
        return result

    def is_plainly_held(self):
        held = {(digest, os.stat(path).st_ino) for path, digest in self.kept("archive").items()}
        on_card = {(digest, os.stat(path).st_ino) for path, digest in self.files("card").items()}
        return bool(on_card) and {d for d, _ in on_card} <= {d for d, _ in held - on_card}

    def missing(self):
        source = self.noise.choice(["card"] * 4 + self.links)
        reference = self.noise.choice(["archive", "archive", "archive.json", ".", *self.links])
        must_pass = (
            reference == "archive" and not self.has_view([source]) and self.is_plainly_held()
        )
        result = self.wipe_if_held(source, "--in", reference)
        require(result.code == 0 or not must_pass, "a card that was copied may be wiped")

    def missing_offline(self):
        """The user vouches for the record, so it is a fresh one, of a disk that shows no other."""
        if self.mount:
            return
        self.record_the_archive()
        before, must_pass = self.kept(), self.is_plainly_held()
        self.do("mv", "archive", "away")
        unread = self.fhash("missing", "card", "--in", "archive.json")
        believed = self.fhash("missing", "card", "--offline", "archive.json")
        self.do("mv", "away", "archive")
        require(unread.code != 0, "only --offline believes a record")
        require(believed.code == 0 or not must_pass, "a card that was copied may be wiped")
        if believed.code == 0:
            self.wipe("card")
            self.check_nothing_is_lost(before)

    def verify_two_copies(self):
        """If both are good, one of them may go."""
        number = next(self.serial)
        first, second = f"home/set{number}", f"archive/set{number}"
        for name in NAMES[:3]:
            write(f"{first}/{name}", self.noise.randbytes(100), next(self.clock))
        self.fhash("sum", first, "-o", f"set{number}.json")
        how = self.noise.choice(["-a", "-al", "view"])
        if how == "view":
            self.view(first, second)
        else:
            self.do("cp", how, first, second)
        roots = self.noise.sample([first, second], 2)
        result = self.fhash("verify", f"set{number}.json", *(f"--root={root}" for root in roots))
        require(result.code == (0 if how == "-a" else 2), "two roots pass only as separate copies")

    def plain_duplicates(self, operands):
        """Files that nothing protects, of one content on several inodes."""
        protected = [*WHOLES, *DOOMED, "set"]
        targets = {os.path.realpath(path) for path in Path().rglob("*") if path.is_symlink()}
        groups = collections.defaultdict(list)
        for path, digest in self.kept(*operands).items():
            is_free = os.stat(path).st_nlink == 1 and not any(name in path for name in protected)
            if is_free and not any(within(os.path.abspath(path), target) for target in targets):
                groups[digest].append(path)
        return [paths for paths in groups.values() if len(paths) > 1]

    def dedup(self, *options):
        """Sometimes after a dry run, or a killed one, which the same command then finishes."""
        operands = self.noise.sample(DISKS + self.links, self.noise.randint(1, 3))
        command = ("dedup", *operands, *options, "--json")
        before, dry = self.files(), None
        if self.kill_next:
            kept = self.kept()
            self.fhash(*command, kill=True)
            self.check_nothing_is_lost(kept)
        elif self.noise.random() < 0.3:
            dry = self.fhash(*command, "-n")
            require(self.files() == before, "a dry run writes nothing")
        result = self.fhash(*command)
        if not self.has_view(operands):
            require(result.code == 0, "clearing up plain folders succeeds", result.err)
            left = self.plain_duplicates(operands)
            require(not left, "plain duplicates are cleared up", left)
            litter = [str(path) for path in Path().rglob("*") if is_temporary(str(path))]
            require(not litter, "a finished run leaves nothing behind", litter)
            if dry:
                planned, done = (
                    {
                        action["path"]
                        for action in some.json["actions"]
                        if action["status"] == status
                    }
                    for some, status in ((dry, "planned"), (result, "done"))
                )
                require(planned == done, "a dry run foretells the real one", planned ^ done)
        return operands

    def move_duplicates(self):
        self.to_folders.append(f"aside{next(self.serial)}")
        to = f"{self.noise.choice(DISKS)}/{self.to_folders[-1]}"
        before = self.kept()
        links = [path for disk in DISKS for path in Path(disk).rglob("*") if path.is_symlink()]
        links = [link for link in links if link.is_file() and not self.is_doomed(str(link))]
        operands = self.dedup("--apply", "move", "--to", to)
        self.check_nothing_is_lost(before)
        after = self.files()
        taken = [
            path for path in before.keys() - after.keys() if any(name in path for name in WHOLES)
        ]
        require(not taken, "a move leaves wholes whole", taken)
        dead = [str(link) for link in links if link.parts[0] in operands and not link.exists()]
        require(not dead, "a move leaves no dead link", dead)

    def link_duplicates(self):
        before = self.files()
        self.dedup("--apply", "hardlink")
        require(self.files() == before, "linking changes no content")


STEPS = {
    Home.add: 2,
    Home.copy: 6,
    Home.copy_into_a_trash: 4,
    Home.copy_into_a_whole: 2,
    Home.throw_away: 2,
    Home.hard_link: 1,
    Home.link_to_a_file: 1,
    Home.import_the_card: 4,
    Home.rot_in_the_archive: 1,
    Home.add_a_view: 1.5,
    Home.missing: 5,
    Home.missing_offline: 1,
    Home.verify_two_copies: 1,
    Home.move_duplicates: 3,
    Home.link_duplicates: 1,
}
