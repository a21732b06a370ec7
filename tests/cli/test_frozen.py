"""What users stored with a release opens whole in every later one. Never edit tests/frozen."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from harness import PROJECT, entries_of, fhash, make_tree, rot, unsanitized
from repair_support import damage, record_with_parity

OWNERS = ("--ignore", "metadata")  # the sample's files were root's, and had attributes


def make_sample_tree():
    make_tree("sample", {"a/b.txt": "abc", "a/rotten": "good", "new\nline": "", b"\xff": "bytes"})
    os.symlink(b"a/\xfe", b"sample/link")
    os.mkfifo("sample/pipe")


@pytest.fixture(autouse=True)
def version_1(in_a_folder_of_its_own):
    shutil.copytree(PROJECT / "tests/frozen/v1", ".", dirs_exist_ok=True)
    make_sample_tree()


def test_the_manifest_and_its_signature():
    trust = ("--pubkey", "sample.pub", "--min-generation", "2")
    summary = fhash("verify", "manifest.json", "--root", "sample", *trust, *OWNERS, "--json").json[
        "summary"
    ]
    assert summary["ok"] + summary["metadata"] == 7
    assert (
        fhash("convert", "manifest.json", "--format", "json").out
        == Path("manifest.json").read_bytes()
    )


def test_the_generation_file():
    shutil.copy(PROJECT / "tests/frozen/generation/host.generation", ".")
    fhash("sum", "sample", "-o", "m.json", "--sign", "sample.key")
    trust = ("--pubkey", "sample.pub", "--min-generation", "./host.generation")
    assert "older than the required 2" in fhash("verify", "m.json", *trust, code=3).err


def test_the_key_signs_an_update_that_keeps_the_mark_of_rot():
    rot("sample/a/rotten")
    fhash("update", "manifest.json", "--root", "sample", "--sign", "sample.key", code=1)
    assert entries_of("manifest.json")["a/rotten"]["corrupt"]
    fhash("verify", "manifest.json", "--root", "sample", "--pubkey", "sample.pub", *OWNERS, code=1)


@unsanitized  # scrypt takes a gibibyte
def test_the_key_with_a_password():
    fhash("sum", "sample", "-o", "m.json", "--sign", "locked.key", stdin=b"sample\n")
    fhash("verify", "m.json", "--pubkey", "locked.pub")


def test_the_scrub_state():
    rot("sample/a/rotten")
    state = Path("scrub.state")
    state.write_text(
        state.read_text().replace('"/srv/sample"', json.dumps(os.path.realpath("sample")))
    )
    command = ("verify", "manifest.json", "--root", "sample", "--state", state, "--for", "0s")
    result = fhash(*command, *OWNERS, "--json", code=1)
    assert result.verdicts == {"a/rotten": "corrupt"}
    assert result.json_lines[-1]["scrub"]["covered_files"] == 3


def test_shards_hold_the_same_paths():
    listed = fhash("sum", "sample", "--shard", "2/2", "--format", "json").json["entries"]
    assert [entry["path"] for entry in listed] == list(entries_of("shard.json"))
    assert (
        fhash("verify", "shard.json", "--root", "sample", *OWNERS, "--json").json["summary"][
            "added"
        ]
        == 0
    )


def test_version_2_and_its_history():
    shutil.copytree(PROJECT / "tests/frozen/v2", "new")
    make_tree("new", {"a/b.txt": "abc", "a/rotten": "good", b"\xff": "bytes"})
    os.chmod("new/a/b.txt", 0o600)
    assert fhash("verify", "new/manifest.json", "--json").json["summary"]["ok"] == 4
    changes = fhash("log", "new/manifest.json", "--json").verdicts
    assert sorted(changes.values()) == ["missing", "modified", "moved"]
    first = fhash("convert", "new/manifest.json", "--generation", "1", "--format", "bsd").text
    assert f"MD5 (a/rotten) = {hashlib.md5(b'old').hexdigest()}\n" in first
    assert f"SHA256 (dropped) = {hashlib.sha256(b'dropped').hexdigest()}\n" in first


def test_a_history_that_names_packages_and_rules():
    manifest = shutil.copytree(PROJECT / "tests/frozen/history-v3", "new") + "/manifest.json"
    log = fhash("log", manifest).text
    assert "# upgraded tool 1 to 1.1\n" in log and "# added the rule /cache/ skip\n" in log
    assert "and what had changed since 2026-12-31T03:55:18Z\n" in log
    first = fhash("convert", manifest, "--generation", "1", "--format", "gnu").text
    assert f"{hashlib.sha256(b'tool 1').hexdigest()}  tool\n" in first
    copy = fhash("convert", manifest, "--format", "json").json
    assert (copy["packages"], copy["rules"][0]) == (["tool 1.1"], "/keys all +manual")


def test_parity_rules_and_a_journal():
    shutil.copytree(PROJECT / "tests/frozen/parity-v1", "new")
    files = {"small": b"small", "big": bytes(range(251)) * 13_000, "var/cache": b"any"}
    make_tree("new", files)
    checked = fhash("verify", "new/manifest.json", *OWNERS, "--json")
    if "built without ISA-L" in checked.err:
        pytest.skip("built without ISA-L")
    assert fhash("info", "new/manifest.json", "--json").json["rules"][1] == "/var/ perms volatile"
    for name in ("small", "big", "manifest.json"):
        rot(f"new/{name}")
    repaired = fhash("repair", "new/manifest.json", "--json").verdicts
    assert repaired == dict.fromkeys(("manifest.json", "big", "small"), "repaired")
    assert "has 2 files" in fhash("update", "new/manifest.json", "--resume").err


@pytest.mark.parametrize(("sample", "rows"), [("parity-v1-two-rows", 2), ("parity-v2", 4)])
def test_a_parity_record_mends_and_a_weak_one_is_replaced(sample, rows):
    (frozen,) = (PROJECT / "tests/frozen" / sample).iterdir()
    content = bytes(range(251)) * 18_133
    record_with_parity({"a": content})
    (record,) = Path().rglob(frozen.name)
    newest = record.read_bytes()
    stripe = int.from_bytes(frozen.read_bytes()[24:28], "little") * 4096
    for header_is_lost in (True, False):
        record.write_bytes(frozen.read_bytes())
        damage(record, (0, 32 * header_is_lost))
        damage("t/a", *((row * stripe, 100) for row in range(rows)))
        fhash("repair", "m.json")
        assert Path("t/a").read_bytes() == content
    assert record.read_bytes() == frozen.read_bytes()
    make_tree("t", {"b": "new"})
    fhash("update", "m.json")
    assert record.read_bytes() == newest
    fhash("verify", "m.json")
