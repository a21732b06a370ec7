import json
import os
import shutil
from pathlib import Path

import pytest

from harness import (
    FHASH,
    as_root,
    entries_of,
    fhash,
    make_tree,
    needs,
    on_terminal,
    rot,
    run,
    unprivileged,
    write,
)

FILES = {"a.txt": "alpha", "a/b": "beta", "a/c/d": "delta", "a/c/e": "", "a/c/f": "", "z": "zeta"}


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    make_tree("t", FILES)
    os.symlink("z", "t/link")
    fhash("sum", "t", "-o", "m.json")


def verdicts(*options, code=1):
    return fhash("verify", "m.json", "--json", *options, code=code).verdicts


def test_the_manifest_has_one_sorted_entry_a_line():
    lines = Path("m.json").read_text().splitlines()
    paths = [json.loads(line.rstrip(","))["path"] for line in lines[1:-1]]
    assert paths == ["a.txt", "a", "a/b", "a/c", "a/c/d", "a/c/e", "a/c/f", "link", "z"]
    assert lines[-1] == '],"count":9}'
    assert entries_of("m.json")["a.txt"]["mtime"] == "2020-09-13T12:26:40.000000000Z"


def test_a_clean_tree_prints_only_the_summary_from_any_folder():
    os.utime("t/z")
    result = fhash("verify", Path("m.json").resolve(), cwd="/")
    assert result.out == b"" and result.err.startswith("fhash: OK: ")
    assert f" checked in {Path('t').resolve()}\n" in result.err
    assert fhash("verify", "-q", "m.json").err == ""
    assert len(fhash("verify", "-v", "m.json").text.splitlines()) == 9


def test_each_kind_of_change_gets_its_verdict():
    write("t/a.txt", "longer now")
    rot("t/a/b")
    os.rename("t/a/c/d", "t/d")
    os.chmod("t/z", 0o4755)
    os.remove("t/a/c/e")
    write("t/new", "new")
    os.remove("t/link")
    os.symlink("a", "t/link")
    assert verdicts() == {
        "a.txt": "modified",
        "a/b": "corrupt",
        "d": "moved",
        "z": "metadata",
        "a/c/e": "missing",
        "new": "added",
        "link": "modified",
    }
    text = fhash("verify", "m.json", code=1).text
    assert "z: mode 0644 -> 4755" in text and "d (from a/c/d)" in text
    assert len(verdicts("--fail-fast")) == 1
    assert set(verdicts("--ignore", "modified,corrupt,metadata", "--ignore", "moved,added")) == {
        "a/c/e"
    }


def test_a_renamed_folder_is_one_line():
    os.rename("t/a", "t/renamed")
    assert fhash("verify", "m.json", code=1).text.split() == ["moved", "renamed/", "(from", "a/)"]
    moves = fhash("verify", "m.json", "--json", code=1).json_lines[:-1]
    assert [(move["from"][1:], move["status"]) for move in moves] == [
        (move["path"][7:], "moved") for move in moves
    ]
    assert len(moves) == 6


def test_ignoring_moves_does_not_hide_a_new_mode():
    os.rename("t/a", "t/renamed")
    assert verdicts("--ignore", "moved", code=0) == {}
    os.chmod("t/renamed/b", 0o4755)
    assert verdicts("--ignore", "moved") == {"renamed/b": "metadata"}
    assert "4755" in fhash("verify", "m.json", code=1).text


def test_a_folder_replaced_by_a_link_is_not_followed():
    os.rename("t/a", "elsewhere")
    os.symlink("../elsewhere", "t/a")
    found = verdicts()
    assert found["a"] == "modified" and found["a/b"] == "missing"


def test_a_fifo_in_a_files_place_is_not_waited_on():
    os.remove("t/z")
    os.mkfifo("t/z")
    assert verdicts() == {"z": "modified"}


def test_what_lies_under_an_unreadable_folder_is_not_missing():
    os.chmod("t/a", 0)
    found = unprivileged("verify", "m.json", "--json", code=2).verdicts
    assert set(found.values()) == {"unreadable"} and len(found) == 6
    assert len(unprivileged("verify", "m.json", code=2).text.splitlines()) == 1


