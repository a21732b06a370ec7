"""update takes what was reviewed, or what has changed since a check, and nothing else."""

import json
import os
import shutil
import stat
import time
from pathlib import Path

import pytest

from harness import as_root, edit, fhash, make_tree, rot, unprivileged, write


def found():
    return fhash("verify", "m.json", "--json", code=None).verdicts


class TestReview:
    @pytest.fixture(autouse=True)
    def reviewed_changes(self):
        names = ("edited", "backdated", "gone", "dir/moved", "chmod", "retyped", "same")
        make_tree("t", {name: name for name in names})
        fhash("sum", "t", "-o", "m.json")
        write("t/edited", "longer than before", None)
        rot("t/backdated")
        os.unlink("t/gone")
        os.rename("t/dir", "t/renamed")
        os.chmod("t/chmod", 0o4755)
        os.chmod("t", 0o711)
        os.unlink("t/retyped")
        os.mkdir("t/retyped")
        write(b"t/new\xff\n", "new")
        self.all = found()
        self.review = fhash("verify", "m.json", "--json", code=1).json_lines

    def accept(self, lines, code=0):
        review = "\n".join(map(json.dumps, lines)).encode()
        return fhash("update", "m.json", "--accept-from", "-", stdin=review, code=code)

    def test_everything_and_again(self):
        self.accept(self.review)
        assert found() == {}
        self.accept(self.review)
        assert "renamed/moved (from dir/moved)" in fhash("log", "m.json").text

    def test_each_finding_alone(self):
        shutil.copy("m.json", "first.json")
        for line in self.review[:-1]:
            shutil.copy("first.json", "m.json")
            self.accept([line])
            assert set(self.all) - set(found()) == {line["path"]}

    def test_what_has_changed_since_is_not_accepted(self):
        write("t/edited", "LONGER THAN BEFORE", None)
        write("t/gone", "back, and different")
        rot("t/renamed/moved")
        rot(os.fsdecode(b"t/new\xff\n"))
        os.chmod("t/chmod", 0o6755)
        rot("t/same")
        assert self.accept(self.review, code=1).err.count("no longer as it was reviewed") == 5
        stale = {"edited", "gone", "renamed/moved", "new\ufffd\n", "chmod", "same"}
        assert set(found()) == stale

    def test_as_jq_or_windows_saves_it(self):
        pretty = "\r\n".join(json.dumps(line, indent=2) for line in self.review)
        fhash("update", "m.json", "--accept-from", write("review", pretty.encode("utf-16")))
        assert found() == {}

    @pytest.mark.parametrize("text", ["modified edited", '{"status":"modified","path":"edited"}'])
    def test_any_other_file_is_refused(self, text):
        said = fhash("update", "m.json", "--accept-from", write("review", text), code=2).err
        assert "'fhash verify --json'" in said
        assert found() == self.all


def test_an_acceptance_that_is_cut_short_only_refuses():
    make_tree("t", {"a": "alpha"})
    fhash("sum", "t", "-o", "m.json")
    shutil.copytree("t", "backup")
    rot("t/a")
    accepted = Path("t/a").read_bytes()
    assert found() == {"a": "corrupt"}
    damage = Path("m.json.fhash/damage").read_bytes()
    fhash("update", "m.json", "--accept", "a")
    write("m.json.fhash/damage", damage)  # as if killed once the manifest was in place
    assert found() == {"a": "corrupt"}
    fhash("repair", "m.json", "--from", "backup", code=1)
    assert Path("t/a").read_bytes() == accepted
    fhash("update", "m.json", "--accept", "a")
    assert found() == {}


def test_the_next_generation_can_be_signed_elsewhere():
    make_tree("t", {"a": "a"})
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "t/m.json", "--sign", "k.key")
    signed = Path("t/m.json").read_bytes()
    edit("t/a", "edited")
    fhash("update", "t/m.json", "--pubkey", "k.pub", "-o", "next.json")
    assert Path("t/m.json").read_bytes() == signed and not Path("next.json.minisig").exists()
    assert fhash("log", "t/m.json").text == ""
    fhash("convert", "next.json", "-o", "next.json", "--sign", "k.key")
    for suffix in ("", ".minisig"):
        os.rename(f"next.json{suffix}", f"t/m.json{suffix}")
    fhash("verify", "t/m.json", "--pubkey", "k.pub", "--min-generation", "2")
    assert "modified   a" in fhash("log", "t/m.json").text
    fhash("update", "t/m.json", "-o", "t/m.json", code=2)


