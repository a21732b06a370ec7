"""The model's archive: a tree with its manifest, and all that is known about the two."""

import functools
import json
import os
import shlex
import shutil
import signal
from pathlib import Path

from harness import fhash, run
from model_oracle import CORRUPT, HELD, Memory, View, parse_manifest, require
from model_tree import MANIFEST, TOPS, Tree, is_temporary, within

# strace passes over a name with a question mark where the architecture lacks that call.
KILL_POINTS = [
    ("?rename,?renameat,renameat2", 4),
    ("?rename,?renameat,renameat2", 2),
    ("fsync,fdatasync,syncfs", 6),
    ("write,pwrite64,writev", 4),
    ("?unlink,unlinkat,?rmdir", 3),
    ("?link,linkat,?mkdir,mkdirat", 2),
]
# As the time of the last scan, these make every ctime look older, or newer, on any day.
AFTER_EVERY_CTIME, BEFORE_EVERY_CTIME = 4_000_000_000, 1_700_000_000


@functools.cache
def can_kill():
    if os.environ.get("FHASH_SANITIZE") or not shutil.which("strace"):
        return False
    return run("strace", "-o", os.devnull, "true", code=None).code == 0


def run_traced(trace, noise, *arguments, kill=False, **options):
    """Runs fhash, and with `kill` ends it at a seeded system call, if it gets that far."""
    under, remark = (), ""
    if kill:
        calls, most = noise.choice(KILL_POINTS)
        fault = f"inject={calls}:signal=KILL:when={noise.randint(1, most)}"
        under = ("strace", "-f", "-qq", "-o", os.devnull, "-e", f"trace={calls}", "-e", fault)
        remark = f", under {fault}"
    result = fhash(*arguments, under=under, code=None, **options)
    result.killed = kill and result.code in (-signal.SIGKILL, 128 + signal.SIGKILL)
    command = shlex.join(map(str, arguments)).replace("\n", "\\n")
    trace.append(f"fhash {command}  # exit {result.code}{remark}")
    return result


class Archive:
    def __init__(self, noise, trace):
        self.noise, self.trace = noise, trace
        self.tree = Tree(noise, trace)
        self.memory = Memory()
        self.inside = noise.random() < 0.5
        self.manifest = f"t/{MANIFEST}" if self.inside else MANIFEST
        self.signed = noise.random() < 0.2
        self.signing = ("--sign", "k.key") if self.signed else ()
        self.trusting = ("--pubkey", "k.pub") if self.signed else ()
        self.tops = TOPS[:1] if not self.inside and noise.random() < 0.4 else ["."]
        self.excluded = []
        self.share = noise.choice([None, "2%", "10%"])
        self.burst = noise.random() < 0.25
        # Real rot leaves the ctime alone. So does none of the moves that only a ctime gives away.
        self.scan_time = BEFORE_EVERY_CTIME
        if not self.burst and noise.random() < 0.5:
            self.scan_time = AFTER_EVERY_CTIME

        self.record = None
        self.generations = {}  # those that can be rebuilt
        self.in_history = set()  # the digests that the manifest or its history must have
        self.has_parity = set()
        self.repairable = set()  # (good digest, bad digest), as fhash has promised
        self.replaced = {}  # for a path, the generation and the digest whose parity must stay
        self.scrubbed = set()  # (path, digest) of the rot that the file `state` knows
        self.kill_next = False
        self.was_killed = False
        self.last = None

    def in_scope(self, path):
        return any(within(path, top) for top in self.tops) and not any(
            name in self.excluded for name in path.split("/")
        )

    def view(self):
        disk = self.tree.scan().where(self.in_scope)
        return View(self.record, disk, self.tree, self.memory, self.signed)

    def read_record(self):
        return parse_manifest(Path(self.manifest).read_bytes())

    def algorithms(self):
        return json.loads(Path(self.manifest).read_bytes()).get("algorithms", ["sha256"])

    def operand(self):
        return self.noise.choice([self.manifest, "t"]) if self.inside else self.manifest

    def is_own(self, path):
        """Whether a finding is about a file of fhash's rather than the user's."""
        return is_temporary(path) or f"{MANIFEST}." in path

    def fhash(self, *arguments, codes=(0, 1), may_kill=False):
        kill = may_kill and self.kill_next
        env = {"SOURCE_DATE_EPOCH": str(self.scan_time)}
        self.last = run_traced(self.trace, self.noise, *arguments, kill=kill, env=env)
        self.was_killed |= self.last.killed
        is_expected = self.last.killed or self.last.code in codes
        require(is_expected, "a command ends as it should", self.last.err)
        return self.last

    def look(self, view, *arguments, **options):
        """Runs a command that reads the tree and may remember what it finds."""
        self.memory.before_a_run(view)
        jobs = self.noise.choice(["-j1", "-j2"])
        result = self.fhash(*arguments, jobs, may_kill=True, **options)
        result.findings = {} if result.killed else self.findings(result)
        for path, line in result.findings.items():
            if path not in view.disk or not (good := view.blamed(line)):
                continue
            file = view.disk[path]
            if line["status"] == "corrupt" or line.get("held"):
                outcome = CORRUPT if line["status"] == "corrupt" else HELD
                self.memory.learn(path, good, file, outcome)
            if line.get("repairable") and good in self.has_parity:
                self.repairable.add((good, file.digest))
        return result

    def findings(self, result):
        lines = [line for line in result.json_lines if "status" in line]
        own = [line for line in lines if "parity_of" in line or self.is_own(line["path"])]
        result.own_findings = [line for line in own if line["status"] != "ok"]
        lines = [line for line in lines if line not in own]
        findings = {line["path"]: line for line in lines}
        require(len(findings) == len(lines), "each path has one verdict")
        return findings
