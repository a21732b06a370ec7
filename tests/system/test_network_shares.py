"""In an emulator without a network, Debian's kernel mounts its own Samba and NFS, and exFAT.

This takes minutes, so it runs only with FHASH_THOROUGH=1.
"""

import re
import shutil
from pathlib import Path

import pytest

from checking_support import THOROUGH
from debian_root import DebianRoot
from harness import FHASH, needs, run

pytestmark = [
    pytest.mark.skipif(not THOROUGH, reason="FHASH_THOROUGH=1 is not set"),
    needs("qemu-system-x86_64", "mkfs.ext4"),
]

# The kernel is only unpacked: with NVMe and ext4 built in, it needs no initramfs.
INSTALL = """
apt-get update
apt-get install -y --no-install-recommends samba nfs-kernel-server exfatprogs kmod iproute2
cd /tmp
apt-get download $(apt-cache depends linux-image-cloud-amd64 | sed -n 's/.*Depends: //p')
dpkg -x linux-image-*.deb kernel
mv kernel/boot/* /boot
mv kernel/lib/modules /lib
depmod $(ls /lib/modules)
"""


def install_fhash(folder):
    """With the libraries and the loader of this machine."""
    shutil.copy(FHASH, folder / "fhash")
    for library in re.findall(r"/\S+", run("ldd", FHASH).text):
        shutil.copy(library, folder / ("ld.so" if "ld-linux" in library else ""))
    shutil.copy(Path(__file__).with_name("share_steps.sh"), folder / "init")


def boot(root, folder):
    run("mkfs.ext4", "-q", "-O", "^has_journal", "-d", root, folder / "root.disk", "2G")
    run("truncate", "-s", "64M", folder / "spare.disk")
    command = ["qemu-system-x86_64", "-accel", "tcg", "-m", "768", "-nic", "none", "-nodefaults"]
    command += ["-display", "none", "-serial", "stdio", "-no-reboot"]
    command += ["-kernel", *root.glob("boot/vmlinuz-*"), "-device", "nvme,serial=0"]
    command += ["-append", "console=ttyS0 quiet panic=-1 root=/dev/nvme0n1 rw init=/opt/init"]
    for disk in ("root", "spare"):
        command += [
            "-drive",
            f"file={folder / disk}.disk,format=raw,if=none,id={disk},cache=unsafe",
        ]
        command += ["-device", f"nvme-ns,drive={disk}"]
    return run(*command, timeout=2400).text


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shares")
    root = DebianRoot(folder / "root")
    root.sh(INSTALL)
    install_fhash(root / "opt")
    yield boot(root.path, folder)
    shutil.rmtree(folder)


@pytest.mark.parametrize("kind", ["smb", "nfs", "exfat"])
def test_every_command_that_replaces_a_file(console, kind):
    outcomes = dict(re.findall(rf"^step {kind} (\w+) (\w+)", console, re.MULTILINE))
    assert "no_leftovers" in outcomes and set(outcomes.values()) == {"ok"}, console
