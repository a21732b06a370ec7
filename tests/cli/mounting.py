"""Real file systems for tests. What cannot be had skips the test; what was mounted is unmounted."""

import contextlib
import errno
import mmap
import os
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import make_tree, run


@dataclass(frozen=True)
class Format:
    mkfs: str
    mount: str = "mount"
    mebibytes: int = 32


FORMATS = {
    "ext4": Format("mkfs.ext4 -q -b 4096"),
    "ext4-journal": Format("mkfs.ext4 -q -b 4096", "mount -o data=journal"),
    "ext4-seconds": Format("mkfs.ext4 -q -b 4096 -I 128"),
    "xfs": Format("mkfs.xfs -q", mebibytes=300),
    "btrfs": Format("mkfs.btrfs -q", mebibytes=128),
    # LZO leaves what it cannot compress as it is, so damage() can find it.
    "btrfs-compressed": Format("mkfs.btrfs -q", "mount -o compress-force=lzo", 128),
    "exfat": Format("mkfs.exfat", "mount.exfat-fuse"),
    "ntfs": Format("mkfs.ntfs -q -Q", "ntfs-3g"),
}
KINDS = [*FORMATS, "tmpfs", "overlay", "bindfs"]
# Cached attributes would show a change through another hard link only a second later.
BINDFS = ("bindfs", "-o", "attr_timeout=0,entry_timeout=0")


def require(program):
    if os.geteuid() != 0:
        pytest.skip("mounting needs root")
    if not shutil.which(program):
        pytest.skip(f"not installed: {program}")


def run_or_skip(*command):
    require(command[0])
    result = run(*command, code=None)
    if result.code != 0:
        pytest.skip(f"{command[0]} is not possible here: {result.err.strip()}")
    return result


class Mount:
    """A mount command, to which the folder is added. In a `with` block it may come and go."""

    def __init__(self, folder, *command):
        self.path = Path(folder).absolute()
        self.command = command
        self.present = False

    def __enter__(self):
        self.path.mkdir(parents=True, exist_ok=True)
        run_or_skip(*self.command, self.path)
        self.present = True
        return self

    def __exit__(self, *_):
        if self.present and run("umount", self.path, code=None).code != 0:
            self.unmount("--lazy")

    def mount(self):
        run(*self.command, self.path)
        self.present = True

    def unmount(self, *options):
        run("umount", *options, self.path)
        self.present = False

    def remount(self):
        """Puts everything in its place on the disk, and empties the caches."""
        self.unmount()
        self.mount()

    def fill(self, files):
        make_tree(self.path, files)


class Overlay(Mount):
    def __init__(self, folder, layers):
        self.lower = layers / "lower"
        names = ("lower", "upper", "work")
        for name in names:
            (layers / name).mkdir()
        options = ",".join(f"{name}dir={layers / name}" for name in names)
        super().__init__(folder, "mount", "-t", "overlay", "-o", options, "overlay")

    def fill(self, files):
        self.unmount()
        make_tree(self.lower, files)
        self.mount()


class Image(Mount):
    def __init__(self, folder, command, image, device):
        super().__init__(folder, *command.split(), device)
        self.image = image
        # A FUSE server reads through the device's cache, which no client of it can get past.
        self.beneath = image if self.command[0] == "mount" else device

    def damage(self, *markers):
        """Flips a bit wherever the image holds one of these strings, unseen by the file system."""
        with open(self.image, "rb") as image, open(self.beneath, "r+b", buffering=0) as beneath:
            with mmap.mmap(image.fileno(), 0, prot=mmap.PROT_READ) as view:
                extents = list(data_extents(image.fileno()))
                places = [(at, m) for m in markers for at in occurrences(view, extents, m)]
            assert {marker for _, marker in places} == set(markers), "not found in the image"
            for at, marker in places:
                os.pwrite(beneath.fileno(), bytes([marker[0] ^ 1]), at)


def data_extents(descriptor):
    end = 0
    try:
        while True:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
            end = os.lseek(descriptor, start, os.SEEK_HOLE)
            yield start, end
    except OSError as error:
        if error.errno != errno.ENXIO:
            raise


def occurrences(view, extents, marker):
    for at, end in extents:
        while (at := view.find(marker, at, end)) >= 0:
            yield at
            at += 1


def tmpfs(folder):
    return Mount(folder, "mount", "-t", "tmpfs", "tmpfs")


def bind(source, folder):
    return Mount(folder, "mount", "--bind", Path(source).absolute())


def bindfs(source, folder, *options):
    return Mount(folder, *BINDFS, *options, Path(source).absolute())


@contextlib.contextmanager
def disk(kind, folder):
    """An empty file system of one of KINDS, which keeps its files while it is unmounted."""
    with contextlib.ExitStack() as stack:
        store = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=Path.cwd())))
        # Memory is fast, and can hold an overlay's layers even inside a container.
        stack.enter_context(tmpfs(store))
        if kind == "tmpfs":
            mount = bind(store, folder)
        elif kind == "bindfs":
            mount = bindfs(store, folder)
        elif kind == "overlay":
            mount = Overlay(folder, store)
        else:
            layout, image = FORMATS[kind], store / "image"
            image.touch()
            os.truncate(image, layout.mebibytes << 20)
            device = run_or_skip("losetup", "--find", "--show", image).text.strip()
            stack.callback(run, "losetup", "--detach", device)
            run_or_skip(*layout.mkfs.split(), device)
            mount = Image(folder, layout.mount, image, device)
        yield stack.enter_context(mount)


def subvolume(path):
    run_or_skip("btrfs", "subvolume", "create", path)


@contextlib.contextmanager
def served(source, folder):
    """A view through bindfs. Yields the server's process, so that a test can stall it."""
    require("bindfs")
    folder = Path(folder).absolute()
    folder.mkdir()
    with subprocess.Popen([*BINDFS, "-f", source, folder]) as server:
        try:
            while not os.path.ismount(folder):
                if server.poll() is not None:
                    pytest.skip("bindfs is not possible here")
                time.sleep(0.01)
            yield server
        finally:
            server.kill()
            run("umount", "--lazy", folder, code=None)
