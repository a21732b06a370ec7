"""A manifest finds its tree, keeps its own things in one folder, and gives no secret away."""

import itertools
import json
import os
import shutil
import signal
from pathlib import Path

import pytest

from checking_support import sha256, strace, verdicts
from harness import PROJECT, as_root, edit, entries_of, fhash, make_tree, rot, unprivileged, write


def mode_of(path):
    return os.stat(path).st_mode & 0o777


@pytest.mark.parametrize("operands", [["dir"], ["dir", "other"]])
def test_a_copy_checks_the_copy_and_a_manifest_alone_finds_its_tree(operands):
    make_tree("home", {"dir/a": "alpha", "other/b": "bravo"})
    fhash("sum", *operands, "-o", "manifest.json", cwd="home")
    shutil.copytree("home", "copy")
    rot("copy/dir/a")
    for operand in ("copy", "copy/manifest.json"):
        assert list(verdicts("verify", operand, code=1).values()) == ["corrupt"]
    os.mkdir("alone")
    shutil.copy("home/manifest.json", "alone")
    fhash("verify", "alone/manifest.json")
    assert "not inside" in fhash("verify", "alone", code=2).err


def test_a_draft_checks_its_tree_and_follows_copies_once_it_is_in_place():
    fhash("sum", make_tree("t", {"a": "alpha"}), "-o", "t/manifest.json")
    edit("t/a", "edited")
    fhash("update", "t", "-o", "draft.json")
    fhash("verify", "draft.json", "--only", "a")
    os.rename("draft.json", "t/manifest.json")
    shutil.copytree("t", "copy")
    rot("copy/a")
    assert verdicts("verify", "copy/manifest.json", code=1) == {"a": "corrupt"}


def test_an_update_gives_a_manifest_its_home():
    make_tree("home", {"dir/a": "alpha"})
    write("home/manifest.json", fhash("sum", "home/dir", "--format", "json").out)
    fhash("update", "home")
    shutil.copytree("home", "copy")
    rot("copy/dir/a")
    assert verdicts("verify", "copy/manifest.json", code=1) == {"a": "corrupt"}


def test_a_link_does_not_send_a_signed_check_to_a_clean_copy():
    fhash("keygen", "-o", "k", "--no-password")
    make_tree("home", {"dir/a": "alpha", "records/other": ""})
    fhash("sum", "home/dir", "-o", "home/records/m.json", "--sign", "k.key")
    shutil.copytree("home", "decoy")
    shutil.rmtree("home/records")
    os.symlink("../decoy/records", "home/records")
    edit("home/dir/a", "changed")
    check = ("verify", "home/records/m.json", "--pubkey", "k.pub")
    assert "--root" in fhash(*check, code=2).err
    fhash(*check, "--root", "home/dir", code=1)
    shutil.rmtree("home")
    fhash("verify", "decoy/records/m.json", "--pubkey", "k.pub")


@pytest.mark.parametrize("operands", [["-L", "."], ["a", "link"]])
def test_a_folder_operand_follows_no_link_out_and_drops_nothing(operands):
    make_tree(".", {"t/a": "alpha", "outside/b": "bravo"})
    os.symlink("../outside", "t/link")
    fhash("sum", *operands, "-o", "manifest.json", cwd="t")
    for command in ("verify", "update"):
        assert "name the manifest itself" in fhash(command, "t", code=2).err
        fhash(command, "t/manifest.json")
    assert "link/b" in entries_of("t/manifest.json")


def test_a_writers_umask_shuts_no_reader_out():
    fhash("sum", make_tree("t", {"a": "alpha", "b": "bravo!"}), "-o", "m.json", umask=0o022)
    edit("t/a", "edited")
    rot("t/b")
    fhash("update", "m.json", umask=0o077, code=1)
    modes = [(path.is_dir(), mode_of(path)) for path in Path("m.json.fhash").rglob("*")]
    assert sorted(modes) == [(False, 0o644), (False, 0o644), (True, 0o755)]


@as_root
class TestAnotherUsersManifest:
    @pytest.fixture(autouse=True)
    def theirs(self, in_a_folder_of_its_own):
        fhash("sum", make_tree("t", {"a": "alpha", "b": "bravo!"}), "-o", "m.json", umask=0o022)
        os.chown("m.json", 9, 9)
        edit("t/a", "edited")
        rot("t/b")

    def test_what_root_writes_there_is_theirs(self):
        fhash("verify", "m.json", "--for", "1h", code=1)
        fhash("update", "m.json", code=1)
        assert [path.stat().st_uid for path in Path("m.json.fhash").rglob("*")] == [9] * 4

    def test_a_reader_makes_no_folder_that_would_lock_them_out(self):
        assert "cannot save the damage record" in unprivileged("verify", "m.json", code=1).err
        assert not Path("m.json.fhash").exists()

    @pytest.mark.parametrize("part", ["state", "history/next", "parity"])
    def test_root_writes_through_no_link_of_theirs(self, part):
        link = Path("m.json.fhash", part)
        link.parent.mkdir(parents=True)
        make_tree("private", {"empty": ""})
        link.symlink_to(Path("private", "" if part == "parity" else "empty").absolute())
        os.lchown(link, 9, 9)
        for command in ("verify m.json --for 1h", "update m.json --parity 5%"):
            assert "another user's link" in fhash(*command.split(), code=2).err
        assert os.listdir("private") == ["empty"] and os.path.getsize("private/empty") == 0


def test_every_command_takes_the_folder():
    fhash("sum", make_tree("t", {"a": "alpha"}), "-o", "t/manifest.json")
    edit("t/a", "edited")
    for command in ("update", "repair", "log", "info", "convert"):
        fhash(command, "t")
        assert "manifest.json" in fhash(command, ".", code=2).err
    fhash("verify", "t", "--for", "1h")
    assert fhash("info", "t", "--json").json["scrub"]["last_full_pass"]
    shutil.copytree("t", "copy")
    fhash("verify", "copy", "--for", "1h")


