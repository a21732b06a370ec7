"""repair takes content from copies, and changes a file only for its recorded content."""

import os
import shutil
from pathlib import Path

import pytest

from harness import as_root, fhash, make_tree, needs, rot, run, unprivileged, unsanitized, write
from mounting import Mount, tmpfs
from repair_support import SECTOR, contents, damage, noise

FILM = noise(300_000)


@pytest.fixture(autouse=True)
def tree_and_copies(in_a_folder_of_its_own):
    make_tree("t", {"d/film": FILM, "note": "a short note", "empty": ""})
    os.symlink("film", "t/d/link")
    fhash("sum", "t", "-o", "m.json")
    for copy in ("one", "two"):
        shutil.copytree("t", copy, symlinks=True)


def repair(*options, code=0):
    sources = contents("one"), contents("two")
    result = fhash("repair", "m.json", "--json", *options, code=code)
    assert (contents("one"), contents("two")) == sources
    assert not list(Path().rglob("*fhash-tmp*"))
    return result


def test_from_a_good_copy_with_its_ranges_and_the_damaged_version_kept():
    damage("t/d/film", (5000, 1), (200_000, 5000))
    damaged = contents("t")
    assert repair("--from", "one", "-n").verdicts == {"d/film": "repaired"}
    assert contents("t") == damaged and not Path("m.json.fhash").exists()
    result = fhash("repair", "m.json", "--from", "one")
    assert result.text == "repaired   d/film: bytes 4096-8191, 196608-208895\n"
    assert Path("m.json.fhash/damaged/d/film").read_bytes() == damaged[Path("t/d/film")]
    assert "m.json.fhash/damaged holds" in fhash("verify", "m.json").err
    rot("t/d/film")
    repair("--from", "one")
    assert len(contents("m.json.fhash/damaged")) == 2


def blocks(*numbers):
    return [(number * 2 * SECTOR + 7, 3) for number in numbers]


@pytest.mark.parametrize("algorithm", ["sha256", "blake3"])
@pytest.mark.parametrize(
    ("own", "one", "two"),
    [
        (blocks(*range(12)), blocks(*range(12, 24)), blocks(*range(24, 36))),
        ([(1, 1)], [(2, 1)], [(3, 1)]),
        (blocks(0, 2, 4, 6), blocks(1, 3, 5, 36), None),
        ([(10, 1)], [(20, 1)], None),
        ([(0, 100_000)], [(200_000, 90_000)], None),
        (blocks(1), blocks(1, 2), blocks(3)),
    ],
    ids=["majority", "by bytes", "eight blocks", "one block", "runs", "a wrong majority"],
)
def test_every_copy_is_damaged(own, one, two, algorithm):
    fhash("sum", "t", "-o", "m.json", "-a", algorithm)
    for folder, ranges in (("t", own), ("one", one), ("two", two or [])):
        damage(f"{folder}/d/film", *ranges)
    repair("--from", "one", *(("--from", "two") if two else ()))
    assert Path("t/d/film").read_bytes() == FILM


@pytest.mark.parametrize(("own", "one"), [(blocks(0), blocks(0)), (blocks(*range(8)), blocks(9))])
def test_what_cannot_be_put_together_is_left_as_it_is(own, one):
    damage("t/d/film", *own)
    damage("one/d/film", *one)
    before = contents("t")
    result = repair("--from", "one", code=1)
    assert result.verdicts == {"d/film": "corrupt"} and "cannot be repaired" in result.err
    assert contents("t") == before and os.listdir("m.json.fhash") == ["damage"]


def test_content_is_found_by_a_copys_own_manifest_and_follows_a_move():
    os.rename("one/d/film", "one/renamed")
    fhash("sum", "one", "-o", "one/manifest.json")
    os.rename("t/d", "t/e")
    rot("t/e/film")
    assert repair("--from", "one").verdicts == {"e/film": "repaired"}
    assert Path("t/e/film").read_bytes() == FILM


