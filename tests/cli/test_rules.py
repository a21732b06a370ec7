"""Rules say what is a finding, path by path, and the scope changes without blessing anything."""

import gzip
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from harness import (
    LONG_AGO,
    PROJECT,
    as_root,
    edit,
    entries_of,
    fhash,
    make_tree,
    needs,
    rot,
    run,
    unprivileged,
    write,
)

FILES = ("etc/a", "data/a", "data/sub/b", "log/app.log", "tmp/a", "my files/a")
TICK = 0.02  # of the clock that stamps files, at most


def record(rules, *options):
    make_tree("t", {name: f"{name}\n" for name in FILES})
    fhash("sum", "t", "--rules", write("rules", rules), "-o", "m.json", *options)


def found():
    result = fhash("verify", "m.json", "--json", code=None)
    assert result.code == (1 if result.verdicts else 0), result.err
    return result.verdicts


def append(path, text="more\n"):
    with open(path, "a") as file:
        file.write(text)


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
        ("/a groing volatile", "'groing' is not"),
        ("/a +flag all", "'+flag' is not"),
        ("/a", "needs a word"),
        ("/a all perms", "only one of"),
        ("/a skip volatile", "no other word"),
        ("!/a all", "negated"),
        ("/ all", "can match nothing"),
        ("/a/../b all", "can match nothing"),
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


