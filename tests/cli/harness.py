"""Running the built program, and making small trees for it. FHASH names the program."""

import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
FHASH = os.path.abspath(os.environ.get("FHASH", PROJECT / "build/release/fhash"))
LONG_AGO = 1_600_000_000  # an mtime that no scan finds too recent to trust

# Sanitizers need much address space and many descriptors, and cannot run under QEMU or strace.
unsanitized = pytest.mark.skipif(
    bool(os.environ.get("FHASH_SANITIZE")), reason="cannot run under a sanitizer"
)
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


class Run:
    """A finished command. `out` is bytes, since names are; `text` and `err` are for reading."""

    def __init__(self, process):
        self.code = process.returncode
        self.out = process.stdout or b""
        self.text = os.fsdecode(self.out)
        self.err = os.fsdecode(process.stderr or b"")

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def verdicts(self):
        """From --json: each reported path's status."""
        return {line["path"]: line["status"] for line in self.json_lines if "status" in line}


def run(*command, code=0, stdin=b"", env=None, timeout=120, **options):
    """Runs a command and holds it to an exit code; None takes any."""
    options.setdefault("stdout", subprocess.PIPE)
    options["input" if isinstance(stdin, bytes) else "stdin"] = stdin
    process = subprocess.run(
        [word if isinstance(word, bytes) else str(word) for word in command],
        stderr=subprocess.PIPE,
        env={**os.environ, **(env or {})},
        timeout=timeout,
        check=False,
        **options,
    )
    result = Run(process)
    assert code in (None, result.code), f"exit {result.code}\n{result.text[-2000:]}{result.err}"
    assert "Sanitizer" not in result.err and "runtime error:" not in result.err, result.err
    return result


def fhash(*arguments, under=(), **options):
    """`under` is a command to put in front, such as ("strace", "-f")."""
    return run(*under, FHASH, *arguments, **options)


def unprivileged(*arguments, **options):
    """As a user whom permissions bind: root gives up the capabilities that override them."""
    caps = "-dac_override,-dac_read_search,-fowner,-chown,-sys_admin"
    drop = ("setpriv", f"--bounding-set={caps}", f"--inh-caps={caps}")
    return fhash(*arguments, under=drop if os.geteuid() == 0 else (), **options)


def on_terminal(*arguments, env=None):
    """Everything that the program writes when both of its outputs are a terminal."""
    leader, follower = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})}
    command = [FHASH, *map(str, arguments)]
    with subprocess.Popen(command, stdout=follower, stderr=follower, env=environment):
        os.close(follower)
        seen = b""
        try:
            while piece := os.read(leader, 65536):
                seen += piece
        except OSError:  # how a terminal says that the other side has closed
            pass
    os.close(leader)
    return seen


def write(path, content, mtime=LONG_AGO):
    path = Path(os.fsdecode(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    if mtime is not None:
        os.utime(path, (mtime, mtime))
    return path


def edit(path, content):
    """Rewrites a file under an mtime that it has not had, as a person's edit does."""
    return write(path, content, int(os.stat(path).st_mtime) + 100_003)


def make_tree(root, files):
    """`files` maps relative names to content. Each file gets an old mtime of its own."""
    Path(root).mkdir(parents=True, exist_ok=True)
    for index, (name, content) in enumerate(files.items()):
        write(Path(root) / os.fsdecode(name), content, LONG_AGO + index)
    return Path(root)


def rot(path):
    """Flips a bit and leaves size and mtime as they were."""
    path = Path(path)
    before = path.stat()
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def entries_of(manifest):
    return {entry["path"]: entry for entry in json.loads(Path(manifest).read_bytes())["entries"]}


def usable_kernels(algorithm="sha256"):
    (row,) = (a for a in fhash("info", "--json").json["algorithms"] if a["name"] == algorithm)
    return [kernel["name"] for kernel in row["kernels"] if kernel["supported"]]
