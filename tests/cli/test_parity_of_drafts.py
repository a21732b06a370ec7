"""Where the key is kept elsewhere, a manifest and its unsigned draft have one parity folder."""

import os
import shutil
from pathlib import Path

import pytest

from harness import edit, fhash, rot, write
from repair_support import damage, noise, record_with_parity

MANIFEST = "t/own/m.json"
DRAFT = f"{MANIFEST}.unsigned"
PARITY = Path(f"{MANIFEST}.fhash/parity")
TRUST = ("--pubkey", "k.pub")
BIG = 4 << 20  # its parity is a file of its own


def sign(path):
    fhash("convert", path, "-o", path, "--sign", "k.key")
    for suffix in ("", ".minisig"):
        os.rename(f"{path}{suffix}", f"{MANIFEST}{suffix}")


def pile_up(generation):
    edit("t/small", noise(900, generation))
    edit("t/big", noise(BIG, generation))
    begins = (MANIFEST, *TRUST, "-o", DRAFT) if generation % 2 == 0 else (DRAFT,)
    fhash("update", *begins, "--accept", "small", "--accept", "big")
    shutil.copy(DRAFT, f"{generation}.json")
    shutil.copytree("t", f"t{generation}", ignore=shutil.ignore_patterns("own"))


def findings():
    """The draft itself lies in the tree, and is nothing that the signature knows."""
    found = fhash("verify", MANIFEST, *TRUST, "--json", code=None).verdicts
    return {path: status for path, status in found.items() if path != "own/m.json.unsigned"}


@pytest.fixture(autouse=True)
def signed_tree():
    os.makedirs("t/own")
    record_with_parity({"small": "first", "big": noise(BIG)}, manifest=MANIFEST)
    fhash("keygen", "-o", "k", "--no-password")
    fhash("convert", MANIFEST, "-o", MANIFEST, "--sign", "k.key")


@pytest.mark.parametrize("signed", [2, 3])
def test_whichever_generation_comes_back_signed_has_its_parity(signed):
    pile_up(2)
    pile_up(3)
    fhash("verify", DRAFT)
    assert findings() == {"small": "modified", "big": "modified"}
    sign(f"{signed}.json")
    for name in ("small", "big"):
        shutil.copy2(f"t{signed}/{name}", "t")
    assert findings() == {}
    rot("t/big")
    fhash("repair", MANIFEST, *TRUST)
    assert Path("t/big").read_bytes() == noise(BIG, signed)


def test_a_repair_frees_nothing_that_a_waiting_draft_needs():
    write("t/new", noise(BIG, 1))
    (own,) = PARITY.glob("manifest-*")
    fhash("update", MANIFEST, *TRUST, "-o", DRAFT)
    own.unlink()
    fhash("repair", MANIFEST, *TRUST)
    assert own.exists()
    fhash("verify", DRAFT)


def test_the_next_draft_frees_what_the_signed_generation_does_not_need():
    pile_up(2)
    pile_up(3)
    sign("3.json")
    pile_up(4)
    assert len(list(PARITY.glob("manifest-*"))) == 2
    assert len(list(PARITY.glob("?" * 32 + "-200"))) == 2
    fhash("verify", DRAFT)


def test_nothing_passes_for_the_parity_of_another_generation():
    before = set(PARITY.iterdir())
    pile_up(2)
    made = set(PARITY.iterdir()) - before
    for path in made:
        damage(path, (100, 1))  # in a pack, that is in its first record
    added = {path for path, status in findings().items() if status != "modified"}
    assert added == {str(path.relative_to("t")) for path in made} and len(made) == 3
