"""The description of the machine that goes beside the figures."""

import os
import platform
import re
import shutil

from .commands import command
from .install import PEER_PACKAGES, package_version
from .setting import Setting


def peer_versions() -> str:
    versions = {name.removesuffix("-dev"): package_version(name) for name in PEER_PACKAGES}
    if shutil.which("fclones"):
        versions["fclones"] = command("fclones", "--version").output().split()[-1]
    upstream = re.compile(r"(?:\d+:)?([^-]+)")
    found = {name: upstream.match(version) for name, version in versions.items()}
    return ", ".join(f"{name} {match[1]}" for name, match in found.items() if match)


def describe(setting: Setting) -> dict[str, str]:
    cpu = setting.info["cpu"]
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "CPU": f"{cpu['model'] or platform.machine()}, {setting.cores} cores usable",
        "Features": " ".join(cpu["features"]),
        "Memory": f"{memory / 2**30:.0f} GiB",
        "Kernel": "Linux " + ".".join(platform.release().split(".")[:2]),
        "File system": command("df", "--output=fstype", setting.corpus).output().split()[-1],
        "Peers": peer_versions(),
    }
