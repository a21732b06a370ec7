"""Runs the commands of docs/recipes.md as they stand, with their absolute paths moved."""

import os
import re
from pathlib import Path

from harness import FHASH, PROJECT, entries_of, make_tree, needs, rot, run, write

STEPS = re.compile(r"```sh\n(.*?)```|<!-- test: (\w+) -->", re.DOTALL)


def upgrade():
    write("usr/bin/tool", "version 2")
    write("usr/bin/new", "new")


def reorganise():
    os.rename("srv/archive/inbox", "srv/archive/scans")
    write("srv/archive/letters/1.pdf", "letter")


def follow(section):
    text = (PROJECT / "docs/recipes.md").read_text().split(f"## {section}\n")[1].split("\n## ")[0]
    events = {
        "upgrade": upgrade,
        "reorganise": reorganise,
        "rot": lambda: rot("srv/archive/scans/001.tif"),
    }
    environment = {"PATH": f"{Path(FHASH).parent}:{os.environ['PATH']}", "HOME": os.getcwd()}
    printed = ""
    for commands, event in STEPS.findall(text):
        if event:
            events[event]()
            continue
        moved = re.sub(r" /(etc|usr|var|srv|mnt)\b", rf" {os.getcwd()}/\1", commands)
        # The log is the machine's own; test_syslog.py has one to itself.
        printed += run("sh", "-ec", moved.replace(" --syslog", ""), env=environment).text
    return [line.split() for line in printed.splitlines()]


def test_watching_a_system():
    make_tree(".", {"etc/passwd": "root", "etc/mtab": "", "usr/bin/tool": "v1"})
    changes = [["added", "usr/bin/new"], ["modified", "usr/bin/tool"]]
    assert follow("Watch a system") == changes * 2


def test_keeping_an_archive():
    make_tree("srv/archive/inbox", {"001.tif": "first scan", "002.tif": "second scan"})
    os.makedirs("mnt/backup")
    os.makedirs("var/lib/fhash")
    printed = follow("Keep an archive")
    assert printed.count(["moved", "scans/", "(from", "inbox/)"]) == 2
    assert printed[-2:] == [["corrupt", "scans/001.tif"], ["the", "archive", "needs", "attention"]]


@needs("parallel")
def test_many_machines():
    make_tree("srv/data", {str(i): str(i) for i in range(40)})
    assert follow("Use many machines") == []
    assert len(entries_of("manifest.json")) == 40
