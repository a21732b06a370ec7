"""The drop-in checksum programs, held against the installed GNU coreutils."""

import hashlib
import itertools
import os
import random
import select
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from harness import FHASH, make_tree, run, write

PROGRAMS = ["sha256sum", "sha224sum", "sha384sum", "sha512sum", "sha1sum", "md5sum", "b2sum"]
OURS = str(Path(FHASH).parent / "libexec/fhash")
GNU = "/usr/bin"
GNU_VERSION = subprocess.getoutput(f"{GNU}/sha256sum --version").partition("\n")[0]

any_gnu = pytest.mark.skipif("GNU coreutils" not in GNU_VERSION, reason="needs GNU coreutils")
gnu_9_1 = pytest.mark.skipif(
    not GNU_VERSION.endswith("(GNU coreutils) 9.1"), reason="needs GNU coreutils 9.1"
)

ODD_NAMES = [
    b"a b",
    b" a",
    b"*a",
    b"a) = b",
    b"new\nline",
    b"back\\slash",
    b"cr\r",
    b"\xff",
    b"it's",
]


@pytest.fixture(autouse=True)
def files(in_a_folder_of_its_own):
    make_tree(".", {name: name for name in [b"a", b"b", b"folder/c", *ODD_NAMES]})
    write("empty", "")
    os.symlink("nowhere", "dangling")
    os.symlink("loop", "loop")


def outcome(folder, script, arguments, stdin, locale):
    """Both outputs go to one pipe, so that their order counts; then to one each."""
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "LC_ALL": locale}
    twice = (f"exec 2>&1; {script}", script)
    runs = [run("sh", "-c", s, "sh", *arguments, stdin=stdin, env=env, code=None) for s in twice]
    return [(r.code, r.out.splitlines(keepends=True), r.err.split("\n")) for r in runs]


def same(script, *arguments, stdin=b"input", locale="C.UTF-8"):
    """Runs a shell command with either set of programs. Returns the exit code."""
    assert all(shutil.which(program, path=OURS) for program in PROGRAMS)
    ours, theirs = (outcome(folder, script, arguments, stdin, locale) for folder in (OURS, GNU))
    assert ours == theirs, arguments
    return ours[0][0]


def sum_line(name, content):
    return f"{hashlib.sha256(content).hexdigest()}  {name}\n"


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_name_is_fhash_with_that_algorithm(program):
    path = shutil.which(program, path=OURS)
    assert run(path, "--version").text.startswith(f"{program} (fhash) ")
    assert "This is fhash" in run(path, "-c", "--help", "--nonsense").text
    digest = hashlib.new(program.removesuffix("sum").replace("b2", "blake2b"), b"abc").hexdigest()
    assert run(path, stdin=b"abc").text == f"{digest}  -\n"


@any_gnu
@pytest.mark.parametrize("program", PROGRAMS)
def test_files_of_many_sizes_and_their_check(program):
    chance = random.Random(program)
    sizes = [*range(0, 300, 7), 4096, 70_000, 600_000, 3_000_001]
    make_tree("many", {str(size): chance.randbytes(size) for size in sizes})
    assert same(f"{program} many/* - many/0 | tee list && printf input | {program} -c list") == 0
    assert same(f"{program} --tag many/* | tee list && {program} -c list") == 0


@gnu_9_1
@pytest.mark.parametrize("options", ["", "-b", "-t", "--tag", "-z", "-zb", "--tag -z"])
def test_odd_operands(options):
    troubles = ["missing", "", "folder", "folder/", "a/", "a/b", "dangling", "loop", "n" * 300]
    others = ["-", "empty", "/dev/null", "-", "./folder/../a", "folder//c", "/proc/version"]
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("socket")
    assert same(f'sha256sum {options} "$@"', *ODD_NAMES, *troubles, "socket", *others) == 1


@any_gnu
def test_b2sum_of_every_length_and_their_check_in_one_list():
    sums = "for bits in $(seq 0 8 512); do b2sum -l $bits a; b2sum --tag --len=$bits b; done"
    assert same(f"{sums} | tee list && b2sum -c --strict list && b2sum -l 24 - /dev/null") == 0
    write("b", "changed")
    assert same("b2sum -c -l 8 list") == 1


