"""Rules say what is a finding, path by path."""

import json
import os
import shutil
from pathlib import Path

import pytest

from harness import (
    PROJECT,
    as_root,
    entries_of,
    fhash,
    make_tree,
    needs,
    rot,
    run,
    unprivileged,
    write,
)
from rules_support import append, found, record

CHANGES = {
    "edit": lambda: write("t/data/a", "edited", None),
    "chmod": lambda: os.chmod("t/data/a", 0o600),
    "touch": lambda: os.utime("t/data/a"),
    "link": lambda: os.link("t/data/a", "elsewhere"),
    "delete": lambda: os.unlink("t/data/a"),
    "append": lambda: append("t/data/a"),
}


@pytest.mark.parametrize(
    ("words", "findings"),
    [
        ("all", "edit chmod delete append"),
        ("content", "edit delete append"),
        ("perms", "chmod delete"),
        ("growing", "edit chmod delete"),
        ("skip", ""),
        ("perms volatile", "chmod"),
        ("volatile", "edit chmod append"),
        ("perms +mtime", "edit chmod touch delete append"),
        ("+nlink content", "edit link delete append"),
    ],
)
def test_each_word_has_its_findings(words, findings):
    seen = []
    for name, change in CHANGES.items():
        shutil.rmtree("t", ignore_errors=True)
        record(f"/data/** {words}")
        change()
        if found():
            seen.append(name)
        assert bool(fhash("diff", "m.json", "t", code=None).code) == (name in seen)
        fhash("update", "m.json")
        assert found() == {}
    assert seen == findings.split()


def test_the_last_line_wins_and_a_folder_passes_its_rule_on():
    record("# comment\n/data/ skip\n/data/sub/  all\nmy files/ perms\n/tmp skip\n*.log growing")
    manifest = json.loads(Path("m.json").read_text())
    assert (manifest["version"], manifest["requires"]) == (2, ["rules"])
    assert manifest["scope"]["xattrs"] and manifest["rules"][1] == "/data/sub/ all"
    entries = entries_of("m.json")
    assert [path for path in entries if path.startswith(("data", "tmp"))] == [
        "data/sub",
        "data/sub/b",
    ]
    assert "digest" not in entries["my files/a"]
    assert b"my files" not in fhash("convert", "m.json").out
    rot("t/data/sub/b")
    assert found() == {"data/sub/b": "corrupt"}


def test_perms_never_reads_the_content():
    make_tree("t", {"secret": "x", "open": "y"})
    os.chmod("t/secret", 0)
    unprivileged("sum", "t", "--rules", write("rules", "/secret perms"), "-o", "m.json")
    unprivileged("verify", "m.json")


def test_a_new_privileged_file_is_found_among_volatile_ones():
    record("/tmp/** perms volatile")
    for name, mode in {"plain": 0o755, "setuid": 0o4755, "setgid": 0o2755}.items():
        write(f"t/tmp/new/{name}", name).chmod(mode)
    assert found() == {"tmp/new/setuid": "added", "tmp/new/setgid": "added"}


@as_root
@needs("chattr", "setcap")
def test_flags_and_capabilities():
    record("/** all +flags\n/tmp/** volatile")
    if run("chattr", "+A", "t/etc/a", "t/data", code=None).code != 0:
        pytest.skip("this file system has no flags")
    run("setcap", "cap_net_raw=ep", write("t/tmp/ping", "x"))
    assert found() == {"etc/a": "metadata", "data": "metadata", "tmp/ping": "added"}
    assert "etc/a: flags none -> A" in fhash("verify", "m.json", code=1).text


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("/a prems", "'prems' is not"),
        ('"/my app/" all', "no quotes"),
        ("/a all  # watch it all", "a line of its own"),
    ],
)
def test_a_bad_rule_is_refused_with_its_line(line, complaint):
    write("rules", f"# first\n\n{line}\n")
    error = fhash("sum", make_tree("t", {}), "--rules", "rules", "-o", "m.json", code=2).err
    assert "rules, line 3: " in error and complaint in error and not Path("m.json").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_rules_saved_on_windows(encoding):
    record("/tmp/\tskip \r\n/data/ perms".encode(encoding))
    assert json.loads(Path("m.json").read_text())["rules"] == ["/tmp/ skip", "/data/ perms"]


class TestDebianRules:
    def record(self, *files):
        make_tree("t", dict.fromkeys(files, "text\n"))
        fhash("sum", "t", "--rules", PROJECT / "scripts/rules/debian.rules", "-o", "m.json")

    @pytest.mark.parametrize(
        "log", ["apt/history.log", "apt/term.log", "audit/audit.log", "cron.log", "mail.log"]
    )
    def test_a_log_may_not_vanish(self, log):
        self.record(f"var/log/{log}")
        os.unlink(f"t/var/log/{log}")
        assert found() == {f"var/log/{log}": "missing"}

    def test_a_link_in_the_place_of_a_watched_folder(self):
        self.record("root/.config/a", "home/u/.config/a", "var/lib/systemd/a", "var/spool/cron/a")
        watched = {"root/bin", "root/.config/systemd", "root/.local", "var/lib/systemd/linger"}
        watched |= {"home/u/.config/systemd", "home/u/.local", "home/v", "var/spool/cron/crontabs"}
        for path in [*watched, "root/other", "home/u/other", "var/lib/other"]:
            os.symlink("/tmp/x", f"t/{path}")
        write("t/home/file", "no link, so it leads nowhere")
        assert found() == dict.fromkeys(watched, "added")
        fhash("update", "m.json")
        assert found() == {}
        for path in watched:
            os.unlink(f"t/{path}")
            os.symlink("/tmp/y", f"t/{path}")
        assert found() == dict.fromkeys(watched, "modified")

    def test_the_folder_of_manual_files_waits_unless_it_is_ordinary(self):
        self.record("etc/sudoers.d/a", "etc/other/a", "etc/ssh/a")
        os.mkdir("t/etc/ssh/sshd_config.d")
        fhash("update", "m.json")
        write("before", fhash("verify", "m.json", "--json").out)
        os.rmdir("t/etc/ssh/sshd_config.d")
        os.symlink("/tmp/x", "t/etc/ssh/sshd_config.d")
        os.chmod("t/etc/sudoers.d", 0o777)
        os.chmod("t/etc/other", 0o777)
        os.mkdir("t/etc/polkit-1", 0o755)
        os.mkdir("t/etc/polkit-1/rules.d", 0o750)
        fhash("update", "m.json", "--accept-since", "before", code=1)
        assert set(found()) == {"etc/ssh/sshd_config.d", "etc/sudoers.d"}

    @pytest.mark.parametrize("folder", ["var/lib/apt/lists", "var/cache/apt/archives"])
    def test_apt_may_close_its_download_folders(self, folder):
        self.record(f"{folder}/partial/a")
        os.chmod(f"t/{folder}/partial", 0o700)
        assert found() == {}
        os.chmod(f"t/{folder}/partial/a", 0o4755)
        write(f"t/{folder}/partial/b", "new").chmod(0o4755)
        assert found() == {f"{folder}/partial/a": "metadata", f"{folder}/partial/b": "added"}