@as_root
@needs("setcap", "setfacl", "getfattr")
def test_mode_owner_mtime_attributes_and_links_stay():
    os.link("t/d/film", "t/twin")
    os.chown("t/twin", 7, 8)
    run("setfacl", "-m", "u:9:r", "t/twin")
    os.chmod("t/twin", 0o4751)
    run("setcap", "cap_net_raw=ep", "t/twin")
    os.setxattr("t/twin", "user.a", b"b")
    fhash("sum", "t", "-o", "m.json", "--xattrs")
    capability = os.getxattr("t/twin", "security.capability")
    rot("t/twin")
    os.setxattr("t/twin", "security.capability", capability)
    before = os.stat("t/twin")
    assert repair("--from", "one", "--only", "d").verdicts == {"d/film": "repaired"}
    fhash("verify", "m.json")
    after = os.stat("t/twin")
    assert (after.st_nlink, after.st_mtime_ns) == (2, before.st_mtime_ns)
    assert os.path.samefile("t/twin", "t/d/film")


def test_a_copy_that_is_a_hard_link_is_not_written():
    os.unlink("two/d/film")
    os.link("t/d/film", "two/d/film")
    os.link("t/d/film", "t/twin")
    fhash("update", "m.json")
    rot("t/twin")
    result = repair("--from", "two", "--from", "one")
    assert result.verdicts == {"d/film": "repaired", "twin": "repaired"}
    assert "1 hard link outside" in result.err


def test_edits_and_deletions_come_back_only_when_asked_for():
    write("t/note", "an edit", None)
    shutil.rmtree("t/d")
    os.unlink("t/empty")
    assert repair("--from", "one").verdicts == {}
    assert set(repair("--restore", "missing", code=1).verdicts.values()) == {"repaired", "missing"}
    repair("--from", "one", "--restore", "missing,modified", "--damaged-to", "kept")
    assert Path("kept/note").read_text() == "an edit"
    assert "still generation 1" in fhash("update", "m.json").err
    assert not Path("m.json.fhash").exists()
    fhash("verify", "m.json")


def test_a_scrubs_state_spares_reading_and_rot_stays_rot_after_a_touch():
    rot("t/note")
    fhash("verify", "m.json", "--state", "state", code=1)
    os.utime("t/note")
    fhash("update", "m.json", code=1)
    rot("t/d/film")
    assert repair("--from", "one", "--state", "state").verdicts == {"note": "repaired"}
    assert Path("t/note").read_text() == "a short note"


def test_a_held_change_is_reverted_only_when_asked_for():
    rot("t/note")
    fhash("verify", "m.json", code=1)
    Path("t/note").write_text("typed anew")
    result = repair("--from", "one", code=1)
    assert result.verdicts == {"note": "modified"}
    assert "update --accept" in result.err and "--restore modified" in result.err
    assert Path("t/note").read_text() == "typed anew"
    repair("--from", "one", "--restore", "modified")
    assert Path("t/note").read_text() == "a short note"


def test_the_unsigned_damage_record_permits_nothing_under_a_signature():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "m.json", "--sign", "k.key")
    rot("t/note")
    fhash("verify", "m.json", "--pubkey", "k.pub", code=1)
    os.utime("t/note")
    before = contents("t")
    assert repair("--from", "one", "--pubkey", "k.pub", code=1).verdicts == {"note": "modified"}
    assert contents("t") == before


@pytest.mark.parametrize("kept", ["t", "link-to-t", "links"])
def test_the_file_itself_is_not_taken_for_its_kept_version(kept):
    os.symlink("t", "link-to-t")
    os.mkdir("links")
    os.symlink("../t/note", "links/note")
    os.link("t/note", "elsewhere")
    rot("t/note")
    bad = Path("t/note").read_bytes()
    repair("--from", "one", "--damaged-to", kept)
    assert Path("t/note").read_text() == "a short note"
    assert Path(kept, "note.~1~").read_bytes() == bad


