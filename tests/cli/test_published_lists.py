"""verify with lists as they are really published, and with dpkg's."""

import base64
import hashlib
import os
import random
import shutil
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, write

FILES = {"a.txt": "one", "b-" * 25 + "long.tar.gz": "two", "sub/d.txt": "three"}


def digest(content, algorithm="sha256"):
    return hashlib.new(algorithm, content.encode()).hexdigest()


def lines(form="{hex}  {name}\n", algorithm="sha256", files=FILES):
    def line(name, content):
        text = digest(content, algorithm)
        encoded = base64.b64encode(bytes.fromhex(text)).decode()
        return form.format(hex=text, base64=encoded, name=name, size=len(content))

    return "".join(line(*item) for item in files.items())


def verify(*arguments, **options):
    return fhash("verify", "--json", "-v", *arguments, **options)


def statuses(*arguments, **options):
    return [line["status"] for line in verify(*arguments, **options).json_lines[:-1]]


def finds_only_the_damage(*arguments):
    assert statuses(*arguments) == ["ok"] * 3
    rot("a.txt")
    assert statuses(*arguments, "--ignore", "missing", code=1) == ["modified", "ok", "ok"]


@pytest.fixture(autouse=True)
def tree(in_a_folder_of_its_own):
    make_tree(".", FILES)


PUBLISHED = {
    "exactfile": "; by a tool\r\n\r\n" + lines("{hex} ?SHA256*{name}\r\n"),
    "distinfo": "TIMESTAMP = 1\n" + lines("SHA256 ({name}) = {base64}\nSIZE ({name}) = {size}\n"),
    "base64": lines("{base64}  {name}\n", "sha384"),
    "dsc": "Format: 3.0\nChecksums-Sha256:\n"
    + lines(" {hex} {size} {name}\n")
    + "Files:\n"
    + lines(" {hex} {size} {name}\n", "md5"),
    "gentoo": lines("DIST {name} {size} BLAKE2B {hex}\n", "blake2b"),
    "heading": "### B2SUMS:\n" + lines(algorithm="blake2b"),
    "unnamed blake2b": lines(algorithm="blake2b"),
    "prefix": lines("sha256:{hex} {name}\n"),
    "padded": lines("{hex}      {name}\n"),
    "joined": lines("{hex} {name}\n").replace(" a.txt", " ./a.txt").replace(" sub", " *sub"),
    "certutil": lines("SHA256 hash of file {name}:\r\n{hex}\r\n"),
    "german": lines("SHA256-Hash von {name}:\r\n{hex}\r\nCertUtil: -hashfile-Befehl wurde\r\n"),
    "select": "Path Hash\r\n---- ----\r\n" + lines("C:\\My Files\\{name}   {hex}\r\n"),
    "json": "[" + lines('{{"Hash": "{hex}", "Path": "{name}"}},\r\n').rstrip(",\r\n") + "]",
}


@pytest.mark.parametrize("kind", PUBLISHED)
def test_a_published_list(kind):
    write("list", PUBLISHED[kind])
    finds_only_the_damage("list")


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(command.split(), marks=needs(command.split()[0]), id=command)
        for command in [
            "b2sum",
            "b2sum -l 256",
            "b2sum --tag",
            "b3sum",
            "xxhsum",
            "xxhsum -H3",
            "rhash --sfv",
            "rhash --crc32 --simple",
            "rhash --bsd --crc32 --sha256",
            "md5deep -j0 -zl",
            "fsverity digest",
            "gpg --no-options --homedir . --print-md md5",
            "gpg --no-options --homedir . --print-md sha1",
            "gpg --no-options --homedir . --print-md sha512",
            "gpg --no-options --homedir . --print-mds",
        ]
    ],
)
def test_a_list_of_a_real_tool(command):
    write("list", run(*command, *FILES).out)
    finds_only_the_damage("list")


def test_a_wrong_guess_in_a_long_list_keeps_the_order():
    files = {f"many/{n}": str(n) for n in range(3000)}
    make_tree(".", files)
    listed = lines(algorithm="blake2b", files={"gone": "", **files}).encode()
    rot("many/0")
    result = verify("-", stdin=listed, code=1)
    assert list(result.verdicts) == ["gone", *files]
    assert list(result.verdicts.values()) == ["missing", "modified", *["ok"] * 2999]


def test_a_file_that_can_be_forged_does_not_change_the_algorithm():
    write("list", fhash("sum", "-a", "xxh128", *FILES).out)
    result = verify("list", code=2)
    assert result.verdicts == {} and "-a xxh128" in result.err
    finds_only_the_damage("list", "-a", "xxh128")

    descriptor = bytes([1, 1, 12, 0]).ljust(256, b"\0")  # of an empty file, for fs-verity
    write("list", f"sha256:{hashlib.sha256(descriptor).hexdigest()} empty\n")
    write("empty", "")
    assert statuses("list") == ["ok"]
    write("empty", descriptor)
    assert statuses("list", code=1) == ["modified"]


def test_an_algorithm_that_we_lack_is_named():
    result = verify(write("SM3SUMS", lines()), code=2)
    assert result.verdicts == {} and "SM3, which fhash lacks" in result.err


