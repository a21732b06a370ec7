"""A log may grow and be rotated, and nothing else."""

import gzip
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from harness import (
    LONG_AGO,
    fhash,
    needs,
    run,
    write,
)
from rules_support import TICK, append, found, record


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
