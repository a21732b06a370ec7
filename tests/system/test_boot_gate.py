"""Debian's kernel boots, in an emulator without a network, a root that follows the recipe."""

import os
import re
import select
import shutil
import subprocess
import time

import pytest

from debian_root import DebianRoot
from harness import needs, rot, run, write
from installing import debian_package, installable, packageable
from recipes import steps_of

pytestmark = [installable, packageable, needs("qemu-system-x86_64", "mkfs.ext4")]

ENTERED = "the root was entered"
INIT = f"""#!/bin/sh
echo "logged: $(tail -n 1 /run/initramfs/fhash.log)"
echo {ENTERED}
exec sleep 600
"""
ENDS = re.compile(f"{ENTERED}|System halted|Restarting system|Kernel panic")
PACKAGES = "linux-image-cloud-amd64 initramfs-tools dracut-core systemd-sysv zstd"
DRIVERS = "virtio_pci virtio_blk"


class Machine:
    """Its disks and initramfs images are files in one folder."""

    def __init__(self, folder):
        self.folder = folder
        self.root = DebianRoot(folder / "root")
        self.install()
        self.keep_initramfs("unconfigured")
        self.build_with_dracut("dracut-unconfigured", "")
        for commands, stage in [*steps_of("gate-the-boot"), ("", "updated")]:
            if commands:
                self.root.sh(commands)
                continue
            self.keep_root(stage)
            if stage == "enforcing":
                write(self.root / "etc/issue", "edited\n", mtime=None)
        self.keep_initramfs("updated")
        self.build_with_dracut("dracut", "")
        self.build_with_dracut("dracut-systemd", "systemd systemd-initrd dracut-systemd")
        self.keep_usr()

    def install(self):
        root = self.root
        shutil.copy(debian_package(self.folder), root / "tmp/fhash.deb")
        write(root / "etc/initramfs-tools/conf.d/small", "MODULES=list\nCOMPRESSLEVEL=1\n")
        write(root / "usr/share/initramfs-tools/modules.d/disk", DRIVERS.replace(" ", "\n") + "\n")
        root.sh(f"apt-get update; apt-get install -y --no-install-recommends /tmp/*.deb {PACKAGES}")
        (self.kernel,) = (root / "boot").glob("vmlinuz-*")
        self.version = self.kernel.name.removeprefix("vmlinuz-")
        write(root / "usr/sbin/tiny", INIT).chmod(0o755)
        # A separate /usr is the harder case, so every boot has one.
        write(root / "etc/fstab", "/dev/vdb /usr ext4 ro 0 0\n")
        # Emulated hashing is slow, and these are half of /usr/lib.
        root.sh(
            f"find /usr/lib/modules -name '*.ko' ! -name 'virtio*' -delete; depmod {self.version};"
            "rm -r /usr/lib/*/gconv"
        )

    def keep_initramfs(self, name):
        shutil.copy(self.root / f"boot/initrd.img-{self.version}", self.folder / f"{name}.initrd")

    def build_with_dracut(self, name, modules, **options):
        result = self.root.sh(
            f"dracut --force --no-hostonly --no-early-microcode --nostrip --compress 'zstd -1' "
            f"--drivers '{DRIVERS}' --omit '{self.unwanted_modules(modules)}' "
            f"/tmp/initrd {self.version}",
            **options,
        )
        if result.code == 0:
            (self.root / "tmp/initrd").rename(self.folder / f"{name}.initrd")
        return result

    def unwanted_modules(self, wanted):
        """Not `--modules`, which would put fhash in or leave it out without asking it."""
        present = {path.name[2:] for path in (self.root / "usr/lib/dracut/modules.d").iterdir()}
        needed = "fhash base dash fs-lib kernel-modules rootfs-block udev-rules usrmount"
        return " ".join(present - {*needed.split(), *wanted.split()})

    def make_disk(self, tree, name):
        run("mkfs.ext4", "-q", "-O", "^has_journal", "-d", tree, self.folder / name, "1G")

    def keep_root(self, name):
        tree = self.folder / "tree"
        run("cp", "-al", self.root.path, tree)
        for folder in ("usr", "boot", "var/cache/apt", "var/lib/apt"):
            shutil.rmtree(tree / folder)
        (tree / "usr").mkdir()
        self.make_disk(tree, f"{name}.root")
        shutil.rmtree(tree)

    def keep_usr(self):
        self.make_disk(self.root / "usr", "clean.usr")
        rot(self.root / "usr/bin/ls")
        self.make_disk(self.root / "usr", "changed.usr")
        rot(self.root / "usr/bin/ls")

    def files_in(self, initramfs):
        with (self.folder / f"{initramfs}.initrd").open("rb") as image:
            return self.root.sh("zstd -dc | cpio -t", stdin=image).text

    def boot(self, initramfs, root="updated", usr="clean", words=""):
        """Returns the console's text, up to the point where the boot's fate is plain."""
        command = ["qemu-system-x86_64", "-accel", "tcg", "-m", "512", "-nic", "none"]
        command += ["-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"]
        command += ["-kernel", self.kernel, "-initrd", self.folder / f"{initramfs}.initrd"]
        command += ["-append", f"console=ttyS0 quiet root=/dev/vda ro init=/sbin/tiny {words}"]
        for disk in (f"{root}.root", f"{usr}.usr"):
            command += ["-drive", f"file={self.folder / disk},format=raw,if=virtio,snapshot=on"]
        deadline = time.monotonic() + 180
        console = ""
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as qemu:
            try:
                while not ENDS.search(console):
                    left = max(0, deadline - time.monotonic())
                    assert select.select([qemu.stdout], [], [], left)[0], console
                    piece = os.read(qemu.stdout.fileno(), 65536)
                    assert piece, console
                    console += piece.decode(errors="replace")
            finally:
                qemu.kill()
        print(console)
        return console


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machine")
    yield Machine(folder)
    shutil.rmtree(folder)


