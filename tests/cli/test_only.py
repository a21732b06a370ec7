"""--only, for verify and diff."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, unprivileged, unsanitized, write
from reading_support import make_bag, traced

# Whatever lies outside top/in has "other" in its path. Some of it sorts next to top/in.
FILES = {
    "other/f": "1",
    "top/in.other": "22",
    "top/in/a": "alpha",
    "top/in/sub/b": "bravo!",
    "top/in0other/f": "333",
    "top/other": "4444",
}
TREE = Path("bag/data")
# Each command, and how its paths begin.
COMMANDS = {
    "verify manifest": (("verify", "m.json"), ""),
    "verify list": (("verify", "SUMS"), "bag/data/"),
    "verify bag": (("verify", "bag"), "data/"),
    "diff manifest folder": (("diff", "m.json", TREE), ""),
    "diff folders": (("diff", "copy", TREE), ""),
}


@pytest.fixture(autouse=True)
def recorded(in_a_folder_of_its_own):
    make_bag("bag", FILES)
    make_tree("copy", FILES)
    fhash("sum", TREE, "-o", "m.json")
    fhash("sum", TREE, "-o", "SUMS")


class Check:
    def __init__(self, name):
        self.name = name
        self.command, self.prefix = COMMANDS[name]

    def arguments(self, *paths):
        return [*self.command, "--json", *(f"--only={self.prefix}{path}" for path in paths)]

    def verdicts(self, *paths, options=(), code=0):
        found = fhash(*self.arguments(*paths), *options, code=code).verdicts
        return {path.removeprefix(self.prefix): status for path, status in found.items()}


@pytest.fixture(params=COMMANDS)
def check(request):
    return Check(request.param)


def test_damage_elsewhere_is_no_finding(check):
    rot(TREE / "top/in.other")
    shutil.rmtree(TREE / "other")
    write(TREE / "top/new", "new")
    verdicts = check.verdicts("top/in", options=["-v"])
    assert set(verdicts.values()) == {"ok"}
    assert verdicts.keys() - {"top/in", "top/in/sub"} == {"top/in/a", "top/in/sub/b"}


def test_every_finding_inside_is_reported(check):
    write(TREE / "top/in/a", "edited", mtime=None)
    (TREE / "top/in/sub/b").unlink()
    write(TREE / "top/in/new", "n")
    added = {} if check.name == "verify list" else {"top/in/new": "added"}
    expected = {"top/in/a": "modified", "top/in/sub/b": "missing", **added}
    assert check.verdicts("top/in", code=1) == expected
    assert check.verdicts("top/in/", "top/in/a", "top/in", code=1) == expected


def test_single_files(check):
    (TREE / "other/f").unlink()
    assert check.verdicts("top/in/a", "other/f", options=["-v"], code=1) == {
        "other/f": "missing",
        "top/in/a": "ok",
    }


def test_a_folder_that_is_gone_is_missing(check):
    shutil.rmtree(TREE / "top")
    assert check.verdicts("top/in/sub", code=1)["top/in/sub/b"] == "missing"


@pytest.mark.parametrize("paths", [["top/i"], ["top/in", "absent"], ["top/in/a/below"]])
def test_a_path_that_names_nothing_is_an_error(check, paths):
    assert paths[-1] in fhash(*check.arguments(*paths), code=2).err


def test_a_closed_folder_on_the_way_is_trouble_and_not_a_loss(check):
    os.chmod(TREE / "top", 0)
    result = unprivileged(*check.arguments("top/in"), code=2)
    os.chmod(TREE / "top", 0o755)
    assert set(result.verdicts.values()) == {"unreadable"}


def test_a_link_on_the_way_is_not_followed():
    os.rename(TREE / "top", "outside")
    os.symlink(Path("outside").resolve(), TREE / "top")
    result = fhash("verify", "m.json", "--only", "top/in/a", "--json", "-v", code=1)
    assert result.verdicts == {"top/in/a": "missing"}


@unsanitized
@needs("strace")
@pytest.mark.parametrize("path", ["top/in", "top/in/a"])
def test_nothing_else_is_opened_listed_or_examined(check, path):
    _, trace = traced("%file,%stat,%fstat,getdents64", *check.arguments(path))
    trace = trace.replace(os.getcwd(), "")
    assert re.search(r"open.*= \d+</bag/data/top/in/a>", trace)
    assert "other" not in trace
    listed = set(re.findall(r"getdents64\(\d+</(?:bag/data|copy)([^>]*)>", trace))
    assert listed <= ({"/top/in", "/top/in/sub"} if path == "top/in" else set())


def test_metadata_and_moves_inside():
    os.chmod(TREE / "top/in", 0o700)
    os.chmod(TREE / "top", 0o700)
    os.rename(TREE / "top/in/a", TREE / "top/in/c")
    os.rename(TREE / "top/in/sub/b", TREE / "b")
    expected = {"top/in": "metadata", "top/in/c": "moved", "top/in/sub/b": "missing"}
    fhash("sum", TREE, "-o", "n.json")
    for command in (["verify", "m.json"], ["diff", "m.json", "n.json"]):
        assert fhash(*command, "--only", "top/in", "--json", code=1).verdicts == expected


def test_a_path_may_be_named_as_the_shell_names_it():
    rot(TREE / "top/in/a")
    manifest = Path("m.json").resolve()
    for folder, path in (
        (".", TREE / "top/in"),
        ("/", TREE.resolve() / "top"),
        (TREE / "top", "."),
    ):
        result = fhash("verify", manifest, "--only", path, "--json", cwd=folder, code=1)
        assert result.verdicts == {"top/in/a": "corrupt"}


@pytest.mark.parametrize("side", ["copy", TREE])
def test_diff_takes_a_path_below_either_folder(side):
    rot(TREE / "top/in/a")
    result = fhash("diff", "copy", TREE, "--only", Path(side, "top/in"), "--json", code=1)
    assert result.verdicts == {"top/in/a": "corrupt"}


def test_a_closed_folder_on_the_old_side_of_a_diff_is_trouble():
    os.chmod("copy/top", 0)
    result = unprivileged("diff", "copy", TREE, "--only", "top/in", "--json", code=None)
    os.chmod("copy/top", 0o755)
    assert result.code == 2, result.text


def test_a_scrub_takes_no_part():
    assert "--only" in fhash("verify", "m.json", "--only", "top", "--state", "s", code=2).err
    assert not Path("s").exists()


@pytest.mark.parametrize("path", ["..", "../elsewhere"])
@pytest.mark.parametrize(
    "command",
    [
        ("verify", "m.json", "--only"),
        ("diff", "a", "copy", "--only"),
        ("update", "m.json", "--accept"),
    ],
    ids=" ".join,
)
def test_a_path_outside_the_root_is_refused(command, path):
    make_tree("a", FILES)
    make_tree(".", {"elsewhere": "e", "bag/elsewhere": "e"})
    before = Path("m.json").read_bytes()
    result = fhash(*command, path, code=None)
    assert Path("m.json").read_bytes() == before
    assert (result.code, result.text) == (2, "")


@pytest.mark.parametrize("name", ["verify manifest", "verify list", "verify bag"])
def test_a_file_in_another_shard_is_no_error(name):
    seen = [Check(name).verdicts("top/in/a", options=["-v", f"--shard={k}/2"]) for k in (1, 2)]
    assert sorted(seen, key=len) == [{}, {"top/in/a": "ok"}]


def test_a_relative_path_in_a_list_of_absolute_ones():
    fhash("sum", TREE.resolve(), "-o", "ABSOLUTE")
    result = fhash("verify", "ABSOLUTE", "--only", TREE / "top/in/a", "--json", "-v")
    assert result.verdicts == {str(TREE.resolve() / "top/in/a"): "ok"}


def test_a_file_that_is_only_new_verifies_nothing():
    write(TREE / "new", "new")
    result = fhash("verify", "m.json", "--only", "new", "--ignore", "added", code=2)
    assert "nothing was verified" in result.err