@as_root
def test_owners_and_devices_are_compared():
    os.mknod("t/device", 0o20600, os.makedev(1, 3))
    fhash("sum", "t", "-o", "m.json")
    os.chown("t/a", 12, 34)
    os.remove("t/device")
    os.mknod("t/device", 0o20600, os.makedev(1, 5))
    assert verdicts() == {"a": "metadata", "device": "modified"}


@as_root
@needs("setcap", "setfacl")
def test_xattrs_are_compared_only_where_recorded():
    os.setxattr("t/z", "user.note", b"\xff old")
    fhash("sum", "t", "-o", "x.json", "--xattrs")
    fhash("verify", "x.json")
    os.setxattr("t/z", "user.note", b"new")
    run("setcap", "cap_net_raw+ep", "t/a.txt")
    run("setfacl", "-d", "-m", "u:12:r", "t/a")
    assert verdicts(code=0) == {}
    result = fhash("verify", "x.json", "--json", code=1)
    assert result.verdicts == dict.fromkeys(["a.txt", "a", "z"], "metadata")
    assert "security.capability" in result.text


def test_a_manifest_inside_its_tree_checks_the_copy():
    fhash("sum", "t", "-o", "t/a/m.json")
    with open("t/redirected", "wb") as redirected:
        fhash("sum", "t", "--format=json", "--exclude=m.json", stdout=redirected)
    shutil.copytree("t", "copy", symlinks=True)
    rot("copy/z")
    assert fhash("verify", "copy/redirected", "--json", code=1).verdicts == {"z": "corrupt"}
    os.remove("copy/redirected")
    shutil.rmtree("copy/redirected.fhash")
    assert fhash("verify", "copy/a/m.json", "--json", code=1).verdicts == {"z": "corrupt"}
    shutil.rmtree("copy/a/m.json.fhash")
    assert verdicts("--root", "copy") == {"z": "corrupt", "a/m.json": "added"}


def test_the_scope_holds_the_operands_and_the_excludes():
    os.symlink("a/c", "t/shortcut")
    os.remove("m.json")
    fhash("sum", "t/a", "t/a.txt", "t/a/b", "t/shortcut", "--exclude", "[ef]", "-o", "m.json")
    assert list(entries_of("m.json")) == [
        "a.txt",
        "a",
        "a/b",
        "a/c",
        "a/c/d",
        "shortcut",
        "shortcut/d",
    ]
    write("t/outside", "")
    write("t/a/e", "")
    assert verdicts(code=0) == {}
    os.remove("t/a.txt")
    assert verdicts() == {"a.txt": "missing"}


def test_an_unmounted_disk_fails():
    shutil.rmtree("t")
    assert "mounted" in fhash("verify", "m.json", code=2).err
    os.makedirs("t/a/c")
    assert set(verdicts().values()) == {"missing"}
    fhash("verify", "m.json", "--ignore", "missing", code=2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_layout_and_key_order_reads_the_same(encoding):
    manifest = json.loads(Path("m.json").read_text())
    manifest["later"] = {"unknown": [1, {"path": 2}]}
    manifest["entries"][0]["later"] = {"digest": [None, 1.5]}
    text = json.dumps(manifest, indent=2, sort_keys=True).replace("\n", "\r\n")
    write("other", text.encode(encoding))
    assert fhash("verify", "other", "--json").json["summary"]["ok"] == 9
    assert fhash("verify", "-", "--json", stdin=text.encode(encoding)).json["summary"]["ok"] == 9


def test_a_manifest_cut_anywhere_or_short_of_a_line_is_trouble():
    whole = Path("m.json").read_bytes()
    for size in [*range(1, len(whole) - 1, 23), len(whole) - 2]:
        write("cut", whole[:size])
        assert "byte" in fhash("verify", "cut", code=2).err
    lines = whole.splitlines(keepends=True)
    for index in range(len(lines)):
        write("cut", b"".join(lines[:index] + lines[index + 1 :]))
        assert "line" in fhash("verify", "cut", code=2).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"requires":[],', "", "version 2"),
        ('"fhash-manifest"', '"other"', "not an fhash-manifest"),
        ('"sha256"', '"sha9"', "sha9"),
        ('"sha256"', '"sha512"', "no sha512 digest"),
        ('"path":"z"', '"path":"z/../../z"', "'..'"),
        ('"path":"a.txt"', '"path":"/etc/passwd"', "absolute"),
        ('"path":"z"', '"path":"link"', "repeated"),
        ('"path":"z"', '"path":"z","path":"z"', "repeated"),
        ('"paths":["."]', '"paths":[".."]', "not inside"),
        ('"size":4', '"size":-4', "size"),
        ('"size":4', '"size":4.0', "size"),
        ('"count":9}', '"count":9}\0junk', "more follows"),
        ('"count":9}', '"count":9,"root":"/"}', "repeated"),
    ],
)
def test_a_malformed_manifest_is_refused_by_name(old, new, message):
    text = Path("m.json").read_text()
    assert old in text
    write("bad", text.replace(old, new))
    assert message in fhash("verify", "bad", code=2).err