def test_the_link_that_a_killed_run_kept_is_used_again():
    rot("t/note")
    os.makedirs("m.json.fhash/damaged")
    os.link("t/note", "m.json.fhash/damaged/note")
    assert "hard link" not in repair("--from", "one").err
    assert os.listdir("m.json.fhash/damaged") == ["note"]


def test_the_longest_name_is_kept_twice():
    name = "n" * 255
    make_tree("t", {name: "text"})
    shutil.copy2(f"t/{name}", "one")
    fhash("update", "m.json")
    for _ in range(2):
        rot(f"t/{name}")
        repair("--from", "one")
    assert len(os.listdir("m.json.fhash/damaged")) == 2


def test_a_hard_link_with_another_record_keeps_its_content():
    os.unlink("t/note")
    os.link("t/d/film", "t/note")
    os.link("t/d/film", "t/new")
    result = repair("--from", "one", "--restore", "modified")
    assert "2 hard links" in result.err
    assert Path("t/note").read_text() == "a short note"
    assert Path("t/d/film").read_bytes() == Path("t/new").read_bytes() == FILM


def test_a_new_hard_link_shares_the_repair_of_rot_but_keeps_an_edit():
    os.link("t/note", "t/new")
    rot("t/note")
    repair("--from", "one")
    assert os.path.samefile("t/note", "t/new")
    Path("t/note").write_text("an edit")
    repair("--from", "one", "--restore", "modified")
    assert (Path("t/note").read_text(), Path("t/new").read_text()) == ("a short note", "an edit")


@pytest.mark.parametrize("cause", ["copy", "its manifest", "closed"])
def test_a_new_hard_link_that_is_not_ours_to_replace_keeps_the_rot(cause):
    os.mkdir("t/snap")
    os.link("t/note", "t/snap/note")
    fhash("sum", "t/snap", "-o", "snap.json")
    rot("t/note")
    os.chmod("t/snap", 0o555 if cause == "closed" else 0o755)
    other = {"copy": "t/snap", "its manifest": "snap.json", "closed": "two"}[cause]
    copies = ("--from", "one", "--from", other)
    result = unprivileged("repair", "m.json", *copies, "--json", code=2 if cause == "closed" else 1)
    assert result.verdicts == {"note": "repaired", "snap/note": "corrupt"}
    assert os.path.samefile("t/snap/note", "m.json.fhash/damaged/note")


def test_rot_that_has_spread_is_still_followed_into_a_copy():
    for place in (0, 5):
        damage("t/note", (place, 1))
        fhash("verify", "m.json", "--state", "state", code=1)
    shutil.copy("t/note", "t/copy")
    os.unlink("t/note")
    fhash("update", "m.json", code=1)
    found = fhash("verify", "m.json", "--state", "state", "--json", code=1).verdicts
    assert found == {"copy": "corrupt"}


@as_root
def test_without_root_what_is_restored_becomes_our_own():
    for name in ("t/d/film", "t/note"):
        os.chown(name, 7, 8)
        os.chmod(name, 0o4755)
    fhash("update", "m.json")
    os.unlink("t/d/film")
    os.unlink("t/note")
    write("t/note", "an edit", None)
    for path in [Path(), *Path().rglob("*")]:
        os.chown(path, 9, 9, follow_symlinks=False)
    os.chmod("t/note", 0o4755)
    user = ("setpriv", "--reuid=9", "--regid=9", "--clear-groups")
    # The folders above this one, and the program's, may be closed to that user.
    user += ("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search")
    said = fhash("repair", "m.json", "--from", "one", "--restore", "missing,modified", under=user)
    assert "only root could give 2 paths" in said.err
    assert contents("t/d") == {Path("t/d", path.name): FILM for path in contents("one/d")}
    assert {os.stat(name).st_mode & 0o7777 for name in ("t/d/film", "t/note")} == {0o755}


