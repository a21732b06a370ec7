"""A path that cannot be used is exit 2, with a message that says why."""

import pytest

from harness import fhash, make_tree, write


@pytest.fixture(autouse=True)
def recorded(in_a_folder_of_its_own):
    make_tree("t", {"a": "one", "cache/b": "two", "c.tmp": "three"})
    rules = write("rules", "/cache/ skip\n")
    fhash("sum", "t", "-o", "m.json", "--rules", rules, "--exclude", "*.tmp")


@pytest.mark.parametrize("command", ["verify --only", "repair --only", "update --accept"])
def test_a_path_that_the_manifest_leaves_out(command):
    for path in ("cache/b", "t/cache", "c.tmp"):
        assert "a rule, an exclusion" in fhash(*command.split(), path, "m.json", code=2).err
    assert "neither recorded nor new" in fhash(*command.split(), "typo", "m.json", code=2).err


@pytest.mark.parametrize(
    "command", ["verify m.json --state", "verify m.json --metrics", "sum t -o"]
)
def test_an_output_in_a_folder_that_is_not_there(command):
    assert "there is no folder no/such" in fhash(*command.split(), "no/such/file", code=2).err
