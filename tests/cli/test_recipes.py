"""The recipes for archives do what they say. That for a system is run in tests/system."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import entries_of, fhash, make_tree, needs, rot, run, write
from recipes import RECIPES, STEPS, commands_in, follow, with_exit_codes_checked
from repair_support import noise, record_with_parity

ON_EVERY_DEBIAN = {"cd", "cp", "echo", "find", "mkdir", "mv", "printf", "rm", "sed", "tar", "xargs"}


@pytest.mark.parametrize("page", sorted(RECIPES.glob("*.md")), ids=lambda page: page.stem)
def test_a_recipe_names_what_it_needs_and_hides_no_exit_code(page):
    text = page.read_text()
    (needed,) = re.findall(r"^You need \[fhash\].*?\n\n", text, re.M | re.S)
    for block, _ in STEPS.findall(text):
        for command in filter(None, commands_in(block)):
            unquoted = re.sub(r"'[^']*'| # .*", "", command)
            assert not re.search(r"[|;`]|\$\(", unquoted), command
            programs = set(re.findall(r"(?:^|&&)[\s(]*(\S+)", unquoted)) - ON_EVERY_DEBIAN
            assert [name for name in programs - {"fhash"} if f"`{name}`" not in needed] == []


@pytest.mark.parametrize(
    ("block", "code"),
    [("false &&\n  true\ntrue", 99), ("true  # exits 1", 99), ("false \\\n  x  # exits 1", 0)],
)
def test_a_recipe_is_held_to_its_exit_codes(block, code):
    run("sh", "-c", with_exit_codes_checked(block), code=code)


def reorganise():
    os.rename("srv/archive/inbox", "srv/archive/scans")
    write("srv/archive/letters/1.pdf", "letter")


def test_keeping_an_archive():
    make_tree("srv/archive/inbox", {"001.tif": "first scan", "002.tif": "second scan"})
    os.makedirs("mnt/backup")
    printed = follow(
        "keep-an-archive", reorganise=reorganise, rot=lambda: rot("srv/archive/scans/001.tif")
    )
    assert printed.count(["moved", "scans/", "(from", "inbox/)"]) == 2
    assert printed[-2] == ["corrupt", "scans/001.tif"]
    assert printed[-1][:2] == ["repaired", "scans/001.tif:"]


@needs("parallel")
def test_many_machines():
    make_tree("srv/data", {str(i): str(i) for i in range(40)})
    assert follow("use-many-machines") == []
    assert len(entries_of("manifest.json")) == 40


def test_healing_an_archive():
    files = {"film": noise(500_000), "letter": "letter", "scan.tif": noise(9000)}
    record_with_parity({"probe": "skips the test if there can be no parity"})
    make_tree("srv/archive", files)
    os.makedirs("mnt/backup")

    def decay():
        rot("srv/archive/film")
        os.unlink("srv/archive/letter")

    def mistake():
        rot("srv/archive/scan.tif")
        os.utime("srv/archive/scan.tif")
        fhash("update", "srv/archive")

    def lose():
        os.unlink("srv/archive/manifest.json")

    printed = follow("heal-an-archive", rot=decay, mistake=mistake, lose=lose)
    repaired = [line[1] for line in printed if line[:1] == ["repaired"]]
    assert repaired == ["film:", "letter", "manifest.json", "scan.tif:"]
    assert Path("srv/archive/scan.tif").read_bytes() == files["scan.tif"]


def test_publishing_a_release():
    def download():
        shutil.copytree("dist", "downloads", ignore=shutil.ignore_patterns("*.zip"))

    make_tree("dist", {"tool.tar.gz": "tar", "tool.zip": "zip"})
    follow("publish-a-release", download=download)
    example = "--root dist -a sha256,sha512 -o 'dist/{ALG}SUMS' --sign release.key"
    assert example in fhash("sum", "--help").text
    fhash("sum", *example.replace("'", "").split())  # again, with the lists in place
    for name in ["dist/SHA256SUMS", "dist/SHA512SUMS"]:
        assert Path(name).read_text().split()[1::2] == ["tool.tar.gz", "tool.zip"]
    check = ("verify", "SHA512SUMS", "--pubkey", "../release.pub", "--ignore", "missing")
    rot("downloads/tool.tar.gz")
    fhash(*check, cwd="downloads", code=1)
    os.remove("downloads/tool.tar.gz")
    fhash(*check, cwd="downloads", code=2)
    rot("downloads/SHA512SUMS")
    fhash(*check, cwd="downloads", code=3)