class TestSince:
    @pytest.fixture(autouse=True)
    def recorded_tree(self):
        make_tree("t", {name: name for name in ("early", "during", "gone", "keys", "same", "tool")})
        fhash("sum", "t", "--rules", write("rules", "/keys all +manual"), "-o", "m.json")

    def check(self, *options):
        return write("before", fhash("verify", "m.json", "--json", *options, code=None).out)

    def accept(self, *options, code=1):
        return fhash("update", "m.json", "--accept-since", "before", *options, code=code)

    def test_an_earlier_finding_survives_whatever_is_done_to_it(self):
        edit("t/early", "planted")
        write("t/backdoor", "backdoor")
        os.unlink("t/gone")
        self.check()
        edit("t/early", "and edited by the work")
        os.rename("t/backdoor", "t/renamed")
        write("t/gone", "made anew")
        os.rename(write("t/during.new", "replaced, as dpkg does", None), "t/during")
        write("t/new/file", "new")
        lines = self.accept("-v").text.splitlines()
        assert set(found()) == {"early", "gone", "renamed"}
        assert {"accepted   modified during", "modified   early (not accepted)"} <= set(lines)
        assert "# accepted what had changed since 2" in fhash("log", "m.json").text

    def test_an_earlier_finding_does_not_pass_under_a_new_name(self):
        make_tree("t/d", {"x": "x", "sound": "sound", "blank": ""})
        fhash("update", "m.json")
        os.chmod("t/early", 0o666)
        edit("t/d/x", "planted")
        make_tree("t", {"empty": "", "added": "added"})
        os.mkdir("t/folder", 0o700)
        time.sleep(0.02)  # a tick of the clock that stamps files
        self.check()
        for name in ("early", "d", "empty", "added", "folder", "same"):
            os.rename(f"t/{name}", f"t/{name}2")
        for name in ("d2/x", "added2"):
            with open(f"t/{name}", "a") as file:
                file.write(" and more")
        write("t/new", "honest")
        self.accept()
        left = set(found()) - {"early", "d/x"}
        # Nothing tells the empty file that was sound from the one that was not.
        assert left == {"early2", "d2/x", "empty2", "added2", "folder2"} | {"d2/blank"}

    def test_nor_edited_in_the_place_of_a_recorded_file(self):
        write("t/backdoor", "backdoor")
        time.sleep(0.02)
        self.check()
        os.rename("t/backdoor", "t/tool")
        edit("t/tool", "backdoor, edited")
        self.accept()
        assert found() == {"tool": "modified"}

    def test_a_lost_finding_holds_up_only_what_could_be_it(self):
        write("t/during", "written in place", None)
        fhash("update", "m.json")
        write("t/planted", "planted")
        self.check()
        os.unlink("t/planted")
        edit("t/during", "edited")
        self.accept(code=0)
        assert found() == {}

    def test_manual_paths_rot_and_new_privileges_wait(self):
        self.check()
        edit("t/keys", "a stranger's")
        rot("t/same")
        os.chmod("t/tool", 0o4755)
        write("t/shell", "shell").chmod(0o2755)
        assert set(self.accept("--json").verdicts) == set(found())
        assert found() == dict(keys="modified", same="corrupt", tool="metadata", shell="added")
        fhash("update", "m.json", "--accept", "keys", "--accept", "tool")
        self.check()
        edit("t/tool", "upgraded")
        assert "accepted   modified tool !! setuid" in self.accept().text

    def test_what_lay_in_an_unreadable_folder_was_never_checked(self):
        write("t/closed/planted", "planted")
        os.chmod("t/closed", 0)
        write("before", unprivileged("verify", "m.json", "--json", code=2).out)
        os.chmod("t/closed", 0o755)
        edit("t/during", "edited")
        self.accept()
        assert set(found()) == {"closed", "closed/planted"}

    @as_root
    def test_a_device_waits_even_where_files_may_come_and_go(self):
        fhash("update", "m.json", "--rules", write("rules", "/** perms volatile"))
        self.check()
        os.mknod("t/disk", stat.S_IFBLK | 0o600, os.makedev(240, 0))
        assert self.accept("--json").verdicts == found() == {"disk": "added"}

    @pytest.mark.parametrize(
        "options",
        [("--only", "same"), ("--ignore", "modified"), ("--content-only",), ("--shard", "1/2")],
    )
    def test_a_partial_check_is_refused(self, options):
        edit("t/early", "planted")
        self.check(*options)
        assert "not from a whole" in self.accept(code=2).err

    def test_so_is_a_report_that_lacks_lines_or_is_of_another_tree(self):
        edit("t/early", "planted")
        for lines in (0, 1):
            write("before", b"".join(self.check().read_bytes().splitlines(True)[:lines]))
            assert "lacks the last line" in self.accept(code=2).err
        write("before", self.check().read_bytes().splitlines()[-1])
        assert "has lost findings" in self.accept(code=2).err
        self.check("--root", shutil.copytree("t", "copy"))
        assert "is from a check of" in self.accept(code=2).err

    def test_a_report_serves_once_but_other_brackets_may_lie_within(self):
        outer = self.check().read_bytes()
        time.sleep(1.01 - time.time() % 1)
        self.check()
        edit("t/during", "by apt")
        self.accept(code=0)
        edit("t/tool", "by the playbook")
        assert "is of generation 1" in self.accept(code=2).err
        write("before", outer)
        self.accept(code=0)
        edit("t/same", "days later")
        self.accept(code=2)

    def test_as_jq_or_windows_saves_it(self):
        edit("t/early", "planted")
        lines = map(json.loads, self.check().read_text().splitlines())
        write("before", "\r\n".join(json.dumps(line, indent=2) for line in lines).encode("utf-16"))
        edit("t/during", "edited")
        assert self.accept("--json").verdicts == found() == {"early": "modified"}


