"""A bag has no history, so making it again must not forget a file."""

import os

from harness import fhash, make_tree


def test_a_file_may_be_renamed_but_not_lost():
    make_tree("bag/data", {"a": "one", "b": "two"})
    fhash("sum", "--format", "bagit", "bag")
    os.rename("bag/data/b", "bag/data/c")
    fhash("sum", "--format", "bagit", "bag")
    fhash("verify", "bag")
    os.remove("bag/data/c")
    assert "data/c: has gone" in fhash("sum", "--format", "bagit", "bag", code=2).err
    assert fhash("verify", "bag", "--json", code=1).verdicts == {"data/c": "missing"}
