import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import FHASH, fhash, make_tree, needs, run, unsanitized, write


@pytest.fixture(autouse=True)
def signed_tree(in_a_folder_of_its_own):
    make_tree("t", {"a": "alpha", "b": "bravo"})
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "m.json", "--sign", "k.key")


def verify(*options, code=0):
    return fhash("verify", "m.json", "--pubkey", "k.pub", *options, code=code)


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def test_keys_are_private_and_never_overwritten():
    assert os.stat("k.key").st_mode & 0o077 == 0
    assert "exists" in fhash("keygen", "-o", "k", "--no-password", code=2).err
    assert "differ" in fhash("keygen", "-o", "p", stdin=b"one\ntwo\n", code=2).err
    assert not list(Path().glob("*p.*"))
    assert "never" in fhash("sum", "t", "-o", "k.key", "--sign", "k.key", code=2).err


def test_every_failure_of_trust_is_exit_3():
    verify("--min-generation", "1")
    assert "generation 1" in verify("--min-generation", "2", code=3).err
    fhash("keygen", "-o", "other", "--no-password")
    for key in ("other.pub", "k.key", "absent.pub"):
        fhash("verify", "m.json", "--pubkey", key, code=3)

    shutil.copy("m.json.minisig", "good")
    edit("m.json.minisig", "timestamp:", "timestamp:1")
    verify(code=3)
    os.remove("m.json.minisig")
    assert "no signature" in verify(code=3).err
    shutil.copy("good", "m.json.minisig")
    edit("m.json", '"generation":1', '"generation":7')
    assert verify("-v", code=3).out == b""


def test_update_checks_before_it_signs_and_never_drops_a_signature():
    write("t/c", "charlie")
    assert "--sign" in fhash("update", "m.json", code=3).err
    fhash("update", "m.json", "--sign", "k.key")
    verify("--min-generation", "2")

    fhash("keygen", "-o", "next", "--no-password")
    fhash("update", "m.json", "--sign", "next.key", code=3)
    fhash("update", "m.json", "--sign", "next.key", "--pubkey", "k.pub")
    edit("m.json", "0644", "0666")
    fhash("update", "m.json", "--sign", "next.key", code=3)
    os.remove("m.json.minisig")
    fhash("update", "m.json", "--sign", "next.key", code=3)


def test_a_writer_killed_between_its_two_renames_leaves_a_trusted_manifest():
    shutil.copy("m.json.minisig", "old")
    fhash("update", "m.json", "--sign", "k.key")
    os.rename("m.json.minisig", "m.json.minisig.next")
    os.rename("old", "m.json.minisig")
    verify()
    fhash("update", "m.json", "--sign", "k.key")
    assert not Path("m.json.minisig.next").exists()
    verify()


def test_the_bytes_that_are_used_are_those_that_were_checked():
    make_tree("t", {f"{i:04}{'x' * 150}": "" for i in range(4000)})
    fhash("sum", "t", "-o", "m.json", "--sign", "k.key")
    command = [FHASH, "verify", "m.json", "--pubkey", "k.pub", "-v", "-j1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)  # past the signature, and soon held up by this pipe
        with open("m.json", "r+b") as manifest:
            manifest.seek(manifest.read().rindex(b'"0644"'))
            manifest.write(b'"0666"')
        assert b"changed after" in process.communicate()[1]
    assert process.returncode == 3


def test_broken_algorithms_and_pipes_are_not_signed():
    assert "md5" in fhash("sum", "t", "-a", "md5", "-o", "w.json", "--sign", "k.key", code=2).err
    assert not Path("w.json").exists()
    assert fhash("sum", "t", "--sign", "k.key", code=2).out == b""


@unsanitized  # scrypt takes a gibibyte
@needs("minisign")
@pytest.mark.parametrize("password", [b"", b"secret\n"])
def test_keys_and_signatures_pass_both_ways_with_minisign(password):
    fhash("keygen", "-o", "ours", *([] if password else ["--no-password"]), stdin=password * 2)
    run(
        "minisign",
        "-G",
        "-p",
        "theirs.pub",
        "-s",
        "theirs.key",
        *([] if password else ["-W"]),
        stdin=password * 2,
    )

    fhash("sum", "t", "-o", "m.json", "--sign", "theirs.key", stdin=password)
    run("minisign", "-VH", "-p", "theirs.pub", "-m", "m.json")
    for legacy in [[]] if password else [[], ["-l"]]:
        run("minisign", "-S", *legacy, "-s", "ours.key", "-m", "m.json", stdin=password)
        run("minisign", "-V", "-p", "ours.pub", "-m", "m.json")
        fhash("verify", "m.json", "--pubkey", "ours.pub")
    if password:
        assert (
            "wrong password"
            in fhash("sum", "t", "-o", "x", "--sign", "ours.key", stdin=b"no\n", code=2).err
        )
