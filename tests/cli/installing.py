"""Installing the build that is under test."""

from pathlib import Path

import pytest

from harness import FHASH, run

BUILD = Path(FHASH).parent

installable = pytest.mark.skipif(
    not (BUILD / "cmake_install.cmake").exists(), reason="the program is not in its build folder"
)


def install(prefix):
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return Path(prefix).resolve()
