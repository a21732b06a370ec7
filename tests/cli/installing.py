"""Installing the build that is under test."""

from pathlib import Path

import pytest

from harness import FHASH, needs, run

BUILD = Path(FHASH).parent

installable = pytest.mark.skipif(
    not (BUILD / "cmake_install.cmake").exists(), reason="the program is not in its build folder"
)
packageable = needs("cpack", "dpkg-deb", "dpkg-shlibdeps", "file", "objdump")


def install(prefix):
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return Path(prefix).resolve()


def debian_package(folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (package,) = folder.glob("fhash_*.deb")
    return package
