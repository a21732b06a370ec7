"""The scope changes without blessing anything."""

import json
import os
from pathlib import Path

import pytest

from harness import (
    edit,
    entries_of,
    fhash,
    make_tree,
    rot,
    run,
    write,
)
from rules_support import FILES, found


class TestScope:
    @pytest.fixture(autouse=True)
    def tampered_tree(self):
        make_tree("t", {name: f"{name}\n" for name in FILES})
        fhash("sum", "t", "-o", "m.json", "--exclude", "/tmp")
        edit("t/etc/a", "edited")
        os.chmod("t/etc/a", 0o600)
        write("t/etc/new", "new")
        os.unlink("t/log/app.log")
        self.tampering = found()
        assert len(self.tampering) == 3

    @pytest.mark.parametrize(
        ("options", "comes", "goes"),
        [
            (("--exclude", "sub/"), [], ["data/sub", "data/sub/b"]),
            (("--exclude-path", "t/my files"), [], ["my files", "my files/a"]),
            (("--add", "t/tmp"), ["tmp", "tmp/a"], []),
            (("--add", "t/etc"), [], []),
            (("--exclude", "!/tmp"), ["tmp", "tmp/a"], []),
            (("--rules", "rules"), [], ["data/sub/b"]),
        ],
    )
    def test_it_accepts_nothing_else(self, options, comes, goes):
        write("rules", "/etc/** all +nlink\n/data/sub/** skip")
        before = set(entries_of("m.json"))
        assert "3 differences left" in fhash("update", "m.json", *options).err
        after = set(entries_of("m.json"))
        assert (sorted(after - before), sorted(before - after)) == (comes, goes)
        assert json.loads(Path("m.json").read_text())["generation"] == 2
        assert found() == self.tampering

    def test_content_that_is_newly_watched_is_read(self):
        fhash("update", "m.json", "--rules", write("rules", "/data/ perms\n/etc/a perms"))
        assert "digest" not in entries_of("m.json")["data/a"]
        fhash("update", "m.json", "--rules", write("rules", "/** all"))
        rot("t/data/a")
        assert found() == {**self.tampering, "etc/a": "metadata", "data/a": "corrupt"}

    def test_content_that_is_no_longer_watched_is_no_difference(self):
        result = fhash("update", "m.json", "--rules", write("rules", "/data/ perms"))
        assert "3 differences left" in result.err and found() == self.tampering
        assert "modified" not in fhash("log", "m.json").text

    @pytest.mark.parametrize("word", ["perms", "skip"])
    def test_the_digest_of_a_corrupt_file_is_not_dropped(self, word):
        fhash("update", "m.json")
        rot("t/data/a")
        fhash("update", "m.json", code=1)
        change = ("update", "m.json", "--rules", write("rules", f"/data/ {word}"))
        assert "data/a is corrupt" in fhash(*change, code=2).err
        assert found() == {"data/a": "corrupt"}
        fhash("update", "m.json", "--accept", "data/a")
        fhash(*change)

    def test_a_converted_list_becomes_a_full_baseline(self):
        fhash("sum", "t/data", "t/etc/a", "--format", "hashdeep", "-o", "list")
        os.remove("m.json")
        fhash("convert", "list", "-o", "m.json")
        write("t/etc/a", "edited again")
        fhash("update", "m.json", "--add", ".")
        root = json.loads(Path("m.json").read_text())["root"]
        prefix = "" if root.endswith("/t") else "t/"
        assert "mtime" in entries_of("m.json")[f"{prefix}data/a"]
        write("t/later", "later")
        assert found() == {f"{prefix}etc/a": "modified", f"{prefix}later": "added"}


def test_sum_root():
    make_tree("t", {name: name for name in FILES})
    fhash("sum", "--root", "t", "t/data/sub", "-o", "m.json")
    assert list(entries_of("m.json")) == ["data/sub", "data/sub/b"]
    listing = fhash("sum", "--root", "t", "t/etc", "t/data/a").out
    assert listing == run("sha256sum", "data/a", "etc/a", cwd="t").out
    assert len(fhash("sum", "--root", "t").out.splitlines()) == len(FILES)
    assert "not inside --root" in fhash("sum", "--root", "t/etc", "t/data", code=2).err


def test_exclude_path_leaves_out_that_path_alone():
    make_tree(".", dict.fromkeys(("a/x*/1", "a/xy/1", "b/x*/1"), "same"))
    leave_out = ("--exclude-path", os.path.abspath("a/x*") + "/")
    listed = fhash("sum", "./a/", "b", *leave_out).text.splitlines()
    assert [line.split()[1] for line in listed] == ["./a/xy/1", "b/x*/1"]
    for operands, files in ((["a", "b"], ["a/xy/1", "b/x*/1"]), (["a"], ["xy/1"])):
        Path("m.json").unlink(missing_ok=True)
        fhash("sum", *operands, *leave_out, "-o", "m.json")
        assert [path for path in entries_of("m.json") if path.endswith("1")] == files
        fhash("verify", "m.json")
    assert "a/x*" not in fhash("dedup", "a", "b", *leave_out).text
    assert "does not exist" in fhash("sum", "a", "--exclude-path", "a/typo").err
    fhash("dedup", "a", "b", "--exclude-path", "a/typo", "--apply", "hardlink", code=2)