@pytest.mark.parametrize("hard_link", [False, True])
def test_a_followed_link_and_its_target_are_one_repair(hard_link):
    if hard_link:
        os.link("t/d/film", "t/twin")
    fhash("sum", "-L", "t", "-o", "m.json")
    rot("t/d/film")
    assert set(repair("--from", "one").verdicts.values()) == {"repaired"}
    assert os.path.islink("t/d/link")
    fhash("verify", "m.json")


@needs("setfacl")
def test_a_read_only_file_with_an_acl_is_mended_without_root():
    rot("t/note")
    run("setfacl", "-m", "u:9:r", "t/note")
    os.setxattr("t/note", "user.a", b"b")
    os.chmod("t/note", 0o444)
    unprivileged("repair", "m.json", "--from", "one")
    assert sorted(os.listxattr("t/note")) == ["system.posix_acl_access", "user.a"]


def test_a_dry_run_knows_that_a_folder_cannot_be_written():
    rot("t/d/film")
    os.chmod("t/d", 0o555)
    command = ("repair", "m.json", "--from", "one")
    assert "Permission denied" in unprivileged(*command, "-n", code=2).err
    assert "Permission denied" in unprivileged(*command, code=2).err


def test_a_file_that_is_open_for_writing_is_left_alone():
    rot("t/note")
    with open("t/note", "r+b"):
        assert "left alone" in repair("--from", "one", code=1).err
    repair("--from", "one")


def test_only_a_restored_file_gets_its_recorded_mode():
    recorded = os.stat("t/note").st_mode
    rot("t/note")
    os.chmod("t/note", 0o4755)
    assert "still not the recorded" in repair("--from", "one").err
    Path("t/note").write_text("an edit")
    os.chmod("t/note", 0o4755)
    repair("--from", "one", "--restore", "modified")
    assert os.stat("t/note").st_mode == recorded


def test_messages_name_the_cause():
    rot("t/note")
    os.mkdir("unmounted")
    assert "no copy has the file" in repair("--from", "unmounted", code=1).err
    assert "never written" in repair("--from", "one", "--damaged-to", "one/a/b", code=2).err
    assert "inside the tree" in repair("--from", "one", "--damaged-to", "t/kept").err
    os.unlink("t/note")
    os.symlink("empty", "t/note")
    assert "another type" in repair("--from", "one", "--restore", "modified", code=1).err


def test_dedup_does_not_keep_the_damaged_version_as_the_only_copy():
    rot("t/note")
    repair("--from", "one")
    shutil.copy("m.json.fhash/damaged/note", "t/wanted")
    write("saved/note", Path("t/wanted").read_bytes())
    assert "damaged/\n" not in fhash("dedup", ".", "--folders").text
    shutil.rmtree("saved")
    fhash("dedup", "m.json.fhash/damaged", "t", "--apply", "move", "--to", "away")
    assert os.path.exists("t/wanted")


def test_a_forged_manifest_puts_nothing_in_place():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "m.json", "--sign", "k.key")
    rot("one/note")
    fhash("sum", "one", "-o", "forged.json")
    write("m.json", Path("forged.json").read_text().replace("/one", "/t"))
    repair("--from", "one", "--pubkey", "k.pub", code=3)
    assert Path("t/note").read_text() == "a short note"


def test_the_damaged_folder_is_never_recorded_but_cannot_hide_from_a_signature():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "t/m.json", "--sign", "k.key")
    rot("t/note")
    fhash("repair", "t/m.json", "--from", "one", "--pubkey", "k.pub")
    assert fhash("update", "t/m.json", "--sign", "k.key").text == ""
    fhash("verify", "t/m.json")
    found = fhash("verify", "t/m.json", "--pubkey", "k.pub", "--json", code=1).verdicts
    assert found == dict.fromkeys(["m.json.fhash/damaged", "m.json.fhash/damaged/note"], "added")


