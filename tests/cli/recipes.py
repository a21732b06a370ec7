"""Runs the commands of a page of docs/recipes as they stand, with their absolute paths moved."""

import os
import re
from pathlib import Path

from harness import FHASH, PROJECT, run

STEPS = re.compile(r"```sh\n(.*?)```|<!-- test: (\w+) -->", re.DOTALL)


def steps_of(page):
    """Each is a block of commands and "", or "" and the name of an event."""
    return STEPS.findall((PROJECT / f"docs/recipes/{page}.md").read_text())


def follow(page, **events):
    """Returns the words of each line that the commands print."""
    environment = {"PATH": f"{Path(FHASH).parent}:{os.environ['PATH']}", "HOME": os.getcwd()}
    printed = ""
    for commands, event in steps_of(page):
        if event:
            events[event]()
            continue
        moved = re.sub(r"(?<=[ >=])/(etc|usr|var|srv|mnt|media|run|home)\b", rf"{os.getcwd()}/\1", commands)
        # The log is the machine's own; test_syslog.py has one to itself.
        printed += run("sh", "-ec", moved.replace(" --syslog", ""), env=environment).text
    return [line.split() for line in printed.splitlines()]