class TestLogs:
    LOG = Path("t/log/app.log")

    def rotate(self, *directives):
        config = f"{self.LOG.resolve()} {{\n" + "\n".join(("rotate 3", *directives)) + "\n}\n"
        os.chmod("t/log", 0o755)
        run("logrotate", "-f", "-s", "status", write("rotate.conf", config))

    @needs("logrotate")
    @pytest.mark.parametrize("volatile", ["", "volatile"])
    @pytest.mark.parametrize(
        "how", ["create", "nocreate compress", "copytruncate", "create compress delaycompress"]
    )
    def test_rotation_is_no_finding(self, how, volatile):
        record(f"/log/** growing {volatile}")
        for day in range(7):
            append(self.LOG, f"day {day}\n")
            self.rotate(*how.split())
            assert found() == {}
            if day == 1:
                append(self.LOG)
                fhash("update", "m.json")

    def test_a_wipe_or_an_edit_is_found_also_behind_a_rotation(self):
        record("/log/** growing volatile")
        content = self.LOG.read_bytes()
        write(self.LOG, "", None)
        assert found() == {"log/app.log": "modified"}
        write("t/log/app.log.1.gz", gzip.compress(b"X" + content[1:] + b"more"), None)
        assert found() == {"log/app.log": "modified"}
        write("t/log/app.log-20260101.gz", gzip.compress(content + b"more"), None)
        assert found() == {}

    @pytest.mark.parametrize(("tool", "suffix"), [("xz", "xz"), ("zstd", "zst"), ("bzip2", "bz2")])
    def test_other_compressors_and_dates(self, tool, suffix):
        if not shutil.which(tool):
            pytest.skip(f"not installed: {tool}")
        record("/log/** growing volatile")
        packed = run(tool, "-c", self.LOG).out
        write(self.LOG, "", None)
        copy = write(f"t/log/app.log_202601.{suffix}", packed[: len(packed) // 3], None)
        assert found() == {"log/app.log": "modified"}
        write(copy, packed, None)
        assert found() == {}

    def test_copies_count_as_dropped_only_once_logrotate_would_have_dropped_them(self):
        write("t/etc/logrotate.conf", "rotate 9\n")
        write("t/etc/logrotate.d/app", '"/log/*.log" /other\n{\n  rotate 3\n}\n')
        record("/log/** growing")
        write(self.LOG, "", None)
        for copy in (1, 2):
            write(f"{self.LOG}.{copy}", "later", None)
        assert found() == {"log/app.log": "modified"}
        write(f"{self.LOG}.3", "earlier", LONG_AGO - 1)
        assert found() == {"log/app.log": "modified"}
        write(f"{self.LOG}.3", "later", None)
        assert found() == {"log/app.log": "modified"}
        self.LOG.unlink()
        write(self.LOG, "", None)
        assert found() == {}

    def configure(self, how, rotations=0):
        """As a system does, so that fhash reads what logrotate does."""
        write("t/etc/logrotate.conf", "/log/app.log {\n" + how.replace(",", "\n") + "\n}\n")
        self.directives = how.split(",")
        write(self.LOG, "first\n", None)
        self.pass_days(rotations)
        fhash("sum", "t", "--rules", write("rules", "/log/** growing"), "-o", "m.json")

    def pass_days(self, days, text="more\n"):
        for _ in range(days):
            time.sleep(TICK)
            self.rotate(*self.directives)
            time.sleep(TICK)
            if text:
                append(self.LOG, f"{time.time_ns()} {text}")

    @needs("logrotate")
    @pytest.mark.parametrize("text", ["more\n", ""])
    @pytest.mark.parametrize("copies", [1, 2])
    @pytest.mark.parametrize(
        "how",
        ["create", "create,compress", "create,compress,delaycompress"]
        + ["copytruncate", "copytruncate,compress"],
    )
    def test_a_log_is_rotated_out_whether_busy_or_idle(self, how, copies, text):
        self.configure(f"rotate {copies},{how}", rotations=copies)
        for _ in range(copies + 2):
            self.pass_days(1, text)
            assert found() == {}

    @needs("logrotate")
    @pytest.mark.parametrize("content", ["", "forged\n"])
    @pytest.mark.parametrize("how", ["create", "create,compress", "copytruncate"])
    def test_wiping_every_copy_is_no_rotation(self, how, content):
        self.configure(f"rotate 2,{how}", rotations=2)
        time.sleep(TICK)
        logs = list(Path("t/log").iterdir())
        for log in logs:
            write(log, content, None)
        assert set(found()) == {str(log.relative_to("t")) for log in logs}

    @needs("logrotate")
    @pytest.mark.parametrize("is_rotated_first", [True, False])
    @pytest.mark.parametrize(
        ("how", "edit"),
        [
            ("create", "echo forged >app.log.1"),
            ("create", "sed -i s/.*/forged/ app.log.1"),
            ("create,notifempty", "rm app.log*; touch app.log.1 app.log"),
            ("create,compress", "echo forged | gzip >app.log.1.gz"),
            ("copytruncate", "echo forged >app.log.1"),
        ],
    )
    def test_an_edit_of_the_only_copy_is_no_rotation(self, how, edit, is_rotated_first):
        self.configure(f"rotate 1,{how}", rotations=int(is_rotated_first))
        self.pass_days(int(not is_rotated_first))
        assert found() == {}
        time.sleep(TICK)
        run("sh", "-c", edit, cwd="t/log")
        assert found()

    def record_with(self, *copies):
        """Each copy is older than the one before it."""
        for age, copy in enumerate(copies, 1):
            text = f"{copy}\n".encode()
            content = gzip.compress(text) if copy.endswith(".gz") else text
            write(f"{self.LOG}.{copy}", content, LONG_AGO - age)
        record("/log/** growing")

    @pytest.mark.parametrize(
        ("copies", "commands"),
        [
            ("1", "mv $0 $0.1; touch $0"),
            ("1", "echo more >>$0; cp $0 $0.1; : >$0"),
            ("1 2", "mv $0.1 $0.2; mv $0 $0.1; echo new >$0"),
            ("1 1.gz", "gzip -f $0.1"),
            ("1.gz", "mv $0 $0.1; gzip -f $0.1; touch $0"),
            ("", "gzip $0; touch $0"),
            ("", "mv $0 $0.old; touch $0"),
            ("gz", "gzip -f $0; touch $0"),
            ("old", "mv $0 $0.old; touch $0"),
        ],
    )
    def test_rotation_by_hand_is_no_finding(self, copies, commands):
        self.record_with(*copies.split())
        run("sh", "-ec", commands, self.LOG)
        assert found() == {}
        fhash("diff", "m.json", "t")
        assert fhash("update", "m.json", "--json").verdicts == {}
        assert found() == {}

    @pytest.mark.parametrize(
        ("commands", "findings"),
        [
            ("echo forged >>$0.2; mv $0.2 $0.1", {".1": "modified"}),
            ("(cat $0; echo forged) >$0.1", {".1": "modified"}),
            ("mv $0 $0.1; sed -i s/a/b/ $0.1; touch $0", {"": "modified", ".1": "modified"}),
            ("echo forged >$0.old; : >$0", {"": "modified", ".old": "added"}),
            ("mv $0 $0.old; chmod u+s $0.old; touch $0", {".old": "added"}),
            ("mv $0 $0.1; chmod 666 $0.1; touch $0", {".1": "metadata"}),
            ("rm $0.gz", {".gz": "missing"}),
        ],
    )
    def test_what_only_looks_like_a_rotation_by_hand(self, commands, findings):
        self.record_with("1", "2", "gz")
        run("sh", "-ec", commands, self.LOG)
        assert found() == {f"log/app.log{end}": status for end, status in findings.items()}

    @needs("logrotate")
    def test_the_rights_of_a_log_pass_down_its_copies(self):
        write(self.LOG, "first\n", None).chmod(0o644)
        self.configure("rotate 3,create 640,compress,delaycompress", rotations=1)
        for day in range(4):
            self.pass_days(1)
            assert found() == {}
            if day == 1:
                assert fhash("update", "m.json", "--json").verdicts == {}

    def test_a_copy_that_stays_keeps_its_rights(self):
        write(f"{self.LOG}.1", "secret", LONG_AGO - 1).chmod(0o600)
        record("/log/** growing")
        shutil.copymode(self.LOG, f"{self.LOG}.1")
        assert found() == {"log/app.log.1": "metadata"}

    def test_a_busy_log_can_be_recorded_and_checked(self):
        write("t/log/busy", b"x" * 3_000_000)
        with subprocess.Popen(["sh", "-c", "while :; do echo line; done >>t/log/busy"]) as writer:
            try:
                record("/log/** growing")
                assert found() == {}
            finally:
                writer.kill()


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
