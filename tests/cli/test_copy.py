"""copy makes separate, proven copies, and never overwrites or deletes."""

import os
import re
import stat
import time
from pathlib import Path

import pytest

from container_support import MIB, awkward_tree, digests_of, noise
from copy_support import copy, files_in
from harness import (
    as_root,
    edit,
    entries_of,
    fhash,
    make_tree,
    needs,
    rot,
    run,
    unprivileged,
    unsanitized,
    write,
)
from mhl_support import ascmhl, md5_of, needs_ascmhl
from recipes import follow
from repair_support import record_with_parity

FILES = {"a": "one", "d/b": noise(70_000), "d/e/c": noise(MIB + 3), "empty": ""}


def state_of(folder):
    """All that a write would change."""
    paths = [Path(folder), *Path(folder).rglob("*")]
    return {path: (path.lstat().st_ino, path.lstat().st_ctime_ns) for path in paths}


@pytest.fixture
def card():
    return make_tree("card", FILES)


def test_each_target_gets_all_of_the_tree_and_a_manifest():
    card = awkward_tree("card")
    os.mkfifo(card / "pipe")
    os.chmod(card / "d1/f1", 0o640)
    os.chmod(card / "d2", 0o550)
    os.utime(card / "d0", (1e9, 1e9))
    fhash("sum", "card", "-o", "card.json")
    before = state_of(card)
    result = copy(to=("A", "B"))
    assert result.text == "card may be erased: 2 separate copies were read back whole\n"
    assert state_of(card) == before
    for target in ("A", "B"):
        fhash("verify", target)
        added = fhash("verify", "card.json", "--root", target, "--json", code=1).verdicts
        assert added == {"manifest.json": "added"}
        assert os.path.samefile(f"{target}/hard", f"{target}/d1/f4")
        assert os.stat(f"{target}/holes").st_blocks * 512 < MIB
        for name in ("d0", "d1/f1", "link"):
            assert os.lstat(f"{target}/{name}").st_mtime_ns == os.lstat(card / name).st_mtime_ns
    os.chmod(card / "d2", 0o750)


@as_root
def test_owners_and_attributes(card):
    os.chown(card / "a", 12, 34)
    os.chmod(card / "a", 0o4750)
    try:
        os.setxattr(card / "a", "user.note", b"kept")
        os.setxattr(card / "d", "user.note", b"too")
    except OSError:
        pytest.skip("no extended attributes here")
    copy()
    made = os.stat("A/a")
    assert (made.st_uid, made.st_gid, stat.S_IMODE(made.st_mode)) == (12, 34, 0o4750)
    assert [os.getxattr(f"A/{name}", "user.note") for name in "ad"] == [b"kept", b"too"]
    os.setxattr("A/a", "user.more", b"its own")
    copy()
    os.setxattr(card / "a", "user.note", b"only in the source")
    assert "A/a: is there already, but lacks extended attributes" in copy(code=2).err


@unsanitized
@needs("strace")
def test_the_source_is_read_once_and_the_records_need_no_further_reading(card):
    make_tree("B", {"old": "old"})
    fhash("sum", "B", "-o", "B/manifest.json")
    time.sleep(0.1)  # a file that has only just been written is read twice
    trace = ("strace", "-ff", "-qq", "-y", "-e", "trace=pread64,preadv2,read", "-o", "trace")
    copy("--io", "read", "--format", "mhl", to=("A", "B"), under=trace)
    calls = "".join(path.read_text() for path in Path().glob("trace.*"))
    sizes = re.findall(r"/card/d/e/c>.* = (\d+)$", calls, re.M)
    assert 1 <= sum(map(int, sizes)) / len(FILES["d/e/c"]) < 1.1
    for target in "AB":
        assert f"/{target}/d/e/.c.fhash-tmp-copy>" in calls and f"/{target}/d/e/c>" not in calls


def test_a_second_run_counts_what_is_there_and_adds_the_rest(card):
    copy()
    first = os.stat("A/d/b")
    write(card / "later", "later")
    assert "A: 1 copied, 4 already there" in copy().err
    assert os.stat("A/d/b").st_ino == first.st_ino
    assert "later" in entries_of("A/manifest.json")
    fhash("verify", "A")


