"""The recipe for watching a system, word for word, on a Debian that is upgraded and broken into."""

import json
import re
import shutil
from pathlib import Path

import pytest

from debian_root import DebianRoot
from harness import FHASH, PROJECT, run, write
from recipes import steps_of

BASELINE = "/var/lib/fhash/host.json"
VERIFY = f"fhash verify {BASELINE} --pubkey /etc/fhash/host.pub"
PLANT = """
    stamp=$(stat -c %y /usr/bin/ls)
    printf x | dd of=/usr/bin/ls bs=1 seek=9000 conv=notrunc status=none
    touch -d "$stamp" /usr/bin/ls
    install -m 4755 /usr/bin/dash /var/cache/.sh
    setcap cap_setuid=ep /usr/bin/demo-1
    echo 'PermitEverything yes' >>/etc/login.defs
    chattr +i /etc/motd
    : >/var/log/dpkg.log
"""
PLANTED = {
    "usr/bin/ls",
    "var/cache/.sh",
    "usr/bin/demo-1",
    "etc/login.defs",
    "etc/motd",
    "var/log/dpkg.log",
}


def build_demo(root, version):
    """A package whose upgrade is the same on any day, unlike the mirror's."""
    tree = root / f"tmp/demo-{version}"
    control = "Package: demo\nArchitecture: all\nMaintainer: none\nDescription: for a test\n"
    write(tree / "DEBIAN/control", f"{control}Version: {version}\n")
    write(tree / "DEBIAN/conffiles", "/etc/demo.conf\n")
    write(tree / "etc/demo.conf", f"version {version}")
    write(tree / f"lib/demo/lib.so.{version}", f"library {version}")
    (tree / "lib/demo/lib.so").symlink_to(f"lib.so.{version}")
    for i in range(20):  # of one size and mtime in each version
        write(tree / f"bin/demo-{i}", f"program {i}, version {version}").chmod(0o755)
    sums = "find bin lib -type f | xargs md5sum >DEBIAN/md5sums"
    root.sh(f"cd /tmp/demo-{version} && {sums} && dpkg-deb -b . ../demo-{version}.deb")


def install_fhash(root):
    shutil.copy(FHASH, root / "usr/bin/fhash")
    for library in re.findall(r"=> (/\S+)", run("ldd", FHASH).text):
        if not (root / library[1:]).exists():
            shutil.copy(library, root / library[1:])
    share = root / "usr/share/fhash"
    share.mkdir()
    shutil.copy(PROJECT / "scripts/rules/debian.rules", share)
    shutil.copy(PROJECT / "scripts/apt/90fhash", share / "90fhash.apt.conf")
    shutil.copy(PROJECT / "scripts/apt/fhash-apt-hook", share / "apt-hook")
    for unit in (PROJECT / "scripts/systemd").iterdir():
        shutil.copy(unit, root / "usr/lib/systemd/system")


@pytest.fixture
def root(tmp_path):
    root = DebianRoot(tmp_path / "root")
    install_fhash(root)
    yield root
    run("chattr", "-i", root / "etc/motd")
    shutil.rmtree(root.path)


def findings(lines):
    return {line["path"] for line in map(json.loads, lines.splitlines()) if "status" in line}


def idle(root):
    for day in range(3):
        root.sh(f"echo day {day} >>/var/log/dpkg.log && logrotate -f /etc/logrotate.conf")
    root.sh("apt-get update && echo later >>/var/log/dpkg.log")


def upgrade(root):
    root.sh("""
        apt-get install -y /tmp/demo-2.deb nano bc
        apt-get install -y --reinstall coreutils libc-bin
        apt-get purge -y less
        mirror=$(cut -d' ' -f2 /etc/apt/sources.list)
        echo "deb $mirror-security bookworm-security main" >/tmp/s.list
        apt-get -o Dir::Etc::sourcelist=/tmp/s.list update
        apt-get -o Dir::Etc::sourcelist=/tmp/s.list upgrade -y
        logrotate -f /etc/logrotate.conf
        echo later >>/var/log/dpkg.log
    """)