def test_colour_is_for_terminals():
    rot("t/z")
    assert b"\x1b[31mcorrupt" in on_terminal("verify", "m.json")
    assert b"\x1b[31m" not in on_terminal("verify", "m.json", env={"NO_COLOR": "1"})
    assert b"\x1b" not in fhash("verify", "m.json", code=1).out


def test_reading_leaves_atime_alone():
    os.utime("t/z", ns=(1, os.stat("t/z").st_mtime_ns))
    fhash("verify", "m.json")
    assert os.stat("t/z").st_atime_ns == 1


def test_an_operand_within_another_is_walked_where_that_one_does_not_go():
    os.symlink("a/c", "t/short")
    write("t/short.txt", "sorts between the link and its content")
    fhash("sum", "t", "t/a/c", "t/short", "t/z", "--exclude", "/a/", "-o", "m.json")
    inner = ["a/c", "a/c/d", "a/c/e", "a/c/f"]
    through = ["short", "short/d", "short/e", "short/f"]
    assert list(entries_of("m.json")) == ["a.txt", *inner, "link", "short.txt", *through, "z"]
    rot("t/a/c/d")
    assert verdicts() == {"a/c/d": "corrupt", "short/d": "corrupt"}


@as_root
@needs("unshare")
def test_one_file_system_enters_only_the_mounts_that_are_named():
    if run("unshare", "--mount", "true", code=None).code != 0:
        pytest.skip("no private mount namespace here")
    script = """for disk in named other; do
            mkdir t/$disk; mount -t tmpfs none t/$disk; : >t/$disk/f
        done
        exec "$0" sum -x t t/named -o m.json"""
    run("unshare", "--mount", "sh", "-ec", script, FHASH)
    assert {"named", "named/f", "other", "other/f"} - set(entries_of("m.json")) == {"other/f"}


def test_a_folder_stands_for_its_manifest():
    make_tree("folder", {"a": "alpha"})
    fhash("keygen", "--no-password", "-o", "k")
    assert "no manifest.json" in fhash("verify", "folder", code=2).err
    fhash("sum", "folder", "-o", "folder/manifest.json")
    fhash("verify", "folder", "--pubkey", "k.pub", code=3)
    fhash("sum", "folder", "-o", "folder/manifest.json", "--sign", "k.key")
    fhash("verify", "folder/", "--pubkey", "k.pub", "--state", "scrub.json")
    rot("folder/a")
    assert "fhash verify folder/manifest.json --pubkey" in fhash("verify", "folder", code=1).err


def test_expect_does_not_speak_of_lists():
    write("download", "x")
    said = fhash("verify", "--expect", "ab" * 32, "download", code=1).err
    assert "the digest was taken for sha256" in said and "no file matches" not in said
    assert "--root" not in fhash("verify", "--expect", "ab" * 32, "absent", code=1).err