def test_a_second_run_adds_to_a_read_only_folder(card):
    command = ("copy", "card", "--to", "A")
    os.chmod(card / "d", 0o555)
    unprivileged(*command)
    before = state_of("A/d")
    unprivileged(*command)
    assert state_of("A/d") == before
    os.chmod(card / "d", 0o755)
    make_tree(card / "d", {"later": "later", "new/too": "too"})
    os.chmod(card / "d", 0o555)
    unprivileged(*command)
    assert files_in("A") == files_in("card")
    assert stat.S_IMODE(os.stat("A/d").st_mode) == 0o555
    fhash("verify", "A")
    os.chmod("A/d/e", 0o555)  # its owner's own doing
    write(card / "d/e/last", "last")
    assert "Permission denied" in unprivileged(*command, code=2).err
    run("chmod", "-R", "u+w", "card", "A")


@pytest.mark.parametrize(("name", "code"), [("other", 0), ("d/lost", 1)])
def test_only_its_name_makes_a_copied_file_the_rot_of_a_lost_one(name, code):
    fhash("sum", make_tree("A", {"lost": "one", "stays": "stays"}), "-o", "A/manifest.json")
    os.remove("A/lost")
    make_tree("card", {name: "two"})
    copy(code=code)
    found = fhash("verify", "A", "--json", code=1).verdicts
    assert found == {"lost": "missing"} | ({name: "corrupt"} if code else {})


def test_what_has_the_name_already_stays(card):
    make_tree("A", {"a": "another", "d": "a file where a folder is wanted", "own": "own"})
    os.mkdir("B")
    os.mkdir("elsewhere")
    os.symlink("../elsewhere", "B/d")
    os.symlink("../card/a", "B/a")
    before = files_in("A")
    result = copy(to=("A", "B", "C"), code=1)
    assert result.err.count("is there already") == 4
    assert files_in("A") == before | {"empty": digests_of(card)["empty"]}
    assert os.listdir("elsewhere") == []
    assert not os.path.exists("A/manifest.json")
    fhash("verify", "C")


def test_rot_in_a_target_is_found_and_keeps_its_record(card):
    copy()
    rot("A/d/b")
    assert "A/d/b: is there already, and differs" in copy(code=1).err
    assert fhash("verify", "A", "--json", code=1).verdicts == {"d/b": "corrupt"}


def test_a_manifest_of_the_target_is_brought_up_to_date(card):
    make_tree("A", {"own": "own"})
    fhash("sum", "A", "-a", "md5", "-o", "A/manifest.json")
    assert "update -a" in copy("-a", "sha512", code=2).err
    copy()
    assert {"own", *FILES} <= set(entries_of("A/manifest.json"))
    fhash("verify", "A")


@pytest.mark.parametrize("record", ["manifest", "bag", "mhl"])
def test_the_sources_own_record_is_checked(record):
    top = make_tree("card/data", FILES)
    how = {"manifest": ("-o", "card/manifest.json"), "bag": ("--format", "bagit")}
    fhash("sum", "card", *how.get(record, ("--format", "mhl")))
    copy(to=("good",))
    fhash("verify", "good")
    rot(top / "d/b")
    before = state_of("card")
    assert "data/d/b" in copy(code=1).text
    assert state_of("card") == before
    assert set(files_in("A/data")) == set(FILES) - {"d/b"}
    assert not list(Path("A").rglob("*fhash-tmp*"))


def test_rot_is_known_under_a_new_name_and_an_edit_is_not_rot(card):
    os.link(card / "a", card / "a-too")
    fhash("sum", "card", "-a", "sha512", "-o", "card/manifest.json")
    edit(card / "a", "edited")
    write(card / "new", "a new file")
    copy(to=("edited",))
    assert files_in("edited") == files_in("card")
    assert len(entries_of("edited/manifest.json")["a"]["digest"]) == 128
    rot(card / "d/b")
    os.rename(card / "d/b", card / "moved")
    assert "corrupt" in copy(code=1).text
    assert not os.path.exists("A/moved")


def test_damage_that_another_tool_has_copied_gets_no_record(card):
    fhash("sum", "card", "-o", "card/manifest.json")
    rot(card / "d/b")
    write("A/d/b", (card / "d/b").read_bytes())
    assert "as corrupt as the source" in copy(code=1).err
    assert not os.path.exists("A/manifest.json")