@gnu_9_1
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_bad_lengths(locale):
    numbers = ["7", "520", "521", "-8", "-0", "+8", " 8", "8 ", "08", "0x10", "1k", "9" * 30]
    words = ["", "x", "it's", "\u00e9\u2019\n\\\x01", b"\xff", "9" * 30 + "x"]
    same('for bits; do b2sum -l "$bits" a; echo $?; done', *numbers, *words, locale=locale)
    lines = ["-l", "--=", "-l 520 -l 8 a", "-l 7 -l 8 a", "-l 520 --tag -t a", "-cl 520 a"]
    same("for line; do b2sum $line; echo $?; md5sum $line; done", *lines, locale=locale)


@gnu_9_1
def test_the_lengths_that_b2sum_reads_from_a_line():
    short, full = (hashlib.blake2b(b"a", digest_size=size).hexdigest() for size in (2, 64))
    lengths = ["16", "016", "020", "0x10", "+16", " 16", "16 ", "16x", "0", "", "17", "-16", "512"]
    tags = [f"-{length}" for length in lengths] + ["", " ", "  ", "\t", "x", "xy", " 16", "-520"]
    digests = [short, full, short + "0", full + "00", "00", "0g", ""]
    lines = [f"BLAKE2b{tag}{gap}(a) = {d}" for tag in tags for gap in ("", " ") for d in digests]
    write("tagged", "\n".join([*lines, "BLAKE2b", "BLAKE2b-"]))
    same("b2sum -cw tagged")
    lines = [digest + rest for digest in digests for rest in ["  a", " a", " *a", "\ta", " ", ""]]
    same('for line; do echo "$line" | b2sum -cw; echo $?; done', *lines)


@gnu_9_1
def test_every_pair_of_options():
    write("list", sum_line("a", b"a") + "junk\n" + sum_line("b", b"x") + sum_line("gone", b""))
    options = [
        "-b",
        "-t",
        "-z",
        "-w",
        "--tag",
        "--quiet",
        "--status",
        "--strict",
        "--ignore-missing",
    ]
    sets = [" ".join(pair) for pair in itertools.product(["", *options], repeat=2)]
    same("for set; do sha256sum $set list; echo $?; sha256sum -c list $set; echo $?; done", *sets)


@gnu_9_1
def test_command_line_syntax():
    write("-b", "a name like an option")
    lines = [
        "--bin a",
        "--ta a",
        "--t",
        "--s",
        "--=",
        "--check=1",
        "-x",
        "-h",
        "--no",
        "a -b",
        "-- -b",
    ]
    same("for line; do sha256sum $line; echo $?; done; POSIXLY_CORRECT=1 sha256sum a -b", *lines)


@gnu_9_1
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_names_in_messages(locale):
    characters = [bytes([byte]) for byte in range(1, 256)]
    characters += [text.encode() for text in ("é", "\u0085", "\u200b", "\u2028", "😀")]
    names = [form % c for c in characters for form in (b"%s", b"%sx", b"x%s", b"x'%sx", b"%s'")]
    chance = random.Random(1)
    pieces = [b"x", b"'", b" ", b"\n", b"$", b"#", b"{", b"\xe2\x82", "é".encode()]
    names += [b"".join(chance.choices(pieces, k=5)) + b"x" for _ in range(500)]
    assert same('sha256sum -- "$@"', *names, locale=locale) == 1


def test_a_quoted_name_means_that_name_to_a_shell():
    # GNU 9.1 misquotes these: an apostrophe within, and something unprintable at the end.
    for name in (b"\n'\n", b"a'\xff", b"\ta'b\x01"):
        message = run(f"{OURS}/sha256sum", name, code=1).err
        assert run("bash", "-c", "printf %s " + message.split(": ")[1]).out == name


