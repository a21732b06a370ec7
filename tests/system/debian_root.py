"""Real Debian roots, made by debootstrap. Nothing here touches the machine's own."""

import fcntl
import os
import shutil
from pathlib import Path

from harness import PROJECT, run

SUITE = os.environ.get("FHASH_SUITE", "bookworm")
PACKAGES = "logrotate libcap2-bin systemd"
CACHE = Path(os.environ.get("FHASH_ROOTS", PROJECT / "build/roots"))


def run_in(root, commands, **options):
    """The mounts are private, and end with the commands."""
    enter = 'mount -t proc proc "$0/proc" && exec chroot "$0" sh -ec "$1"'
    environment = {"DEBIAN_FRONTEND": "noninteractive", "LC_ALL": "C", "TMPDIR": "/tmp"}
    options.setdefault("timeout", 900)
    return run("unshare", "--mount", "sh", "-c", enter, root, commands, env=environment, **options)


def base_root():
    """Made once, and kept for later runs."""
    root = CACHE / SUITE
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            unfinished = CACHE / "unfinished"
            shutil.rmtree(unfinished, ignore_errors=True)
            bootstrap = ("debootstrap", "--variant=minbase", SUITE, unfinished)
            run("unshare", "--mount", *bootstrap, timeout=900)
            # Bookworm's debootstrap cannot order trixie's systemd.
            install = f"apt-get install -y --no-install-recommends {PACKAGES}"
            run_in(unfinished, f"apt-get update && {install}")
            unfinished.rename(root)
    return root


class DebianRoot:
    def __init__(self, path):
        run("cp", "-a", base_root(), path)
        self.path = Path(path).resolve()
        # No service starts, and apt reaches its mirror as the machine's own does.
        (self.path / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (self.path / "usr/sbin/policy-rc.d").chmod(0o755)
        for name in ("etc/hosts", "etc/resolv.conf"):
            if Path("/", name).exists():
                shutil.copy(Path("/", name), self.path / name)

    def __truediv__(self, name):
        return self.path / name

    def sh(self, commands, **options):
        return run_in(self.path, commands, **options)