@pytest.mark.parametrize("harm", [rot, os.remove])
@pytest.mark.parametrize("record", ["manifest", "bag", "mhl"])
def test_a_record_deeper_in_the_source_is_checked(record, harm):
    top = make_tree("card/in/data", FILES)
    make_tree("card", {"before": "1", "in-between": "2", "later": "3"})
    how = {"manifest": ("-o", "card/in/manifest.json"), "bag": ("--format", "bagit")}
    fhash("sum", "card/in", *how.get(record, ("--format", "mhl")))
    copy(to=("good",))
    harm(top / "d/b")
    for _ in range(2):
        assert copy(code=1).text.split()[1] == "in/data/d/b"
    assert not os.path.exists("A/manifest.json")


@pytest.mark.parametrize("folder", ["card", "card/d"])
def test_a_history_that_has_lost_its_chain_is_an_error(card, folder):
    fhash("sum", folder, "--format", "mhl")
    os.remove(f"{folder}/ascmhl/ascmhl_chain.xml")
    assert "history is broken" in copy(code=2).err


def test_a_manifest_beside_the_source_is_checked(card):
    fhash("sum", "card", "-o", "manifest.json")
    rot(card / "d/b")
    assert copy(code=1).text.split()[1] == "d/b"
    assert not os.path.exists("A/d/b")


def test_a_copied_file_does_not_take_the_record_of_a_lost_namesake(card):
    copy()
    os.remove("A/a")
    edit(card / "a", "of another card")
    copy(code=1)
    assert fhash("verify", "A", "--json", code=1).verdicts == {"a": "modified"}


@pytest.mark.parametrize(
    ("targets", "cause"),
    [
        (["card"], "not separate"),
        (["link"], "not separate"),
        (["card/d/inner"], "lies inside card"),
        (["."], "card lies inside"),
        (["A", "A/"], "not separate"),
        (["A", "A/inner"], "lies inside A"),
        (["unplugged/A"], "is its disk mounted"),
        (["file"], "is not a folder"),
    ],
)
def test_what_cannot_be_a_copy_is_refused(card, targets, cause):
    os.symlink("card", "link")
    write("file", "file")
    before = state_of(card)
    assert cause in copy(to=targets, code=2).err
    assert state_of(card) == before


def test_a_hard_link_to_the_source_is_no_copy(card):
    run("cp", "-al", "card", "A")
    assert "they are one file" in copy(code=2).err


def test_a_source_that_cannot_be_copied(card):
    os.mkdir("unmounted")
    assert "holds no files" in copy(source="unmounted", code=2).err
    assert "is not a folder" in copy(source="card/a", code=2).err
    write(card / "manifest.json", '{"name": "a web app"}')
    assert "copy the parent folder" in copy(code=2).err
    assert not os.path.exists("A")


def test_parity_and_a_signature(card):
    record_with_parity({"probe": "skips the test if there can be no parity"})
    fhash("keygen", "--no-password", "-o", "k")
    copy("--parity", "5%", "--sign", "k.key")
    assert "give --sign" in copy(code=2).err
    copy(source="A", to=("B",))
    for target, trust in (("A", ("--pubkey", "k.pub")), ("B", ())):
        fhash("verify", target, *trust)
        rot(f"{target}/d/e/c")
        fhash("repair", target, *trust)
        assert files_in(target) == files_in("card")


@needs_ascmhl
@pytest.mark.parametrize("has_history", [False, True])
def test_an_mhl_receipt(card, has_history):
    if has_history:
        fhash("sum", "card", "--format", "mhl", "-a", "md5")
    for _ in range(2):
        copy("--format", "mhl")
        fhash("verify", "A")
        fhash("verify", "A/manifest.json")
    receipts = sorted(Path("A/ascmhl").glob("*.mhl"))
    assert len(receipts) == 2 + has_history
    assert "<process>transfer</process>" in receipts[-1].read_text()

    ascmhl("verify", "A")
    ascmhl("create", "A")
    fhash("verify", "A/ascmhl")


def test_what_mhl_cannot_hold_is_refused_before_the_work(card):
    os.symlink("a", card / "to-a-file")
    os.symlink("d", card / "to-a-folder")
    write(card / "bell\a", "ring")
    errors = copy("--format", "mhl", code=2).err
    assert "to-a-folder" in errors and "bell" in errors and "to-a-file" not in errors
    assert not os.path.exists("A")