@pytest.mark.parametrize(
    ("private", "mode", "expected"),
    [
        ("d/a", 0o644, 0o644),
        ("d/a", 0o640, 0o640),
        ("d/a", 0o600, 0o600),
        ("d", 0o700, 0o600),
        (".", 0o750, 0o640),
    ],
)
def test_it_is_no_more_readable_than_what_it_records(private, mode, expected):
    fhash("sum", make_tree("t", {"d/a": "4711"}), "-o", "m.json", umask=0o022)
    os.chmod(f"t/{private}", mode)
    edit("t/d/a", "0815")
    fhash("update", "m.json", umask=0o022)
    fhash("sum", "t", "-o", "fresh.json", umask=0o022)
    fhash("convert", "fresh.json", "-o", "copy.json", umask=0o022)
    assert [mode_of(name) for name in ("m.json", "fresh.json", "copy.json")] == [expected] * 3
    assert mode_of("m.json.fhash") == expected | expected >> 2 & 0o111


def test_nothing_hides_in_the_folder_from_a_signature():
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", make_tree("t", {"a": "alpha"}), "-o", "t/m.json", "--sign", "k.key")
    edit("t/a", "edited")
    fhash("update", "t/m.json", "--pubkey", "k.pub", "-o", "unused.json")
    fhash("update", "t/m.json", "--sign", "k.key")
    fhash("verify", "t/m.json", "--pubkey", "k.pub", "--for", "1h")
    planted = ["m.json.fhash/x", "m.json.fhash/history/x", "m.json.fhash/state", "other.fhash/x"]
    planted += ["m.json.fhash/.damage.fhash-tmp-x", "m.json.history"]
    for path in planted:
        write(f"t/{path}", "planted")
    assert list(verdicts("verify", "t/m.json", code=1)) == ["other.fhash", "other.fhash/x"]
    for command in (("verify", "t/m.json"), ("diff", "t/m.json", "t")):
        found = verdicts(*command, "--pubkey", "k.pub", code=1)
        assert found == dict.fromkeys([*planted, "other.fhash"], "added")


class TestFilesBesideTheManifest:
    """The layout before MANIFEST.fhash/."""

    FILES = {"a/b.txt": "abc", "a/rotten": "good", b"\xff": "bytes"}

    def lay_out(self):
        shutil.rmtree("t", ignore_errors=True)
        shutil.copytree(PROJECT / "tests/frozen/v2", "t")
        make_tree("t", self.FILES)
        write("t/manifest.json.damaged/old", "a damaged version")
        write("t/manifest.json.journal", "fhash-journal 1 sha256, md5\n")

    def check(self):
        fhash("verify", "t")
        assert list(fhash("log", "t", "--json").verdicts)[:2] == ["a/rotten", "dropped"]
        assert "dropped" in fhash("convert", "t", "--generation", 1).text

    def test_they_are_read_where_they_lie(self):
        self.lay_out()
        os.chmod("t", 0o555)
        unprivileged("verify", "t")
        unprivileged("update", "t", "--no-history", "-o", "draft.json")
        self.check()
        assert not Path("t/manifest.json.fhash").exists()

    def test_a_writer_moves_them_in_whenever_it_is_killed(self):
        for use in itertools.count(1):
            self.lay_out()
            calls = "?mkdir,?mkdirat,?rename,?renameat,renameat2,fsync"
            killing = strace("-e", f"trace={calls}", "-e", f"inject={calls}:signal=KILL:when={use}")
            code = fhash("update", "t", under=killing, code=None).code
            self.check()
            write("t/new", "new")
            fhash("update", "t")
            self.check()
            assert sorted(path.name for path in Path("t").glob("manifest*")) == [
                "manifest.json",
                "manifest.json.fhash",
            ]
            assert Path("t/manifest.json.fhash/damaged/old").exists()
            assert not any("manifest" in path for path in entries_of("t/manifest.json"))
            if code != -signal.SIGKILL:
                break
        assert use > 3

    def test_parity_behind_a_link_stays_there_and_mends(self):
        fhash("sum", make_tree("u", {"a": "alpha"}), "-o", "m.json", "--parity", "5%")
        os.rename("m.json.fhash/parity", "other disk")
        os.symlink("other disk", "m.json.parity")
        rot("u/a")
        fhash("repair", "m.json")
        assert Path("u/a").read_text() == "alpha" and os.path.islink("m.json.parity")

    def test_a_list_has_none(self):
        write("photos.damaged/mine", "mine")
        fhash("sum", make_tree("u", {"a": "alpha"}), "-o", "photos")
        assert Path("photos.damaged/mine").exists()

    def test_a_changed_digit_in_the_history_is_not_believed(self):
        self.lay_out()
        history = Path("t/manifest.json.history")
        history.write_text(history.read_text().replace("cba06b57", "cba06b58"))
        assert "cba06b58" not in fhash("log", "t", code=2).text

    def test_rot_that_only_a_scrub_knew_stays_known(self):
        fhash("sum", make_tree("u", {"a": "alpha"}), "-o", "m.json")
        fhash("verify", "m.json", "--state", "state")
        rot("u/a")
        os.utime("u/a")
        known = {
            "path": "a",
            "expected": sha256("alpha"),
            "rotten": sha256(Path("u/a").read_bytes()),
        }
        write("state", json.dumps({**json.loads(Path("state").read_text()), "damage": [known]}))
        for command in (("verify", "m.json", "--state", "state"), ("update", "m.json")):
            assert verdicts(*command, code=1) == {"a": "corrupt"}
