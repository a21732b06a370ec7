"""Peers from PyPI, which live in an environment of their own."""

import shutil
import sys
from pathlib import Path

from harness import run


def run_python_of(command, program, *arguments, **options):
    """Runs a program with the Python for which that command is installed."""
    python = Path(shutil.which(command)).resolve().with_name("python3")
    return run(python if python.exists() else sys.executable, "-c", program, *arguments, **options)
