"""What update takes on the word of dpkg's database, alone and after a check."""

import hashlib
import os
import time
from pathlib import Path

import pytest

from harness import PROJECT, as_root, edit, entries_of, fhash, make_tree, needs, rot, run, write


def found():
    return fhash("verify", "m.json", "--json", code=None).verdicts


@as_root
@needs("dpkg", "dpkg-deb")
class System:
    ROOT = Path("root")

    def dpkg(self, *arguments, program="dpkg"):
        log = ("--log=/dev/null",) if program == "dpkg" else ()
        run(program, f"--root={self.ROOT.resolve()}", *log, *arguments)

    def install(self, name, version, files, *options, modes=None, algorithm="md5"):
        tree = Path(f"{name}-{version}")
        control = "Architecture: all\nMaintainer: none\nDescription: for a test\n"
        write(tree / "DEBIAN/control", f"Package: {name}\nVersion: {version}\n{control}")
        sums = conffiles = ""
        for path, content in files.items():
            if content.startswith("-> "):
                (tree / path).unlink(missing_ok=True)
                (tree / path).symlink_to(content[3:])
                continue
            write(tree / path, content).chmod((modes or {}).get(path, 0o755))
            if path.startswith("etc/"):
                conffiles += f"/{path}\n"
            else:
                sums += f"{hashlib.new(algorithm, content.encode()).hexdigest()}  {path}\n"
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


class TestAlone(System):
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
        log = fhash("log", "m.json", "usr/bin/tool").text
        assert "# installed new 1, removed old 1, upgraded tool 1 to 2\n" in log

    def test_what_comes_with_an_upgrade_is_not_taken_with_it(self):
        self.install("tool", 2, self.tool(2))
        rot(self.ROOT / "usr/bin/tool")
        os.chmod(self.ROOT / "usr/bin/helper", 0o4755)
        os.chown(self.ROOT / "usr/lib/t.so.2", 7, 0)
        os.chmod(self.ROOT / "usr/share/tool/read me", 0o666)
        os.unlink(self.ROOT / "usr/lib/t.so")
        time.sleep(0.02)  # a tick of the file times
        os.symlink("../bin/helper", self.ROOT / "usr/lib/t.so")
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
    @pytest.mark.parametrize("version", [1, 2])
    def test_a_conffile_that_was_put_back_outlives_an_upgrade(self, harden, version):
        conffile = self.ROOT / "etc/tool.conf"
        harden(conffile)
        fhash("update", "m.json")
        write(conffile, "setting 1")
        self.install("tool", version, self.tool(version))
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

    def test_a_stray_package_takes_over_nothing(self):
        self.install("stray", 1, {"usr/bin/own": "stray", "etc/ld.so.preload": "/lib/x.so"})
        assert self.rest() == {"usr/bin/own", "etc/ld.so.preload"}

    def test_digests_by_sha256(self):
        self.install("tool", 2, self.tool(2), algorithm="sha256")
        assert self.rest() == set()

    def test_a_run_that_only_configures(self):
        self.install("new", 1, {"usr/share/new/data": "new"})
        self.dpkg("--unpack", "package.deb")
        fhash("update", "m.json")
        self.dpkg("--configure", "-a")
        assert "var/lib/dpkg/status" in found() and self.rest() == set()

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

    def test_an_override_is_not_taken_with_an_upgrade(self):
        override = ("--add", "root", "root", "4755", "/bin/tool")
        self.dpkg(*override, program="dpkg-statoverride")
        self.install("tool", 2, self.tool(2))
        assert self.rest() == {"usr/bin/tool", "var/lib/dpkg/statoverride"}


class TestAfterACheck(System):
    def check(self):
        write("before", fhash("verify", "m.json", "--json", code=None).out)

    def accept(self, code=1):
        command = ("update", "m.json", "--accept-since", "before", "--accept-packages")
        return fhash(*command, code=code)

    def test_what_scripts_make_is_taken_and_privileges_are_named(self):
        self.check()
        self.install("tool", "0.9", self.tool("0.9"), modes={"bin/tool": 0o4755})
        write(self.ROOT / "etc/ld.so.cache", "by a script")
        result = self.accept(code=0)
        assert found() == {}
        assert result.text.startswith("accepted   ") and result.text.endswith("!! setuid root\n")
        assert "downgraded tool 1 to 0.9\n" in result.err

    def test_what_no_honest_package_does_is_left(self):
        self.check()
        self.install("tool", 2, self.tool(2))
        self.install("stray", 1, {"usr/bin/own": "stray", "root/.ssh/authorized_keys": "key"})
        edit(self.ROOT / "usr/bin/helper", "not as shipped")
        os.chmod(self.ROOT / "usr/share/old/data", 0o4755)
        write(self.ROOT / "usr/bin/shell", "shell").chmod(0o4755)
        for name in ("updates/0000", "info/old.postrm"):
            write(self.ROOT / "var/lib/dpkg" / name, "planted")
        assert "installed stray 1" in self.accept().err
        assert set(found()) == {
            *("usr/bin/own", "root/.ssh/authorized_keys", "usr/bin/helper", "usr/share/old/data"),
            *("usr/bin/shell", "var/lib/dpkg/updates/0000", "var/lib/dpkg/info/old.postrm"),
        }

    def test_a_finding_in_the_database_stays_and_vouches_for_nothing(self):
        sums = "var/lib/dpkg/info/old.md5sums"
        write(self.ROOT / sums, f"{hashlib.md5(b'shell').hexdigest()}  usr/share/old/data\n")
        self.check()
        self.install("tool", 2, self.tool(2))
        os.utime(self.ROOT / "var/lib/dpkg/info/old.list", (5, 5))
        edit(self.ROOT / "usr/share/old/data", "shell").chmod(0o4755)
        self.accept()
        assert set(found()) == {sums, "var/lib/dpkg/info/old.list", "usr/share/old/data"}


def test_accept_packages_needs_a_database():
    fhash("sum", make_tree("t", {"a": "a"}), "-o", "m.json")
    assert "var/lib/dpkg/status" in fhash("update", "m.json", "--accept-packages", code=2).err
    fhash("update", "m.json", "--accept-packages", "--add-only", code=2)
