"""A lone disk heals, and its parity follows the collection."""

import hashlib
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from harness import as_root, entries_of, fhash, rot, run, unprivileged, unsanitized, write
from repair_support import (
    SECTOR,
    contents,
    damage,
    decode_one_lost_block,
    noise,
    record_with_parity,
    records_in,
)

MIB = 1 << 20
SIZES = (1, 100, 4096, 4097, 50_000, 260_000, 1_000_003, 5 * MIB + 1)
FILES = {str(size): noise(size) for size in SIZES}
FOLDER = Path("m.json.fhash/parity")


def shapes(size, share, rng):
    run_length = max(int(0.9 * share * min(size, 256 * MIB)), 1)
    return {
        "sector": [(rng.randrange(size) // SECTOR * SECTOR, SECTOR)],
        "run": [(rng.randrange(size - run_length + 1), run_length)],
        "end": [(size - run_length, run_length)],
        "bytes": [(at, 1) for at in rng.sample(range(size), min(size, int(100 * share)))[:4]],
    }


@pytest.mark.parametrize("share", [1, 2, 10])
def test_damage_of_every_promised_shape_comes_back(share):
    record_with_parity(FILES, f"{share}%")
    manifest_size = os.path.getsize("m.json")
    allowed = sum((share + 0.5) / 100 * size + 4608 for size in (*SIZES, manifest_size))
    assert sum(map(len, contents(FOLDER).values())) <= allowed
    good, rng = contents("t"), random.Random(share)
    for shape in ("sector", "run", "end", "bytes"):
        done = {name: shapes(int(name), share / 100, rng)[shape] for name in FILES}
        for name, ranges in done.items():
            damage(f"t/{name}", *ranges)
        for line in fhash("verify", "m.json", "--json", code=1).json_lines[:-1]:
            assert line["repairable"]
            for at, _ in done[line["path"]]:
                assert any(0 <= at - r["offset"] < r["length"] for r in line["ranges"])
        assert fhash("repair", "m.json", "--json").verdicts == dict.fromkeys(FILES, "repaired")
        assert contents("t") == good


def test_many_scattered_flips_come_back():
    record_with_parity({"a": noise(100_000)})
    content = bytearray(noise(100_000))
    for at in range(5, 100_000, 2000):
        content[at] ^= 1 << at % 8
    write("t/a", content)
    fhash("repair", "m.json")
    assert Path("t/a").read_bytes() == noise(100_000)


@unsanitized
def test_a_gibibyte_survives_a_run_in_each_segment():
    rng = random.Random(1)
    path = write("t/film", b"")
    with path.open("r+b") as file:
        file.truncate(1024 * MIB)
        for at in range(0, 1024 * MIB, 64 * MIB):
            file.seek(at)
            file.write(noise(MIB, at))
    record_with_parity({})
    length = int(0.9 * 0.02 * 256 * MIB)
    damage(path, *((i * 256 * MIB + rng.randrange(250 * MIB), length) for i in range(4)))
    assert "repaired   film: bytes " in fhash("repair", "m.json").text
    fhash("verify", "m.json")
    assert path.stat().st_blocks * 512 < 128 * MIB
    shutil.rmtree("m.json.fhash/damaged")


def test_damage_beyond_the_promise_changes_nothing_and_says_so():
    record_with_parity(FILES)
    damage("t/1000003", (1000, 100_000))
    before = contents("t"), contents(FOLDER)
    line = "corrupt    1000003: bytes 0-101375; beyond repair from parity\n"
    assert fhash("verify", "m.json", code=1).text == line
    result = fhash("repair", "m.json", code=1)
    assert result.text == line and "more damage than its parity" in result.err
    assert (contents("t"), contents(FOLDER)) == before


def test_parity_picks_the_good_blocks_of_damaged_copies():
    record_with_parity({"a": noise(MIB)})
    shutil.copytree("t", "copy")
    damage("t/a", *((at, 5000) for at in range(0, MIB, 20_000)))
    damage("copy/a", (0, 10), *((at, 5000) for at in range(10_000, MIB, 20_000)))
    fhash("repair", "m.json", "--from", "copy")
    fhash("verify", "m.json")


def test_the_manual_is_enough_to_write_a_decoder():
    record_with_parity(FILES)
    records = records_in(FOLDER)
    for name in ("1", "4097", "260000", str(SIZES[-1])):
        rot(f"t/{name}")
        record = records[hashlib.sha256(FILES[name]).hexdigest()[:32]]
        assert decode_one_lost_block(record, Path("t", name).read_bytes()) == FILES[name]


def test_parity_belongs_to_content_and_outlasts_one_edit():
    def protected():
        """But for the manifest and its history, whose names have their digests."""
        history = {name.split("-")[1][:32] for name in os.listdir("m.json.fhash/history")}
        return set(records_in(FOLDER)) - history - {"manifest"}

    def recorded():
        return {e["digest"][:32] for e in entries_of("m.json").values() if "digest" in e}

    record_with_parity({"big": noise(4 * MIB), "edited": noise(5 * MIB), "small": noise(50_000)})
    first = {path: path.stat().st_ino for path in FOLDER.glob("[!m]*")}
    os.renames("t/big", "t/moved/big")
    shutil.copy("t/small", "t/copy")
    fhash("update", "m.json")
    assert {path: path.stat().st_ino for path in first} == first and protected() == recorded()
    os.unlink("t/moved/big")
    for previous, content in ((noise(5 * MIB), noise(4 * MIB, 1)), (noise(4 * MIB, 1), b"short")):
        write("t/edited", content, None)
        fhash("update", "m.json")
        assert protected() == recorded() | {hashlib.sha256(previous).hexdigest()[:32]}
    fhash("verify", "m.json")


def test_update_adds_changes_and_removes_parity_but_makes_none_of_rot():
    record_with_parity(FILES, manifest="t/m.json")
    fhash("update", "t/m.json", "--parity", "0")
    assert not Path("t/m.json.fhash/parity").exists()
    assert "parity" not in json.loads(Path("t/m.json").read_text())
    rot("t/100")
    assert fhash("update", "t/m.json", "--parity", "2", "--json", code=1).verdicts == {
        "100": "corrupt"
    }
    assert entries_of("t/m.json")["100"]["digest"][:32] not in records_in("t/m.json.fhash/parity")
    rot("t/50000")
    fhash("update", "t/m.json", "--parity", "5%", code=1)
    assert fhash("info", "t/m.json", "--json").json["parity"] == "5%"
    assert fhash("repair", "t/m.json", "--json", code=1).verdicts == {
        "100": "corrupt",
        "50000": "repaired",
    }


def test_a_scrub_finds_damage_anywhere_in_the_parity_and_repair_mends_it():
    record_with_parity({"a": noise(100), "b": noise(9000), "c": noise(4 * MIB)})
    whole = records_in(FOLDER)
    for kind in ("pack-*", "manifest-*", "*[!0-9]*-200"):
        for place in (0, 0.003, 0.5, 0.999):
            path = max(FOLDER.glob(kind), key=os.path.getsize)
            damage(path, (int(place * path.stat().st_size), 1))
            found = fhash("verify", "m.json", "--state", "state", "--json", code=1).verdicts
            assert found == {str(path.resolve()): "corrupt"}
            fhash("repair", "m.json", "--state", "state")
            assert records_in(FOLDER) == whole
    shutil.rmtree(FOLDER)
    assert "is missing" in fhash("verify", "m.json").err
    fhash("verify", "m.json", "--state", "state", code=1)
    fhash("repair", "m.json")
    assert records_in(FOLDER) == whole


def test_damaged_parity_still_mends_and_is_not_rebuilt_from_a_damaged_file():
    record_with_parity({"a": noise(5 * MIB)})
    (path,) = FOLDER.glob("?" * 32 + "-200")
    damage(path, (0, 40), (30_000, SECTOR))
    ruined = path.read_bytes()
    damage("t/a", (0, MIB))
    fhash("repair", "m.json", code=1)
    assert path.read_bytes() == ruined
    damage("t/a", (SECTOR, MIB - SECTOR))
    fhash("repair", "m.json")
    fhash("verify", "m.json")


def test_nothing_can_hide_in_the_folder():
    record_with_parity({"a": "a"}, manifest="t/m.json")
    fhash("keygen", "-o", "k", "--no-password")
    fhash("convert", "t/m.json", "-o", "t/m.json", "--sign", "k.key")
    names = ("shell", "sub/shell", "pack-0", "0" * 32 + "-200", f"manifest-{'0' * 64}-9-200")
    for name in names:
        write(f"t/m.json.fhash/parity/{name}", "#!/bin/sh")
    for trust, reported in (((), names[:3]), (("--pubkey", "k.pub"), names)):
        found = fhash("verify", "t/m.json", "--json", *trust, code=1).verdicts
        assert set(found) == {f"m.json.fhash/parity/{name.split('/')[0]}" for name in reported}
    fhash("sum", "t", "-o", "t/plain.json", "--sign", "k.key")
    write("t/plain.json.fhash/parity/shell", "#!/bin/sh")
    fhash("verify", "t/plain.json", "--pubkey", "k.pub", code=1)


@pytest.mark.parametrize("signed", [False, True])
def test_the_manifest_heals_too(signed):
    record_with_parity({str(i): str(i) for i in range(100)})
    trust = ("--pubkey", "k.pub") * signed
    if signed:
        fhash("keygen", "-o", "k", "--no-password")
        fhash("convert", "m.json", "-o", "m.json", "--sign", "k.key")
        fhash("repair", "m.json", code=3)
    good = Path("m.json").read_bytes()
    for ranges in ([(0, SECTOR)], [(SECTOR, SECTOR)], [(good.index(b"2020-09") + 3, 1)]):
        damage("m.json", *ranges)
        rot("t/77")
        repaired = fhash("repair", "m.json", "--json", *trust).verdicts
        assert repaired == {"m.json": "repaired", "77": "repaired"}
        assert Path("m.json").read_bytes() == good
    fhash("verify", "m.json", *trust)


def test_the_manifest_is_not_healed_into_a_version_that_waits_elsewhere():
    record_with_parity({"a": "a"})
    good = Path("m.json").read_bytes()
    for number in range(4):  # so that the order of the names cannot decide
        write(f"t/new{number}", "new")
        fhash("update", "m.json", "-o", f"next{number}.json")
    for ranges in ((0, 20), (len(good) - 20, 20)):
        damage("m.json", ranges)
        fhash("repair", "m.json")
        assert Path("m.json").read_bytes() == good
    write("m.json", good[:-30])
    fhash("repair", "m.json")
    assert Path("m.json").read_bytes() == good
    write("m.json", good[:10])
    assert "5 versions" in fhash("repair", "m.json", code=2).err
    assert Path("m.json").read_bytes() == good[:10]


@pytest.mark.parametrize("cause", ["unreadable", "other algorithm"])
def test_a_sum_that_cannot_tell_rot_reclaims_nothing(cause):
    record_with_parity({"a": noise(9000), "b": "b"})
    shutil.copy("m.json", "old.json")
    damage("t/a", (0, 1))
    again = ("sum", "t", "-o", "m.json", "--parity", "2%")
    if cause == "unreadable":
        os.chmod("t/a", 0)
        unprivileged(*again, code=2)
        os.chmod("t/a", 0o644)
    else:
        assert "nothing was written" in fhash(*again, "-a", "sha512", code=2).err
    assert len(list(Path("m.json.fhash/parity").glob("manifest-*"))) == 1
    shutil.copy("old.json", "m.json")
    fhash("repair", "m.json")
    assert Path("t/a").read_bytes() == noise(9000)


@as_root
@pytest.mark.parametrize("size", [1, 4_000_000])
@pytest.mark.parametrize("owner", [7, 0])
def test_what_root_adds_goes_to_the_folders_owner_unless_it_is_anothers(owner, size):
    record_with_parity({"a": "a"})
    run("chown", "-R", "7:8", "m.json", "m.json.fhash/parity")
    os.chown(write("t/b", noise(size)), owner, 0)
    fhash("update", "m.json")
    assert {path.stat().st_uid for path in Path("m.json.fhash/parity").iterdir()} == {7, owner}


@as_root
@pytest.mark.parametrize("size", [1, 4_000_000])
def test_parity_that_is_closed_to_us_is_made_anew(size):
    record_with_parity({"a": "a"})
    before = set(Path("m.json.fhash/parity").iterdir())
    write("t/b", noise(size))
    fhash("update", "m.json")
    for path in set(Path("m.json.fhash/parity").iterdir()) - before:
        if not path.name.startswith("manifest-"):
            os.chown(path, 7, 8)
    damage("t/a", (0, 1))
    unprivileged("repair", "m.json")
    unprivileged("update", "m.json")
    unprivileged("verify", "m.json")


def test_a_damaged_manifest_points_to_repair_and_does_not_blame_its_parity():
    record_with_parity({"a": noise(5000), "b": noise(6000), "c": "c"})
    damage("m.json", (Path("m.json").read_bytes().index(b'{"path":"b"') + 2, 9))
    result = fhash("verify", "m.json", code=2)
    assert result.text == "" and "'fhash repair'" in result.err
    assert "'fhash repair'" in fhash("update", "m.json", code=2).err


def test_an_edited_manifest_is_not_put_back():
    record_with_parity({"a": "a"})
    edited = write("m.json", json.dumps(json.loads(Path("m.json").read_text()))).read_bytes()
    fhash("repair", "m.json")
    assert Path("m.json").read_bytes() == edited
    fhash("verify", "m.json")


@unsanitized
def test_files_for_which_memory_ran_out_get_their_parity_too():
    for i in range(4):
        os.truncate(write(f"t/{i}", str(i)), 120 * MIB)
    record_with_parity({}, "50%")
    assert len(records_in(FOLDER)) == 5
    run("rm", "-r", FOLDER)