def test_the_recipe_for_a_card():
    make_tree("media/card", {"DCIM/1.jpg": "one", "DCIM/2.jpg": "two"})
    os.makedirs("mnt/backup")
    os.makedirs("srv/ingest")
    printed = follow("prove-a-card", rot=lambda: rot("mnt/backup/card-017/DCIM/2.jpg"))
    assert printed[0][1:4] == ["may", "be", "erased:"]
    assert printed[-1][:2] == ["repaired", "DCIM/2.jpg:"]


@pytest.mark.parametrize("is_signed", [False, True])
def test_only_what_was_copied_is_accepted_in_the_target(card, is_signed):
    fhash("keygen", "--no-password", "-o", "k")
    sign = ("--sign", "k.key") if is_signed else ()
    shelf = make_tree("A", {"lost": "soon lost", "edited": "old", "stays": "stays"})
    fhash("sum", "A", "-o", "A/manifest.json", *sign)
    os.remove(shelf / "lost")
    edit(shelf / "edited", "tampered with")
    write(shelf / "planted", "planted")
    assert "does not record" in copy(*sign).err
    left = {"lost": "missing", "edited": "modified"} | ({"planted": "added"} if is_signed else {})
    assert fhash("verify", "A", "--json", code=1).verdicts == left


@pytest.mark.parametrize("record", ["manifest", "bag", "mhl"])
def test_a_record_above_the_source_is_checked(record):
    top = make_tree("archive/data", FILES)
    how = {"manifest": ("-o", "archive/manifest.json"), "bag": ("--format", "bagit")}
    fhash("sum", "archive", *how.get(record, ("--format", "mhl")))
    rot(top / "a")
    copy(source=top / "d", to=("good",))
    rot(top / "d/b")
    assert copy(source=top / "d", code=1).text.split()[1] == "b"
    assert os.listdir("A") == ["e"]


def test_an_mhl_file_at_the_top_is_checked():
    make_tree("card", {"a": "one", "b": "two"})
    records = (f"<file>{n}</file>{md5_of(t)}" for n, t in (("a", "one"), ("b", "two")))
    hashes = "".join(f"<hash>{record}</hash>" for record in records)
    write("card/card.mhl", f'<hashlist version="1.1">{hashes}</hashlist>')
    copy(to=("good",))
    rot("card/b")
    copy(code=1)
    assert sorted(os.listdir("A")) == ["a", "card.mhl"]
    write("card/card.mhl", f'<hashlist version="1.1">{hashes}'[:-9])
    assert "card.mhl cannot be used" in copy(to=("B",), code=2).err
    assert sorted(os.listdir("B")) == ["a", "b", "card.mhl"]


@pytest.mark.parametrize("has_manifest", [False, True])
@pytest.mark.parametrize("record", [("--format", "mhl"), ("-o", "card/d/manifest.json")])
def test_damage_that_a_deeper_record_shows_becomes_no_record(card, record, has_manifest):
    if has_manifest:
        fhash("sum", make_tree("A", {"own": "own"}), "-o", "A/manifest.json")
    fhash("sum", "card/d", *record)
    rot(card / "d/b")
    for _ in range(2):
        copy(code=1)
    assert not os.path.exists("A/manifest.json") or "d/b" not in entries_of("A/manifest.json")
    assert copy("--format", "mhl", to=("B",), code=None).code != 0
    assert not any("d/b<" in path.read_text() for path in Path("B").glob("ascmhl/*.mhl"))


def test_the_last_line_names_what_is_not_kept(card):
    fhash("sum", "card", "-o", "card/manifest.json")
    write(card / "manifest.json.fhash/damaged/x", "an earlier version")
    assert copy().text.endswith(", but manifest.json.fhash was not copied\n")
    write(card / ".a.fhash-tmp-1", "perhaps the only version")
    assert "rename or delete it" in copy(code=1).err


def test_an_empty_target_becomes_as_private_as_the_source(card):
    os.chmod(card, 0o700)
    os.mkdir("A", 0o755)
    copy()
    assert stat.S_IMODE(os.stat("A").st_mode) == 0o700
    os.makedirs(".Trash-0/files")
    assert "in a trash" in copy(to=(".Trash-0/files/A",), code=2).err
