"""The systemd units and the cron example, as installed."""

import re
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, unsanitized, write
from installing import install, installable

pytestmark = [installable, unsanitized]

UNITS = "lib/systemd/system"
CRON = "share/doc/fhash/examples/fhash.cron"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory.mktemp("prefix"))


@needs("systemd-analyze")
@pytest.mark.parametrize(
    "unit", ["boot@system.service", "scrub@system.service", "scrub@system.timer"]
)
def test_systemd_accepts(prefix, unit):
    result = run("systemd-analyze", "verify", "--man=no", prefix / UNITS / f"fhash-{unit}")
    # A misspelt setting is only a warning.
    assert "fhash" not in result.text + result.err


@needs("systemd-analyze")
def test_the_boot_unit_has_a_time_limit_and_delays_no_target(prefix):
    unit = "fhash-boot@system.service"
    write("units/goal.target", f"[Unit]\nWants={unit}\n")
    environment = {"SYSTEMD_LOG_LEVEL": "debug", "SYSTEMD_UNIT_PATH": f"{prefix / UNITS}:"}
    command = ("systemd-analyze", "verify", "--man=no", "units/goal.target", prefix / UNITS / unit)
    dump = run(*command, env=environment).text.partition(f" Unit {unit}:\n")[2]
    assert "TimeoutStartSec: 1h" in dump
    assert re.findall(r"WantedBy: (\S+)", dump) == ["goal.target"]
    assert re.findall(r"Before: (\S+)", dump) == ["shutdown.target"]
    assert {"local-fs.target", "remote-fs.target"} <= set(re.findall(r"After: (\S+)", dump))


@pytest.mark.parametrize(
    ("file", "lead"),
    [
        (f"{UNITS}/fhash-boot@.service", "ExecStart="),
        (f"{UNITS}/fhash-scrub@.service", "ExecStart="),
        (CRON, "@reboot root "),
        (CRON, r"\d.* root "),
    ],
    ids=["boot unit", "scrub unit", "cron at boot", "cron at night"],
)
def test_the_command_is_silent_until_a_file_rots_or_the_manifest_is_replayed(prefix, file, lead):
    (line,) = re.findall(f"^{lead}(.*)", (prefix / file).read_text(), re.M)
    line = re.sub(" /(etc|var/lib)/fhash/", " ./", line).replace("%i", "host")
    command = line.split()
    command.remove("--syslog")  # the machine's own log is no place for a test's findings

    make_tree("tree", {"a": "one", "b": "two"})
    fhash("keygen", "-o", "host", "--no-password")
    fhash("sum", "tree", "-o", "host.json", "--sign", "host.key")
    clean = run(*command)
    assert clean.text + clean.err == ""
    rot("tree/b")
    assert "corrupt" in run(*command, code=1).text
    assert re.search(r"^fhash_exit_code\S+ 1$", Path("host.prom").read_text(), re.M)
    first = {name: Path(name).read_bytes() for name in ("host.json", "host.json.minisig")}
    fhash("update", "host.json", "--sign", "host.key", "--accept", "b")
    run(*command)
    for name, content in first.items():
        write(name, content)
    assert "is older than" in run(*command, code=3).err
    Path("host.json.minisig").unlink()
    run(*command, code=3)
