"""The recipes for archives do what they say. That for a system is run in tests/system."""

import os

from harness import entries_of, make_tree, needs, rot, write
from recipes import follow


def reorganise():
    os.rename("srv/archive/inbox", "srv/archive/scans")
    write("srv/archive/letters/1.pdf", "letter")


def test_keeping_an_archive():
    make_tree("srv/archive/inbox", {"001.tif": "first scan", "002.tif": "second scan"})
    os.makedirs("mnt/backup")
    os.makedirs("var/lib/fhash")
    printed = follow(
        "keep-an-archive", reorganise=reorganise, rot=lambda: rot("srv/archive/scans/001.tif")
    )
    assert printed.count(["moved", "scans/", "(from", "inbox/)"]) == 2
    assert printed[-2:] == [["corrupt", "scans/001.tif"], ["the", "archive", "needs", "attention"]]


@needs("parallel")
def test_many_machines():
    make_tree("srv/data", {str(i): str(i) for i in range(40)})
    assert follow("use-many-machines") == []
    assert len(entries_of("manifest.json")) == 40