class TestSigning:
    SIGN = ("--sign", "k.key")
    DRAFT = "m.json.unsigned"

    @pytest.fixture(autouse=True)
    def signed_tree(self):
        make_tree("t", {"a": "a", "b": "b", "log": "first"})
        fhash("keygen", "-o", "k", "--no-password")
        fhash("sum", "t", "--rules", write("rules", "/log growing"), "-o", "m.json", *self.SIGN)

    def test_to_sign_every_finding_has_to_be_asked_for(self):
        edit("t/a", "edited")
        edit("t/log", "first, second")
        for options in (self.SIGN, ("--pubkey", "k.pub", "-o", self.DRAFT)):
            assert "takes all" in fhash("update", "m.json", *options, code=1).err
        fhash("update", self.DRAFT, code=1)
        edit("t/log", "first")
        assert set(found()) == {"a", "log"}
        fhash("update", "m.json", *self.SIGN, "--accept", "t")
        assert found() == {}

    def test_a_file_that_may_have_been_tampered_with_is_not_sent_to_repair(self):
        rot("t/a")
        said = fhash("verify", "m.json", "--pubkey", "k.pub", code=1).err
        assert "intruder" in said and "repair" not in said

    @pytest.mark.parametrize("signed", [2, 3, 4])
    def test_acceptances_pile_up_and_any_of_them_can_be_signed(self, signed):
        edit("t/a", "edited")
        os.unlink("t/b")
        steps = {
            2: ("m.json", "--pubkey", "k.pub", "--accept", "a", "-o", self.DRAFT),
            3: (self.DRAFT, "--accept", "b"),
            4: (self.DRAFT, "--rules", write("weaker", "/log growing\n/new skip")),
        }
        for generation, arguments in steps.items():
            fhash("update", *arguments)
            shutil.copy(self.DRAFT, f"{generation}.json")
        assert fhash("diff", "m.json", "4.json", code=1).text.splitlines() == [
            "modified   a",
            "missing    b",
            "scope      added the rule /new skip",
        ]
        fhash("convert", f"{signed}.json", "-o", f"{signed}.json", *self.SIGN)
        for suffix in ("", ".minisig"):
            os.rename(f"{signed}.json{suffix}", f"m.json{suffix}")
        log = fhash("log", "m.json", "--json").json_lines
        assert [line["path"] for line in log] == ["a", "b", "."][: signed - 1]
        assert [line["provenance"]["by"] for line in log] == [["name"], ["name"], ["scope"]][
            : signed - 1
        ]

    def test_diff_shows_rules_that_differ_and_compares_no_unread_content(self):
        fhash("sum", "t", "--rules", write("1", "/a perms\n/** all"), "-o", "1.json")
        fhash("sum", "t", "--rules", write("2", "/** all\n/a perms"), "-o", "2.json")
        result = fhash("diff", "1.json", "2.json", "--json", code=1)
        assert result.json["scope"] == ["changed the order of the rules"]
        assert "is not compared" in result.err

    def test_a_file_remembers_the_newest_generation(self):
        trust = ("--pubkey", "k.pub", "--min-generation", "./seen")
        fhash("verify", "m.json", *trust)
        old = {name: Path(name).read_bytes() for name in ("m.json", "m.json.minisig")}
        edit("t/a", "edited")
        for options, seen in [(("-n",), 1), (("-o", self.DRAFT), 1), (self.SIGN, 2)]:
            fhash("update", "m.json", *trust, "--accept", "a", *options)
            assert Path("seen").read_text() == f"{seen}\n"
        for name, content in old.items():
            write(name, content)
        assert "./seen has seen" in fhash("verify", "m.json", *trust, code=3).err
        assert (
            "does not hold a number"
            in fhash("verify", "m.json", "--min-generation", "t/a", code=2).err
        )