def test_the_morning_after_an_upgrade_shows_the_planted_changes(root):
    for version in (1, 2, 3):
        build_demo(root, version)
    root.sh("apt-get update && apt-get install -y /tmp/demo-1.deb less")
    printed = []

    def upgrade_and_break_in():
        idle(root)
        assert root.sh(f"{VERIFY} -q").text == ""
        # Only what was recorded can be missed.
        root.sh(f"fhash update {BASELINE} --sign /etc/fhash/host.key")
        upgrade(root)
        assert len(root.sh(VERIFY, code=1).text.splitlines()) > 100
        for copy in Path(root / "var/log").glob("dpkg.log.*"):
            copy.write_bytes(b"")
        root.sh(PLANT)

    def review():
        lines = (root / "run/review.jsonl").read_text()
        found = findings(lines)
        assert {line.split()[1].rstrip(":/") for line in printed[-2].splitlines()} == found
        assert found >= PLANTED and len(found - PLANTED) <= 10, found
        print("beside the planted changes:", sorted(found - PLANTED))
        explained = [line for line in lines.splitlines() if not findings(line) & PLANTED]
        write(root / "run/review.jsonl", "\n".join(explained))

    events = {"upgrade": upgrade_and_break_in, "review": review}
    for commands, event in steps_of("watch-a-system"):
        if event:
            events[event]()
        else:
            printed.append(root.sh(commands).text)
    assert findings(root.sh(f"{VERIFY} --json", code=1).text) == PLANTED
    counts = re.findall(
        r"^fhash_findings.* (\d+)$", (root / "var/lib/fhash/host.prom").read_text(), re.M
    )
    assert sum(map(int, counts)) == len(PLANTED)

    # The recipe has turned the apt hook on.
    root.sh("setcap -r /usr/bin/demo-1 && apt-get install -y /tmp/demo-3.deb")
    assert findings(root.sh(f"{VERIFY} --json", code=1).text) == PLANTED - {"usr/bin/demo-1"}
    root.sh("cd / && md5sum usr/bin/ls | sed s,usr/,, >var/lib/dpkg/info/coreutils.md5sums")
    assert "nothing will be accepted" in root.sh("apt-get purge -y demo").err
    assert {"usr/bin/ls", "usr/bin/demo-1"} <= findings(root.sh(f"{VERIFY} --json", code=1).text)


def test_a_fresh_system_with_the_apt_hook(root):
    update = f"fhash update {BASELINE} --sign /etc/fhash/host.key"

    def found():
        return findings(root.sh(f"{VERIFY} --json", code=None).text)

    root.sh(f"""
        mkdir -p /etc/fhash /var/lib/fhash
        fhash keygen -o /etc/fhash/host --no-password
        cp /usr/share/fhash/90fhash.apt.conf /etc/apt/apt.conf.d/90fhash
        fhash sum / --rules /usr/share/fhash/debian.rules -o {BASELINE} --sign /etc/fhash/host.key
        apt-get update
    """)
    assert found() == set()
    root.sh("apt-get install -y ed")
    assert found() == {"var/log/apt/history.log", "var/log/apt/term.log"}  # they are new
    root.sh(f"{update} --accept /var/log/apt && logrotate -f /etc/logrotate.conf")
    assert found() == set()

    refusal = root.sh("apt-mark hold sed && apt-get install -y --reinstall ed").err
    root.sh("\n".join(re.findall("'(fhash update .*?)'", refusal)))
    assert found() == set()
    root.sh(f"apt-mark unhold sed && {update} --accept /var/lib/dpkg/status")
    assert found() == set()

    link = "usr/lib/systemd/system/default.target"
    root.sh(f"touch /var/lib/dpkg/info/systemd.list && ln -sfn debug-shell.service /{link}")
    assert "nothing will be accepted" in root.sh("apt-get purge -y ed").err
    assert link in found()