@pytest.mark.parametrize("lost", [" a.txt", "a.txt ", "*a.txt"])
def test_a_padded_name_is_not_a_namesake_that_is_listed_too(lost):
    listed = lines(files={lost: "one", "a.txt": "one"})
    assert statuses(write("list", listed), code=1) == ["missing", "ok"]
    assert statuses("-", stdin=listed.encode(), code=1) == ["missing", "ok"]


@pytest.mark.parametrize("listed", ["/nonexistent/out/app", "-", "C:\\out\\app"])
def test_a_sidecar_is_about_the_file_beside_it(listed):
    write("sub/d.txt.sha256", lines(files={listed: "three"}))
    result = verify("sub/d.txt.sha256")
    assert result.verdicts == {"d.txt": "ok"} and "named after" in result.err
    rot("sub/d.txt")
    assert statuses("sub/d.txt.sha256", code=1) == ["modified"]


def test_a_sidecar_does_not_stand_in_for_what_it_really_names():
    write("a.txt.sha256", lines(files={"-": "one"}))
    assert verify("a.txt.sha256", stdin=b"other", code=1).verdicts == {"-": "modified"}
    write("a.txt.sha256", lines(files={"lost.txt": "one"}))
    assert statuses("a.txt.sha256", code=1) == ["missing"]
    write("a.txt.sha256", lines(files={"x/a.txt": "one", "y/a.txt": "one"}))
    assert statuses("a.txt.sha256", code=1) == ["missing"] * 2


@pytest.mark.parametrize(("name", "encoding"), [("Käse €", "cp1252"), ("表", "cp932")])
def test_a_code_page_is_not_guessed(name, encoding):
    write("lists/L", lines(files={"a.txt": "one", f"sub/{name}": "x"}).encode(encoding))
    make_tree("card", {"photo": "x"})
    make_tree("lists", {"a.txt": "one", f"sub/{name}": "x"})
    commands = ["verify L", "diff L .", "missing ../card --in L"]
    for command in commands:
        assert "iconv" in fhash(*command.split(), cwd="lists", code=1).err
    os.rename(f"lists/sub/{name}", f"lists/sub/{name}".encode(encoding))
    for command in commands:
        assert "iconv" not in fhash(*command.split(), cwd="lists").err


def test_a_list_that_names_itself():
    write("SUMS", lines(files={**FILES, "./SUMS": ""}))
    assert "names itself" in fhash("diff", "SUMS", ".").err
    assert "names itself" in verify("SUMS").err
    finds_only_the_damage("SUMS")
    assert "nothing was verified" in verify(write("L", lines(files={"L": ""})), code=2).err


def test_a_list_for_another_folder():
    make_tree("download", {"a.txt": "another", "x.iso": "x"})
    write("download/SUMS", lines(files={"a.txt": "another", "x.iso": "x"}))
    assert "--root download" in verify("download/SUMS", code=1).err
    assert "--root" in verify(write("list", lines(files={"gone": ""})), code=1).err


def test_a_binary_file_gets_one_message():
    write("x.iso", b"ISO" + random.Random(1).randbytes(100_000))
    assert fhash("verify", "x.iso", "-q", code=2).err.count("\n") == 1


def dpkg_root(packages):
    for package, files in packages.items():
        write(f"r/var/lib/dpkg/info/{package}.md5sums", lines(algorithm="md5", files=files))
        write(f"r/var/lib/dpkg/info/{package}.list", "".join(f"/{name}\n" for name in files))
    return sorted(Path("r/var/lib/dpkg/info").glob("*.md5sums"))


def test_dpkg_lists_of_a_healthy_system():
    lists = dpkg_root(
        {
            "bash:amd64": {"bin/sh": "bash", "usr/doc/kept": "kept", "usr/taken": "old"},
            "dash:amd64": {"bin/sh": "dash", "usr/taken": "new"},
            "docs": {"usr/doc/a": ""},
            "meta": {},
        }
    )
    installed = {"bin/sh": "dash", "bin/sh.distrib": "bash", "doc/kept": "kept", "taken": "new"}
    make_tree("r/usr", installed)
    os.symlink("/usr/bin", "r/bin")
    write("r/var/lib/dpkg/info/bash:amd64.list", "/bin/sh\n/usr/doc/kept\n")
    write("r/var/lib/dpkg/diversions", "/bin/sh\n/bin/sh.distrib\ndash\n")
    write("r/etc/dpkg/dpkg.cfg.d/slim", "path-exclude=/usr/doc/*\n")
    assert statuses(*lists, "--root", "r") == statuses(*lists) == ["ok"] * 4
    verify(*lists[2:], "--root", "r", code=2)

    shutil.copytree("r", "copy", symlinks=True)
    shutil.rmtree("copy/usr/bin")
    assert statuses(Path.cwd() / lists[1], cwd="copy", code=1) == ["missing", "ok"]
    for name in installed:
        rot(f"r/usr/{name}")
    assert statuses(*lists, code=1) == ["modified"] * 4


def test_the_database_has_no_say_about_a_signed_dpkg_list():
    (listed,) = dpkg_root({"ls": {"usr/ls": "good"}})
    make_tree("r/usr", {"ls": "evil", "hidden": "good"})
    write("r/var/lib/dpkg/diversions", "/usr/ls\n/usr/hidden\n:\n")
    assert "diverted" in verify(listed).err
    write(f"{listed}.minisig", "")
    assert verify(listed, code=1).verdicts == {"usr/ls": "modified"}
