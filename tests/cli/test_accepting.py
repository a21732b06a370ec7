"""update takes what was reviewed, or what dpkg explains, and nothing else."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from harness import PROJECT, as_root, edit, entries_of, fhash, make_tree, needs, rot, run, write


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


@as_root
@needs("dpkg", "dpkg-deb")
class TestPackages:
    ROOT = Path("root")

    def dpkg(self, *arguments, program="dpkg"):
        log = ("--log=/dev/null",) if program == "dpkg" else ()
        run(program, f"--root={self.ROOT.resolve()}", *log, *arguments)

    def install(self, name, version, files, *options, modes=None):
        tree = Path(f"{name}-{version}")
        control = "Architecture: all\nMaintainer: none\nDescription: for a test\n"
        write(tree / "DEBIAN/control", f"Package: {name}\nVersion: {version}\n{control}")
        sums = conffiles = ""
        for path, content in files.items():
            if content.startswith("-> "):
                (tree / path).symlink_to(content[3:])
                continue
            write(tree / path, content).chmod((modes or {}).get(path, 0o755))
            if path.startswith("etc/"):
                conffiles += f"/{path}\n"
            else:
                sums += f"{hashlib.md5(content.encode()).hexdigest()}  {path}\n"
        write(tree / "DEBIAN/md5sums", sums)
        write(tree / "DEBIAN/conffiles", conffiles)
        run("dpkg-deb", "-Znone", "-b", tree, "package.deb")
        self.dpkg(*options, "-i", "package.deb")

    @staticmethod
    def tool(version):
        return {
            "bin/tool": f"tool {version}",
            "bin/helper": f"helper {version}",
            f"lib/t.so.{version}": f"library {version}",
            "lib/t.so": f"-> t.so.{version}",
            "etc/tool.conf": f"setting {version}",
            "usr/share/tool/read me": "text",
        }

    @pytest.fixture(autouse=True)
    def recorded_system(self):
        files = {"etc/own.conf": "own", "usr/bin/own": "own", "var/lib/dpkg/status": ""}
        make_tree(self.ROOT, files)
        for folder in ("usr/lib", "var/lib/dpkg/info", "var/lib/dpkg/updates"):
            os.makedirs(self.ROOT / folder)
        for folder in ("bin", "lib"):
            (self.ROOT / folder).symlink_to(f"usr/{folder}")
        self.install("tool", 1, self.tool(1))
        self.install("old", 1, {"usr/share/old/data": "old", "etc/old.conf": "old"})
        fhash("sum", self.ROOT, "--rules", PROJECT / "scripts/rules/debian.rules", "-o", "m.json")

    def rest(self):
        """What is printed is what verify then finds, and a second run takes no more."""
        for _ in range(2):
            result = fhash("update", "m.json", "--accept-packages", "--json", code=None)
            assert set(result.verdicts) == set(found())
            assert result.code == (1 if result.verdicts else 0), result.err
        return set(result.verdicts)

    def test_an_upgrade_an_installation_and_a_purge(self):
        self.install("tool", 2, self.tool(2))
        self.install("new", 1, {"usr/share/new/data": "new"})
        self.dpkg("--purge", "old")
        assert len(found()) > 15
        assert self.rest() == set()
        assert "usr/bin/tool" in fhash("log", "m.json").text

    def test_what_comes_with_an_upgrade_is_not_taken_with_it(self):
        self.install("tool", 2, self.tool(2))
        rot(self.ROOT / "usr/bin/tool")
        os.chmod(self.ROOT / "usr/bin/helper", 0o4755)
        os.chown(self.ROOT / "usr/lib/t.so.2", 7, 0)
        os.chmod(self.ROOT / "usr/share/tool/read me", 0o666)
        os.unlink(self.ROOT / "usr/lib/t.so")
        os.symlink("../bin/own", self.ROOT / "usr/lib/t.so")
        write(self.ROOT / "etc/tool.conf", "edited")
        write(self.ROOT / "var/lib/dpkg/info/old.postrm", "planted")
        for path in ("usr/bin/own", "usr/share/old/data"):
            os.unlink(self.ROOT / path)
        assert self.rest() == {
            *("usr/bin/tool", "usr/bin/helper", "usr/lib/t.so.2", "usr/share/tool/read me"),
            *("usr/lib/t.so", "etc/tool.conf", "var/lib/dpkg/info/old.postrm"),
            *("usr/bin/own", "usr/share/old/data"),
        }

    def test_a_package_brings_no_new_setuid_bit_but_keeps_an_old_one(self):
        self.install("tool", 2, self.tool(2), modes={"bin/tool": 0o4755})
        assert self.rest() == {"usr/bin/tool"}
        fhash("update", "m.json", "--accept", "usr/bin/tool")
        self.install("tool", 3, self.tool(3), modes={"bin/tool": 0o4755})
        assert self.rest() == set()

    def test_digests_that_were_edited_alone_vouch_for_nothing(self):
        write(self.ROOT / "usr/bin/tool", "trojan")
        sums = "var/lib/dpkg/info/tool.md5sums"
        write(self.ROOT / sums, f"{hashlib.md5(b'trojan').hexdigest()}  bin/tool\n")
        assert self.rest() == {"usr/bin/tool", sums}

    def test_nor_do_digests_that_were_edited_beside_an_upgrade(self):
        self.install("new", 1, {"usr/share/new/data": "new"})
        self.test_digests_that_were_edited_alone_vouch_for_nothing()

    def test_an_upgrade_gives_unchanged_content_no_more_rights(self):
        data = "usr/share/old/data"
        for version, mode, rest in [(2, 0o700, set()), (3, 0o744, {data})]:
            self.install("old", version, {data: "old"}, modes={data: mode})
            os.utime(self.ROOT / data, (version, version))
            assert self.rest() == rest

    @pytest.mark.parametrize("harden", [lambda path: edit(path, "hardened"), os.unlink])
    def test_a_conffile_that_is_put_back_without_dpkg(self, harden):
        conffile = self.ROOT / "etc/tool.conf"
        harden(conffile)
        fhash("update", "m.json")
        write(conffile, "setting 1")
        self.install("new", 1, {"usr/share/new/data": "new"})
        assert self.rest() == {"etc/tool.conf"}

    def test_an_upgrade_keeps_the_mode_of_a_conffile(self):
        conffile = self.ROOT / "etc/tool.conf"
        conffile.chmod(0o600)
        fhash("update", "m.json")
        self.install("tool", 2, self.tool(2))
        assert self.rest() == set()
        self.install("tool", 3, self.tool(3))
        conffile.chmod(0o664)
        assert self.rest() == {"etc/tool.conf"}

    @pytest.mark.parametrize("name", ["info/tool.list", "info/tool.md5sums", "alternatives/editor"])
    def test_the_check_of_the_apt_hook_sees_a_touch(self, name):
        path = f"var/lib/dpkg/{name}"
        write(self.ROOT / "var/lib/dpkg/alternatives/editor", "auto\n/usr/bin/editor\n\n")
        fhash("update", "m.json")
        os.utime(self.ROOT / path, (1, 1))
        check = fhash("verify", "m.json", "--only", "var/lib/dpkg", "--json", code=1)
        assert check.verdicts == {path: "metadata"}

    def test_a_reinstallation(self):
        self.dpkg("-i", "package.deb")
        assert "var/lib/dpkg/info/old.list" in found()
        assert self.rest() == set()

    def test_nothing_can_wait_in_the_journal_of_dpkg(self):
        self.install("tool", 2, self.tool(2))
        write(self.ROOT / "var/lib/dpkg/updates/0000", "Package: tool\n")
        assert self.rest() == {"var/lib/dpkg/updates/0000"}

    def test_diversions_and_excluded_paths(self):
        diversion = ("--local", "--rename", "--divert", "/bin/tool.real", "/bin/tool")
        self.dpkg(*diversion, program="dpkg-divert")
        write(self.ROOT / "etc/dpkg/dpkg.cfg", "path-exclude=/usr/share/tool/*\n")
        fhash("update", "m.json")
        self.install("tool", 2, self.tool(2), "--path-exclude=/usr/share/tool/*")
        assert self.rest() == set()
        assert entries_of("m.json")["usr/bin/tool.real"]["packaged"]

    def test_statoverride_counts_only_if_it_was_recorded(self):
        override = ("--add", "root", "root", "4755", "/bin/tool")
        self.dpkg(*override, program="dpkg-statoverride")
        self.install("tool", 2, self.tool(2))
        assert self.rest() == {"usr/bin/tool", "var/lib/dpkg/statoverride"}
        # The two versions of the tool have one size and mtime, which looks like rot.
        fhash("update", "m.json", "--accept", "var/lib/dpkg/statoverride")
        assert self.rest() == set()


def test_accept_packages_needs_a_database():
    fhash("sum", make_tree("t", {"a": "a"}), "-o", "m.json")
    assert "var/lib/dpkg/status" in fhash("update", "m.json", "--accept-packages", code=2).err
    fhash("update", "m.json", "--accept-packages", "--add-only", code=2)