def assert_refused(console, cause, end="System halted"):
    assert f"boot gate: FAILED: {cause}" in console
    assert ENDS.search(console)[0] == end


@pytest.mark.parametrize("tool", ["", "dracut-"])
def test_nothing_is_added_until_the_gate_is_configured(machine, tool):
    files = machine.files_in(f"{tool}unconfigured").split()
    assert "init" in files
    assert {name for name in files if "fhash" in name} <= {"scripts/init-bottom/fhash"}


@pytest.mark.parametrize("initramfs", ["updated", "dracut-systemd"])
def test_a_clean_root_boots(machine, initramfs):
    console = machine.boot(initramfs)
    assert "logged: fhash: boot gate: passed" in console and ENTERED in console


@pytest.mark.parametrize("initramfs", ["updated", "dracut", "dracut-systemd"])
def test_a_changed_binary_does_not(machine, initramfs):
    console = machine.boot(initramfs, usr="changed")
    assert re.search(r"(corrupt|modified) +usr/bin/ls", console)
    assert_refused(console, "the root differs")


def test_an_older_root_with_its_own_manifest_does_not(machine):
    console = machine.boot("updated", root="enforcing", words="panic=-1")
    assert "generation 2 is older than the required 3" in console
    assert_refused(console, "the manifest is not trusted", end="Restarting system")


def test_warn_boots_and_reports(machine):
    console = machine.boot("updated", usr="changed", words="fhash.mode=warn")
    assert re.search(r"(corrupt|modified) +usr/bin/ls", console)
    assert "logged: fhash: boot gate: FAILED: the root differs" in console and ENTERED in console


def test_dracut_makes_no_image_in_which_the_gate_would_not_run(machine):
    refused = machine.build_with_dracut("refused", "systemd systemd-initrd", code=1)
    assert "needs the module dracut-systemd" in refused.err


def test_a_bad_setting_stops_both_builds_and_leaves_the_old_initramfs(machine):
    settings = machine.root / "etc/fhash/boot.conf"
    good = settings.read_text()
    settings.write_text(good + "only=/bin\n")
    try:
        for result in (
            machine.root.sh("update-initramfs -u", code=1),
            machine.build_with_dracut("refused", "", code=1),
        ):
            assert "/bin is a symbolic link" in result.err
    finally:
        settings.write_text(good)
    installed = machine.root / f"boot/initrd.img-{machine.version}"
    assert installed.read_bytes() == (machine.folder / "updated.initrd").read_bytes()
