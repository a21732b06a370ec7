"""Of the modes in a zip file, only those with a setuid or setgid bit are believed."""

import os
import zipfile

import pytest

from harness import fhash, make_tree


@pytest.mark.parametrize(("mode", "code"), [(0o600, 0), (0o4755, 1), (0o2755, 1)], ids=oct)
def test_a_member_that_has_gained_privileges_is_a_finding(mode, code):
    fhash("sum", make_tree("t", {"f": "content"}), "-o", "m.json")
    os.chmod("t/f", mode)
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.write("t/f", "f")
    verdicts = fhash("verify", "--json", "m.json", "--root", "t.zip", code=code).verdicts
    assert verdicts == ({"f": "metadata"} if code else {})
