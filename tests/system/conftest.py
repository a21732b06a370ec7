"""Slow tests on real Debian roots. They need root, debootstrap and a Debian mirror."""

import os
import shutil
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))


@pytest.fixture(autouse=True, scope="session")
def can_make_a_root():
    if os.geteuid() != 0 or not shutil.which("debootstrap"):
        pytest.skip("needs root and debootstrap")
