"""A bag has no history, so making it again must not forget a loss."""

import hashlib
import os

from harness import fhash, make_tree, rot


def test_a_file_may_be_renamed_but_not_lost():
    make_tree("bag/data", {"a": "one", "b": "two"})
    fhash("sum", "--format", "bagit", "bag")
    os.rename("bag/data/b", "bag/data/c")
    fhash("sum", "--format", "bagit", "bag")
    fhash("verify", "bag")
    os.remove("bag/data/c")
    assert "data/c: has gone" in fhash("sum", "--format", "bagit", "bag", code=2).err
    assert fhash("verify", "bag", "--json", code=1).verdicts == {"data/c": "missing"}


def test_a_tag_file_that_has_changed_is_not_recorded():
    make_tree("bag", {"data/a": "one", "meta/mets.xml": "<mets/>"})
    fhash("sum", "--format", "bagit", "bag")
    with open("bag/tagmanifest-sha256.txt", "a") as manifest:
        manifest.write(hashlib.sha256(b"<mets/>").hexdigest() + "  meta/mets.xml\n")
    fhash("sum", "--format", "bagit", "bag")
    rot("bag/meta/mets.xml")
    assert "mets.xml: has changed" in fhash("sum", "--format", "bagit", "bag", code=2).err
