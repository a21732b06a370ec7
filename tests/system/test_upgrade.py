"""The recipe for watching a system, word for word, on a Debian that is upgraded and broken into.

FHASH_SUITE=trixie chooses another release than bookworm.
"""

import json
import re
import shutil

import pytest

from debian_root import SUITE, DebianRoot
from harness import FHASH, PROJECT, run, write
from recipes import steps_of

BASELINE = "/var/lib/fhash/host.json"
VERIFY = f"fhash verify {BASELINE} --pubkey /etc/fhash/host.pub"
UPDATE = f"fhash update {BASELINE} --sign /etc/fhash/host.key"
SERVER = "python3 nginx-light openssh-server cron ca-certificates locales man-db sudo"
PLANT = """
    stamp=$(stat -c %y /usr/bin/ls)
    printf x | dd of=/usr/bin/ls bs=1 seek=9000 conv=notrunc status=none
    touch -d "$stamp" /usr/bin/ls
    install -m 4755 /usr/bin/dash /var/cache/.sh
    setcap cap_setuid=ep /usr/bin/demo-1
    echo 'PermitEverything yes' >>/etc/login.defs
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
            shutil.copy(library, root / "usr/local/lib")  # where no package will overwrite it
    root.sh("ldconfig")
    share = root / "usr/share/fhash"
    share.mkdir()
    shutil.copy(PROJECT / "scripts/rules/debian.rules", share)
    shutil.copy(PROJECT / "scripts/apt/90fhash", share / "90fhash.apt.conf")
    shutil.copy(PROJECT / "scripts/apt/fhash-apt-hook", share / "apt-hook")
    for unit in (PROJECT / "scripts/systemd").iterdir():
        shutil.copy(unit, root / "usr/lib/systemd/system")
    write(root / "etc/dpkg/dpkg.cfg.d/quick", "force-unsafe-io\n")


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


def found(root, baseline=VERIFY):
    return findings(root.sh(f"{baseline} --json", code=None).text)


def test_the_recipe(root):
    for version in (1, 2, 3):
        build_demo(root, version)
    root.sh("apt-get update && apt-get install -y /tmp/demo-1.deb less")
    printed = []

    def upgrade_and_break_in():
        idle(root)
        assert root.sh(f"{VERIFY} -q").text == ""
        said = root.sh("apt-get install -y /tmp/demo-2.deb nano less-").err
        assert "upgraded demo 1 to 2" in said and "removed less" in said
        assert found(root) == set()
        root.sh("logrotate -f /etc/logrotate.conf && echo later >>/var/log/dpkg.log")
        # Only what was recorded can be missed.
        root.sh(UPDATE)
        for copy in (root / "var/log").glob("dpkg.log.*"):
            copy.write_bytes(b"")
        root.sh(f"{PLANT} echo mine >>/etc/issue")
        run("chattr", "+i", root / "etc/motd")

    def review():
        lines = (root / "run/review.jsonl").read_text()
        assert "upgraded demo 1 to 2" in printed[-2]
        wiped = {path for path in findings(lines) if path.startswith("var/log/dpkg.log.")}
        assert findings(lines) - wiped == PLANTED | {"etc/issue"}
        explained = [line for line in lines.splitlines() if not findings(line) & PLANTED]
        write(root / "run/review.jsonl", "\n".join(explained))

    def pile():
        root.sh("apt-get install -y ed && apt-get install -y bc")
        assert {"usr/bin/ed", "usr/bin/bc"} <= found(root)
        assert found(root, f"fhash verify {BASELINE}.unsigned") == PLANTED

    events = {"upgrade": upgrade_and_break_in, "review": review, "pile": pile}
    for commands, event in steps_of("watch-a-system"):
        if event:
            events[event]()
        else:
            printed.append(root.sh(commands).text)
    assert "usr/bin/ed\n" in printed[-2] and "usr/bin/bc\n" in printed[-2]
    assert found(root) == PLANTED
    metrics = (root / "var/lib/fhash/host.prom").read_text()
    assert sum(map(int, re.findall(r"^fhash_findings.* (\d+)$", metrics, re.M))) == len(PLANTED)

    # Apt runs again while the signer is at work.
    root.sh(f"""
        apt-get purge -y ed && cp {BASELINE}.unsigned /mnt/host.json && apt-get purge -y bc
        fhash convert /mnt/host.json -o /mnt/host.json --sign /mnt/host.key
        cp /mnt/host.json /mnt/host.json.minisig /var/lib/fhash/
        apt-get install -y /tmp/demo-3.deb
    """)
    signed, piled = (root.sh(f"fhash log {BASELINE}{end}").text for end in ("", ".unsigned"))
    assert "installed bc" in signed and "removed ed" in signed and "removed bc" not in signed
    assert piled.startswith(signed) and "removed bc" in piled and "upgraded demo 2 to 3" in piled
    assert found(root, f"fhash verify {BASELINE}.unsigned") == PLANTED


def test_honest_runs_of_apt_are_quiet_and_erase_no_finding(root):
    root.sh(f"""
        useradd -m ann && mkdir -p /etc/fhash /var/lib/fhash /root/.ssh /home/ann/.ssh
        echo 'ssh-ed25519 AAAA ann' | tee /root/.ssh/authorized_keys >/home/ann/.ssh/authorized_keys
        mirror=$(cut -d' ' -f2 /etc/apt/sources.list)
        echo "deb $mirror-security {SUITE}-security main" >/tmp/security.list
        fhash keygen -o /etc/fhash/host --no-password
        cp /usr/share/fhash/90fhash.apt.conf /etc/apt/apt.conf.d/90fhash
        fhash sum / --rules /usr/share/fhash/debian.rules -o {BASELINE} --sign /etc/fhash/host.key
        apt-get update
    """)
    assert found(root) == set()
    planted = set()

    def plant(changes):
        root.sh("\n".join(command.format(f"/{path}") for path, command in changes.items()))
        planted.update(changes)

    def apt(commands, afterwards):
        """Returns what the hook said. A person accepts the honest rest of the next night."""
        result = root.sh(commands)
        plant(afterwards)
        root.sh("logrotate -f /etc/logrotate.conf")
        night = found(root)
        print(commands, "leaves", sorted(night - planted))
        assert night >= planted and len(night - planted) <= 3
        if night - planted:
            root.sh(UPDATE + "".join(f" --accept /{path}" for path in night - planted))
        return result.text + result.err

    plant(
        {
            "etc/alternatives/awk": "ln -sfn /usr/bin/../bin/mawk {}",
            "home/ann/.ssh/authorized_keys": "echo 'ssh-ed25519 BBBB stranger' >>{}",
            "etc/bash.bashrc": "echo 'alias a=b' >>{}",
            "var/tmp/.sh": "install -m 4755 /usr/bin/dash {}",
        }
    )
    said = apt(
        f"apt-get install -y {SERVER} && python3 -c 'import json, ssl' && mandb -q",
        {
            "root/.bash_aliases": "echo 'alias ls=true' >{}",
            "etc/cron.d/job": "echo '* * * * * root true' >{}",
            "var/lib/misc/disk": "mknod {} b 240 0",
        },
    )
    assert re.search(r"installed sudo \d", said)
    assert re.search(r"accepted +added usr/bin/sudo !! setuid root", said)
    (compiled,) = root.path.glob("usr/lib/python3.*/__pycache__/this.*.pyc")
    compiled = str(compiled.relative_to(root.path))
    plant({compiled: "echo x >>{}"})

    said = apt(
        """
        options='-o Dir::Etc::sourceparts=/tmp'
        apt-get $options update && apt-get $options upgrade -y
        apt-get $options install -y --reinstall mawk bash libc-bin sudo ca-certificates cron
        """,
        {"usr/bin/ls": "printf x >>{}", "etc/ld.so.preload": ": >{}"},
    )
    assert "reinstalled mawk" in said
    purge = f"SUDO_FORCE_REMOVE=yes apt-get purge -y --autoremove {SERVER}"
    said = apt(purge, {"root/.ssh/rc": "echo true >{}"})
    assert "removed sudo" in said

    assert root.sh(UPDATE, code=1).text.count("(not accepted)") == len(planted)
    root.sh(UPDATE + "".join(f" --accept /{path}" for path in planted))
    assert found(root) == set()