@as_root
def test_a_full_disk_loses_nothing_and_another_disk_takes_the_damaged_version():
    with tmpfs("small"):
        run("mount", "-o", "remount,size=400k", "small")
        shutil.copytree("t", "small/t", symlinks=True)
        rot("small/t/d/film")
        before = contents("small")
        assert "No space" in repair("--root", "small/t", "--from", "one", code=2).err
        assert contents("small") == before
        run("mount", "-o", "remount,size=1m", "small")
        repair("--root", "small/t", "--from", "one")
        assert Path("m.json.fhash/damaged/d/film").read_bytes() == before[Path("small/t/d/film")]


@unsanitized
@needs("strace")
def test_bad_sectors_are_read_around():
    def failing(path, when):
        injection = f"inject=pread64,preadv2:error=EIO:when={when}"
        return ("strace", "-f", "-o", "/dev/null", "-P", os.path.abspath(path), "-e", injection)

    options = ("m.json", "--from", "one", "--json", "--no-cache", "-j1")
    assert fhash("repair", *options, under=failing("t/d/film", "1..4")).verdicts == {
        "d/film": "repaired"
    }
    damage("t/d/film", (200_000, 1))
    result = fhash("repair", *options, under=failing("one/d/film", "1..3"))
    assert "this copy cannot be read at byte 0" in result.err
    fhash("verify", "m.json")


def test_a_kept_file_is_not_in_the_way_of_a_folder():
    write("kept/d", "of an earlier repair")
    rot("t/d/film")
    repair("--from", "one", "--damaged-to", "kept")
    assert set(contents("kept")) == {Path("kept/d"), Path("kept/d.~1~/film")}


def test_two_files_that_have_become_one_are_both_restored():
    os.unlink("t/note")
    os.link("t/d/film", "t/note")
    Path("t/note").write_text("an edit")
    repair("--from", "one", "--restore", "modified")
    assert (Path("t/d/film").read_bytes(), Path("t/note").read_text()) == (FILM, "a short note")


@as_root
@needs("chattr")
def test_an_immutable_file_is_refused_before_anything_is_kept():
    rot("t/note")
    if run("chattr", "+i", "t/note", code=None).code != 0:
        pytest.skip("no file can be made immutable here")
    try:
        assert "immutable" in repair("--from", "one", "-n", code=2).err
        assert "immutable" in repair("--from", "one", "--damaged-to", "kept", code=2).err
    finally:
        run("chattr", "-i", "t/note")
    assert not os.path.exists("kept")


def test_a_planted_candidate_is_not_given_the_files_mode():
    planted = write("t/.note.fhash-tmp-repair", "a short note")
    planted.chmod(0o666)
    os.link(planted, "planted")
    rot("t/note")
    repair("--from", "one")
    assert not os.path.samefile("t/note", "planted")


def test_behind_a_view_an_edit_is_replaced_only_if_its_inode_is_kept():
    Path("t/note").write_text("an edit")
    restore = ("--root", "view", "--from", "one", "--restore", "modified")
    with Mount("view", "bindfs", Path("t").absolute()), open("t/note", "a") as unseen:
        assert "whether a program is writing" in repair(*restore, code=2).err
        repair(*restore, "--damaged-to", "view/kept")
        unseen.write(", and more")
    assert Path("t/kept/note").read_text() == "an edit, and more"


def test_a_leftover_is_never_recorded_but_cannot_hide_from_a_signature():
    fhash("keygen", "-o", "k", "--no-password")
    leftover = write("t/.note.fhash-tmp-repair", "a short nose")
    alone = write("t/.gone.fhash-tmp-repair", "may be the last version")
    for command in (("update", "m.json"), ("sum", "t", "-o", "m.json", "--sign", "k.key")):
        assert leftover.name in fhash(*command).err
        assert "fhash-tmp" not in Path("m.json").read_text()
    for command in (("verify", "m.json"), ("diff", "m.json", "t")):
        found = fhash(*command, "--pubkey", "k.pub", "--json", code=1).verdicts
        assert found == {leftover.name: "added", alone.name: "added"}
    fhash("repair", "m.json", "--pubkey", "k.pub")
    assert alone.exists() and not leftover.exists()
