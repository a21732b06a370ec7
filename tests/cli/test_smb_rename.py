"""On SMB, a rename over a file that is open deletes that file and fails."""

import shutil
from pathlib import Path

import pytest

from harness import FHASH, entries_of, fhash, make_tree, rot, write

PRELOAD = Path(FHASH).parent / "tests/libsmb_rename.so"
ON_SMB = {"LD_PRELOAD": str(PRELOAD)}
pytestmark = pytest.mark.skipif(not PRELOAD.exists(), reason="the preloaded library is not built")


@pytest.fixture(autouse=True)
def tree(in_a_folder_of_its_own):
    make_tree("t", {"a": "hello"})
    fhash("sum", "t", "-o", "m.json")


@pytest.mark.parametrize("command", [("update", "m.json"), ("sum", "t", "-o", "m.json")])
def test_the_manifest_is_replaced(command):
    write("t/b", "new")
    fhash(*command, env=ON_SMB)
    fhash("convert", "m.json", "-o", "m.json", env=ON_SMB)
    assert list(entries_of("m.json")) == ["a", "b"]


def test_a_file_is_repaired():
    shutil.copytree("t", "copy")
    rot("t/a")
    fhash("repair", "m.json", "--from", "copy", env=ON_SMB)
    assert Path("t/a").read_text() == "hello"


def test_the_new_version_is_kept_if_the_old_one_goes():
    write("t/b", "new")
    with open("m.json") as held:
        said = fhash("update", "m.json", env=ON_SMB, pass_fds=[held.fileno()], code=2).err
    assert list(entries_of(said.split("kept as ")[1].strip())) == ["a", "b"]
