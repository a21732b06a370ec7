"""Getting the peers, and building fhash and the kernel driver. What fails is left absent."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

from .commands import command
from .results import Absent, Failed
from .setting import PROJECT

PEER_PACKAGES = [
    *("rhash", "openssl", "coreutils", "hashdeep", "b3sum", "fsverity", "aide", "jdupes"),
    *(["libipsec-mb-dev"] if platform.machine() == "x86_64" else []),
    *("librhash-dev", "par2", "libarchive-tools", "zstd", "rclone"),
]
HELPER_PACKAGES = ["libssl-dev", "jq", "time", "xfsprogs"]


def package_version(package: str) -> str:
    """Empty unless Debian's package is installed."""
    try:
        query = command("dpkg-query", "-W", "-f", "${db:Status-Status} ${Version}\n", package)
        status, _, version = query.output().splitlines()[0].partition(" ")
    except (Absent, Failed):
        return ""
    return version if status == "installed" else ""


def announce_and_run(*words: str | Path) -> None:
    print("Running:", *words, flush=True)
    if shutil.which(words[0]) is None or subprocess.run(words, check=False).returncode != 0:
        print("That failed; the cases that need it will not be measured.")


def install_peers(conda_prefix: Path) -> None:
    missing = [name for name in PEER_PACKAGES + HELPER_PACKAGES if not package_version(name)]
    if missing and shutil.which("apt-get"):
        apt = ("apt-get",) if os.geteuid() == 0 else ("sudo", "apt-get")
        announce_and_run(*apt, "update")
        # Without its recommendations, aide brings no daily job and no mail server.
        announce_and_run(*apt, "install", "--yes", "--no-install-recommends", *missing)
    if not shutil.which("fclones") and shutil.which("micromamba"):
        announce_and_run(
            "micromamba", "create", "-y", "-p", conda_prefix, "-c", "conda-forge", "fclones"
        )


def build(folder: Path) -> None:
    print("Building fhash and the kernel driver", flush=True)
    command("cmake", "--preset", "release", "-B", folder, folder=PROJECT).seconds()
    command("cmake", "--build", folder, "--target", "fhash", "read_tree").seconds()
    if "peer_kernels" in command("cmake", "--build", folder, "--target", "help").output():
        command("cmake", "--build", folder, "--target", "peer_kernels").seconds()