def odd_line(chance, algorithm):
    name = chance.choice([b"a", b"a", b"b", b"gone", b"folder", b"-", b"", b"a/b", *ODD_NAMES])
    digest = hashlib.new(algorithm, chance.choice([name] * 5 + [b"input"])).hexdigest().encode()
    digest = chance.choice(
        [digest] * 12 + [digest.upper(), digest[1:], digest + b"0", b"g" + digest[1:]]
    )
    prefix = b""
    if chance.random() < 0.4:
        prefix = b"\\"
        name = name.replace(b"\\", b"\\\\").replace(b"\n", b"\\n").replace(b"\r", b"\\r")
    if chance.random() < 0.3:
        tag = chance.choice([algorithm.upper()] * 6 + [algorithm, "SHA1", "SHA2-256"]).encode()
        line = (
            tag + chance.choice([b" (", b"("]) + name + chance.choice([b") = ", b")=\t"]) + digest
        )
    else:
        line = digest + chance.choice([b"  "] * 4 + [b" *", b" ", b"\t", b"\t*"]) + name
    line = prefix + line
    if chance.random() < 0.3:
        at = chance.choice([0, len(line), chance.randint(0, len(line))])
        noise = chance.choice(
            [b" ", b"\t", b"\0", b"\\", b"#", b"\r", b")", b"\n", b"\xef\xbb\xbf"]
        )
        line = line[:at] + noise + line[at:]
    return line + chance.choice([b"\n"] * 8 + [b"\r\n", b""])


@gnu_9_1
@pytest.mark.parametrize("algorithm", ["sha256", "md5", "sha512"])
def test_seeded_odd_lists(algorithm):
    chance = random.Random(algorithm)
    options = ["-w", "-w", "--quiet", "--status", "--strict", "--ignore-missing"]
    commands = []
    for number in range(60):
        lists = [f"list {number}.{part}" for part in range(3)]
        for name in lists:
            write(name, b"".join(odd_line(chance, algorithm) for _ in range(chance.randint(0, 8))))
        operands = chance.choices(
            [f"'{lists[0]}'", f"'{lists[1]}'"] * 4 + ["-", "-", "gone", "folder"],
            k=chance.randint(0, 3),
        )
        words = " ".join(chance.sample(options, chance.randint(0, 3)) + operands)
        commands.append(f"{algorithm}sum -c {words} <'{lists[2]}'; echo {number}: $?")
    same("\n".join(commands))


@gnu_9_1
@pytest.mark.parametrize(
    "script",
    [
        "sha256sum a >/dev/full",
        "sha256sum -z a >/dev/full",
        "sha256sum a gone >&-",
        "sha256sum gone >&-",
        "sha256sum - - <&-",
        "sha256sum -c <&-",
        "sha256sum <folder",
        "sha256sum -c <folder",
        "sha256sum a | sha256sum -c >/dev/full",
        "(sha256sum a; echo junk) | sha256sum -c 2>/dev/full",
    ],
)
def test_broken_descriptors(script):
    assert same(script) == 1


@any_gnu
def test_fifos_are_read_in_their_turn():
    os.mkfifo("first")
    os.mkfifo("second")
    assert same("(echo 1 >first; echo 2 >second) & sha256sum a first b second /dev/stdin") == 0
    write("list", sum_line("first", b"1\n"))
    assert same("(echo 1 >first; sha256sum a >second) & sha256sum -c list second") == 0


@any_gnu
def test_the_output_among_the_operands():
    assert same("sha256sum a b sums a >sums && cat sums") == 0


def test_a_list_from_a_pipe_is_answered_line_by_line():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([f"{OURS}/sha256sum", "-c"], **pipes) as process:
        for name in ("a", "b"):
            process.stdin.write(sum_line(name, name.encode()).encode())
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline().decode() == f"{name}: OK\n"
    assert process.returncode == 0


def test_each_write_is_whole_lines_that_a_pipe_keeps_together():
    names = ["./" * (number % 50) + "a" for number in range(600)]
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with ours, subprocess.Popen([f"{OURS}/sha256sum", *names], stdout=theirs):
        theirs.close()
        writes = list(iter(lambda: ours.recv(1 << 20), b""))
    assert all(len(piece) <= select.PIPE_BUF and piece.endswith(b"\n") for piece in writes)
    assert b"".join(writes).decode() == "".join(sum_line(name, b"a") for name in names)


def test_an_endless_line_fails_the_list():
    assert (
        "/dev/zero: a line is longer than" in run(f"{OURS}/md5sum", "-c", "/dev/zero", code=1).err
    )
