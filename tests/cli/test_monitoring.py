"""Findings that one can act on, metrics, and what info says of a manifest."""

import os
import re
import time
from pathlib import Path

import pytest

from harness import as_root, entries_of, fhash, make_tree, needs, on_terminal, rot, run, write


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    make_tree("t", {"a": "aaa", "b": "bbb"})
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "--xattrs", "-o", "m.json", "--sign", "k.key")


def test_details_and_whole_entries():
    old = entries_of("m.json")["a"]
    write("t/a", "longer", 1_700_000_000)
    write("t/sh", "shell").chmod(0o4755)
    assert fhash("verify", "m.json", code=1).text == "modified   a\nadded      sh\n"
    details = fhash("verify", "m.json", "--details", code=1).text
    edited, added, _ = fhash("verify", "m.json", "--json", code=1).json_lines
    fhash("sum", "t", "--xattrs", "-o", "new.json")
    new = entries_of("new.json")
    assert (edited["old"], edited["new"]) == (old, new["a"])
    assert (added["old"], added["new"]) == (None, new["sh"])
    for words in ("size 3 -> 6", "-> 2023-11-14T22:13:20Z", old["digest"], new["a"]["digest"]):
        assert words in details
    assert "mode 4755, owner " in details and "!! setuid " in details


@as_root
@needs("setcap", "getcap", "setfacl", "getfacl")
def test_capabilities_and_acls_are_shown_as_their_tools_show_them():
    run("setcap", "cap_net_raw,cap_bpf=ep cap_chown=ie", "t/a")
    run("setfacl", "-m", "u:7:rw,g:8:x", "t/b")
    capabilities = run("getcap", "t/a").text.strip().removeprefix("t/a ")
    acl = ",".join(run("getfacl", "-ncE", "t/b").text.split())
    first, second, _ = fhash("verify", "m.json", "--json", code=1).json_lines
    assert (first["new"]["capabilities"], second["new"]["acl"]) == (capabilities, acl)
    details = fhash("verify", "m.json", "--details", code=1).text
    assert f"!! capabilities {capabilities}" in details and acl in details


def test_on_a_terminal_a_new_folder_is_one_line_but_hides_no_danger():
    make_tree("t/new", {"plain": "1", "sub/plain": "2", "sub/shell": "3"})
    os.chmod("t/new/sub/shell", 0o4755)
    screen = on_terminal("verify", "m.json", "-q")
    assert re.findall(rb"new/\S*", screen) == [b"new/", b"new/sub/shell"]
    assert b"\x1b[31m!! setuid" in screen
    assert len(fhash("verify", "m.json", code=1).text.splitlines()) == 5


def metrics(*options, manifest="m.json", code=0):
    fhash("verify", manifest, "--metrics", "m.prom", *options, code=code)
    rows = re.findall(r'^fhash_(\w+)\{manifest="(?:[^"\\]|\\.)*"(?:,status="(\w+)")?\} (\d+)$',
                      Path("m.prom").read_text(), re.M)  # fmt: skip
    return {status or name: int(value) for name, status, value in rows}


def test_metrics_tell_how_each_run_ended():
    last_pass = "last_full_pass_timestamp_seconds"
    clean = metrics("--pubkey", "k.pub")
    assert (clean["trusted"], clean["exit_code"], clean["corrupt"]) == (1, 0, 0)
    assert abs(clean[last_pass] - time.time()) < 60
    rot("t/a")
    unsigned = metrics(code=1)
    assert (unsigned["corrupt"], unsigned["trusted"]) == (1, 0)
    assert f'manifest="{os.path.realpath("m.json")}"' in Path("m.prom").read_text()
    for options in (("--min-generation", "2"), ("--pubkey", "absent.pub")):
        refused = metrics(*options, code=3)
        assert (refused["trusted"], refused["exit_code"]) == (0, 3)
        assert refused[last_pass] >= clean[last_pass]
    absent = metrics(manifest='no "such"\\\nfile', code=2)
    assert (absent["trusted"], absent[last_pass]) == (0, 0)
    assert metrics("--only", "b")[last_pass] == 0


def test_metrics_replace_no_other_file():
    before = Path("m.json").read_bytes()
    fhash("verify", "m.json", "--metrics", "m.json", code=2)
    assert Path("m.json").read_bytes() == before


def test_info_describes_a_manifest_and_a_scrub():
    rot("t/a")
    fhash("verify", "m.json", "--state", "state", "--for", "0s", code=1)
    write("state", re.sub(r'"since":"\d{4}', '"since":"2001', Path("state").read_text()))
    fhash("verify", "m.json", "--state", "state", code=1)
    fhash("verify", "m.json", "--state", "state", "--for", "0s", code=1)
    facts = fhash("info", "m.json", "--state", "state", "--json").json
    assert (facts["root"], facts["files"], facts["bytes"]) == (os.path.realpath("t"), 2, 6)
    assert facts["signer"] in Path("k.pub").read_text() and not facts["signature_checked"]
    (damage,) = facts["scrub"]["damage"]
    assert (damage["path"], damage["first_seen"][:4]) == ("a", "2001")
    text = fhash("info", "m.json", "--state", "state", "--pubkey", "k.pub").text
    assert "corrupt a, first seen 2001" in text and "1 of 2 files" in text and ", checked" in text
