import hashlib
import json
import os
import random
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import (
    FHASH,
    entries_of,
    fhash,
    make_tree,
    needs,
    on_terminal,
    run,
    unprivileged,
    unsanitized,
    usable_kernels,
    write,
)

AWKWARD_NAMES = [
    b"new\nline",
    b"carriage\r",
    b"back\\slash",
    b"-dash",
    b"\x1b[31mred",
    b"\xff\xfe",
    b"c1\xc2\x9b",
    b"[a,b]",
    b"++",
    b"verify",
    b"%s{}",
    b" spaced ",
]


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def listed(result):
    return [line[66:] for line in result.text.splitlines()]


def coreutils_lines(folder, *options):
    found = run("find", folder, "-type", "f", "-print0").out.split(b"\0")[:-1]
    return run("xargs", "-0", "sha256sum", *options, stdin=b"\0".join(sorted(found))).out


def evict(folder):
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        with path.open("rb") as file:
            os.fdatasync(file)
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Sizes on both sides of every threshold: blocks, reads, mapping, big files and windows."""
    noise = random.Random(1)
    sizes = [*range(0, 130, 7), *(noise.randrange(20_000) for _ in range(300))]
    sizes += [2**power + step for power in (12, 16, 17, 19, 21, 23) for step in (-1, 0, 1)]
    files = {f"{i % 7}/{i % 3}.d/{i}": noise.randbytes(size) for i, size in enumerate(sizes)}
    return make_tree(tmp_path_factory.mktemp("mixed"), {**files, "0.txt": "a", "0-": "b", "00": ""})


@pytest.mark.parametrize("kernel", usable_kernels())
def test_every_kernel_prints_what_sha256sum_does(mixed, kernel):
    result = fhash("sum", mixed, "--kernel", kernel, "-v")
    assert result.out == coreutils_lines(mixed)
    assert result.err.count(" kernel ") == 1 and f"kernel {kernel}:" in result.err


def test_jobs_and_io_methods_give_the_same_manifest(mixed):
    fixed = {"SOURCE_DATE_EPOCH": "1767323045"}
    manifests = {
        fhash("sum", mixed, "--format=json", f"-j{jobs}", "--io", io, env=fixed).out
        for jobs in (1, 2, 7)
        for io in ("auto", "mmap", "read")
    }
    (manifest,) = manifests
    assert json.loads(manifest)["created"] == "2026-01-02T03:04:05Z"


def test_a_cold_tree_gives_the_same_lines(mixed):
    expected = coreutils_lines(mixed)
    evict(mixed)
    assert fhash("sum", mixed).out == expected


@unsanitized
@needs("qemu-x86_64")
@pytest.mark.parametrize(
    ("cpu", "kernel"), [("qemu64", "sse2-x4"), ("SandyBridge", "avx-x4"), ("Haswell", "avx2-x8")]
)
def test_older_processors_get_a_kernel_that_they_have(cpu, kernel):
    if "sse2-x4" not in usable_kernels():
        pytest.skip("built without assembly")
    make_tree("t", {f"d/{i}": bytes([i]) * (3000 + i) for i in range(60)})
    qemu = ("qemu-x86_64", "-cpu", cpu)
    result = fhash("sum", "t", "-v", "-j1", under=qemu)
    assert result.out == coreutils_lines("t")
    assert f"kernel {kernel}:" in result.err
    assert "cannot run" in fhash("sum", "t", "--kernel", "shani-x1", under=qemu, code=2).err


@needs("fsverity")
@pytest.mark.parametrize("size", [0, 1, 4096, 4097, 2**19, 2**19 + 1, 2**21 + 5, 2**26 + 4097])
def test_fsverity_equals_the_tool(size):
    content = (random.Random(size).randbytes(100_003) * (size // 100_003 + 1))[:size]
    write("f", content)
    digest = run("fsverity", "digest", "--compact", "f").text.strip()
    for io in ("mmap", "read"):
        assert fhash("sum", "-a", "fsverity", "--io", io, "f").text == f"FSVERITY (f) = {digest}\n"
    assert digest in fhash("sum", "-a", "fsverity", stdin=content).text


@pytest.mark.parametrize(
    ("ours", "theirs"), [((), ()), (("--format", "bsd"), ("--tag",)), (("-z",), ("-z",))]
)
def test_awkward_names_are_written_as_sha256sum_writes_them(ours, theirs):
    make_tree("t", {name: name for name in AWKWARD_NAMES})
    assert fhash("sum", "t", *ours).out == coreutils_lines("t", *theirs)


def test_operands_arrive_untouched_and_in_order():
    make_tree(".", {name: name for name in AWKWARD_NAMES})
    assert fhash("sum", "--", *AWKWARD_NAMES).out == run("sha256sum", "--", *AWKWARD_NAMES).out


def test_awkward_names_survive_a_manifest_and_never_reach_a_terminal_raw():
    make_tree(b"t\xff".decode(errors="surrogateescape"), {name: name for name in AWKWARD_NAMES})
    os.symlink(b"\xfe", b"t\xff/link")
    fhash("sum", b"t\xff", "-o", "m.json")
    assert json.loads(Path("m.json").read_text("utf-8"))["count"] == len(AWKWARD_NAMES) + 1
    assert fhash("verify", "m.json", "--json").json["summary"]["ok"] == len(AWKWARD_NAMES) + 1
    for command in (["sum", "."], ["verify", "-v", "m.json"], ["sum", ".", "--format", "json"]):
        shown = on_terminal(*command, "--color=never", "--no-progress").decode("utf-8")
        assert not set(shown.replace("\r\n", "")) & set("\x1b\x9b\r")


def test_standard_input_pipes_and_links_as_operands():
    assert fhash("sum", stdin=b"abc").text == f"{sha256(b'abc')}  -\n"
    assert fhash("sum", "--format", "json", stdin=b"abc").json["entries"][0]["digest"] == sha256(
        b"abc"
    )
    write("file", "abc")
    os.symlink("file", "link")
    os.mkfifo("first")
    os.mkfifo("second")
    with subprocess.Popen("echo 1 >first; echo 2 >second", shell=True):
        lines = fhash("sum", "first", "link", "second", "/dev/null").text.split()
    assert lines[::2] == [sha256(content) for content in (b"1\n", b"abc", b"2\n", b"")]


def test_a_file_whose_size_says_nothing_is_read_to_its_end():
    for io in ("auto", "mmap"):
        for path in ("/proc/version", "/sys/devices/system/cpu/online"):
            assert fhash("sum", "--io", io, path).text[:64] == sha256(Path(path).read_bytes())


def test_special_files_and_links_are_recorded_but_not_read():
    make_tree("t", {"d/file": "x"})
    os.mkfifo("t/fifo")
    os.symlink("nowhere", "t/dangling")
    os.symlink(".", "t/d/self")
    assert listed(fhash("sum", "t")) == ["t/d/file"]
    fhash("sum", "t", "-o", "m.json")
    types = {path: entry["type"] for path, entry in entries_of("m.json").items()}
    assert types == {
        "d": "dir",
        "d/file": "file",
        "d/self": "symlink",
        "dangling": "symlink",
        "fifo": "fifo",
    }

    os.symlink("d/file", "t/link")
    followed = fhash("sum", "-L", "t")
    assert listed(followed) == ["t/d/file", "t/link"]
    assert "t/d/self" in followed.err and "loop" in followed.err


@unsanitized
def test_deep_and_long_paths_with_few_descriptors():
    os.mkdir("t")
    folder = os.open("t", os.O_RDONLY)
    for _ in range(40):
        os.mkdir("d" * 130, dir_fd=folder)
        for name in "abcdefgh":
            file = os.open(name, os.O_CREAT | os.O_WRONLY, dir_fd=folder)
            os.write(file, b"x" * 70_000)
            os.close(file)
        folder, parent = os.open("d" * 130, os.O_RDONLY, dir_fd=folder), folder
        os.close(parent)
    os.close(folder)
    few = ("prlimit", "--nofile=20")
    for follow in ((), ("-L",)):
        assert fhash("sum", "t", "-j8", *follow, under=few).text.count(sha256(b"x" * 70_000)) == 320
    fhash("sum", "t", "-o", "m.json", under=few)
    assert fhash("verify", "m.json", "--json", under=few).json["summary"]["ok"] == 360


def test_what_cannot_be_read_is_named_and_the_rest_is_done():
    make_tree("t", {"a": "1", "closed/b": "2", "secret": "3", "z": "4"})
    os.chmod("t/closed", 0)
    os.chmod("t/secret", 0)
    result = unprivileged("sum", "t", "absent", code=2)
    assert listed(result) == ["t/a", "t/z"]
    for line in ("t/closed: Permission denied", "t/secret: Permission denied", "absent: No such"):
        assert line in result.err
    unprivileged("sum", "t", "-o", "m.json", code=2)
    assert "digest" not in entries_of("m.json")["secret"]
    os.chmod("t/secret", 0o644)
    assert fhash("verify", "m.json", "--json", code=2).verdicts["secret"] == "unreadable"


@pytest.mark.parametrize(
    ("patterns", "left"),
    [
        (["*.o"], "a.c build/x src/build src/deep/c.c"),
        (["/a.*"], "build/x src/b.o src/build src/deep/c.c"),
        (["build/"], "a.c a.o src/b.o src/build src/deep/c.c"),
        (["src/*.c"], "a.c a.o build/x src/b.o src/build src/deep/c.c"),
        (["src/**/*.[co]"], "a.c a.o build/x src/build"),
        (["src/**", "[ab]*"], ""),
        (["*.o", "!b.o", "deep"], "a.c build/x src/b.o src/build"),
    ],
)
def test_excludes_follow_gitignore(patterns, left):
    make_tree(
        "t", dict.fromkeys(["a.c", "a.o", "build/x", "src/b.o", "src/build", "src/deep/c.c"], "")
    )
    expected = [f"t/{name}" for name in left.split()]
    assert listed(fhash("sum", "t", *(f"--exclude={glob}" for glob in patterns))) == expected
    write("ignore", "\ufeff# comment\r\n" + "".join(f"{glob} \r\n" for glob in patterns))
    assert listed(fhash("sum", "t", "--exclude-from", "ignore")) == expected


def test_files_from():
    make_tree(".", {"b": "", "a\nb": "", "d/c": ""})
    assert listed(fhash("sum", "--files-from", "-", stdin=b"d\r\n\nb")) == ["d/c", "b"]
    assert fhash("sum", "-0z", "--files-from", "-", stdin=b"a\nb\0").out.endswith(b"  a\nb\0")
    assert fhash("sum", "--files-from", "/dev/null", stdin=b"not to be hashed").out == b""


def test_the_output_is_left_out():
    make_tree("t", {"a": "1"})
    for _ in range(2):
        fhash("sum", *Path("t").iterdir(), "-o", "t/SUMS")
        fhash("sum", "t", "-o", "t/SUMS")
        assert Path("t/SUMS").read_text() == f"{sha256(b'1')}  t/a\n"
    with open("t/SUMS", "wb") as redirected:
        fhash("sum", "t", stdout=redirected)
    assert Path("t/SUMS").read_text() == f"{sha256(b'1')}  t/a\n"


def test_a_mistyped_command_overwrites_nothing():
    write("precious", "data")
    assert "stays as it was" in fhash("sum", "precious", "-o", "precious", code=2).err
    fhash("sum", "/etc/passwd", "precious", "-o", "precious", code=2)
    fhash("sum", "--files-from", "/dev/null", "-o", "precious", code=2)
    fhash("sum", "absent", "-o", "precious", code=2)
    fhash("sum", "absent", "-o", "precious", "--format", "json", code=2)
    assert os.listdir(".") == ["precious"] and Path("precious").read_text() == "data"


def test_a_replaced_output_keeps_its_mode_and_its_link():
    write("a", "1")
    write("private", "").chmod(0o600)
    os.symlink("private", "link")
    fhash("sum", "a", "-o", "link")
    assert Path("link").is_symlink() and Path("private").stat().st_mode & 0o777 == 0o600
    assert sha256(b"1") in Path("private").read_text()


def test_a_full_disk_is_trouble_and_a_closed_pipe_is_quiet():
    write("a", "1")
    with open("/dev/full", "wb") as full:
        assert "No space left" in fhash("sum", "a", stdout=full, code=2).err
    reader, writer = os.pipe()
    os.close(reader)
    assert fhash("sum", "a", stdout=writer, code=-signal.SIGPIPE).err == ""
    os.close(writer)
    run("sh", "-c", '"$0" sum a >&-', FHASH, code=2)


@needs("findmnt")
def test_holes_in_memory_are_not_filled():
    if run("findmnt", "-nt", "tmpfs", "/dev/shm", code=None).code != 0:
        pytest.skip("/dev/shm is not a tmpfs")
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as sparse:
        sparse.truncate(2**23)
        assert fhash("sum", sparse.name).text[:64] == sha256(bytes(2**23))
        assert os.stat(sparse.name).st_blocks == 0


def test_hard_links_are_read_once():
    write("t/0", b"x" * 2**20)
    for i in range(1, 9):
        os.link("t/0", f"t/{i}")
    result = fhash("sum", "t")
    assert result.out == coreutils_lines("t")
    assert " 1.0 MiB read" in result.err or " 2.0 MiB read" in result.err  # twice if just written


def test_a_terminal_gets_progress_and_nothing_else_does():
    write("a", b"x" * 2**20)
    assert b" left" in on_terminal("sum", "a", "--bwlimit", "1M")
    assert b"\x1b" not in on_terminal("sum", "a", "--bwlimit", "2M", "--no-progress")
    assert fhash("sum", "a", "--bwlimit", "2M").err == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no command"),
        (["summ"], "the commands are sum"),
        (["sum", "--nonsense"], "unknown option --nonsense"),
        (["sum", "-o"], "needs a value"),
        (["sum", "-a", "sha257"], "sha512-256"),
        (["sum", "--kernel", "mmx-x2"], "portable"),
        (["sum", "-j", "0"], "from 1 to"),
        (["sum", "--bwlimit", "fast"], "not a size"),
        (["sum", "--format", "xml"], "gnu, bsd, json or hashdeep"),
        (["sum", "--shard", "5/4"], "K from 1 to N"),
        (["sum", "--exclude-from", "/absent"], "No such file"),
        (["sum", "--xattrs"], "needs a manifest"),
        (["sum", "-z", "--format", "json"], "-z"),
        (["verify", "--pubkey", "", "m.json"], "empty word"),
        (["info", "absent.json"], "No such file"),
        (["bench", "extra"], "no operands"),
    ],
)
def test_bad_usage_is_exit_2_with_the_cause(arguments, message):
    assert message in fhash(*arguments, code=2).err


def test_help_and_version():
    assert "Examples:" in fhash("--help").text and "Examples:" in fhash("sum", "-h").text
    assert fhash("--version").text.startswith("fhash ")


@unsanitized
@needs("strace", "lsblk", "findmnt")
def test_a_disk_that_seeks_slowly_gets_long_read_ahead():
    device = run("findmnt", "-no", "SOURCE", "--target", ".").text.strip()
    if run("lsblk", "-dno", "ROTA", device, code=None).text.strip() != "1":
        pytest.skip("this disk does not claim to rotate")
    make_tree("t", {str(i): bytes([i]) * 3_000_000 for i in range(12)})
    expected = coreutils_lines("t")
    evict("t")
    slow = ("-e", "trace=pread64,fadvise64", "-e", "inject=pread64:delay_exit=5000")
    assert fhash("sum", "t", under=("strace", "-fo", "trace", *slow)).out == expected
    if ", 1, 2999999" not in Path("trace").read_text():  # the read that times a seek
        pytest.skip("the files stayed in the cache")
    assert "POSIX_FADV_WILLNEED" in Path("trace").read_text()
