"""convert."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from harness import entries_of, fhash, make_tree, needs, rot, run, unprivileged, write

FILES = {"a b,c": "one", "sub.txt": "two", "sub/d": "three"}


@pytest.fixture(autouse=True)
def tree(in_a_folder_of_its_own):
    make_tree("tree", FILES)
    fhash("sum", "tree", "-o", "m.json")


def summed(*options):
    return fhash("sum", *options, *FILES, cwd="tree").out


@pytest.mark.parametrize("source", ["json", "gnu", "bsd", "hashdeep"])
@pytest.mark.parametrize("target", ["gnu", "bsd", "hashdeep"])
def test_gives_what_sum_would_without_reading_the_files(source, target):
    write("source", summed("--format", source))
    expected = summed("--format", target)
    rot("tree/sub/d")
    assert fhash("convert", "../source", "--format", target, cwd="tree").out == expected


@pytest.mark.parametrize(
    ("target", "command"),
    [
        pytest.param(target, command.split(), marks=needs(command.split()[0]), id=command)
        for target, command in [
            ("gnu", "sha256sum --strict -c ../out"),
            ("bsd", "sha256sum -c ../out"),
            ("gnu", "rhash --sha256 -c ../out"),
            ("bsd", "rhash -c ../out"),
            ("hashdeep", "hashdeep -c sha256 -a -k ../out -l"),
        ]
    ],
)
def test_real_tools_check_the_result(target, command):
    fhash("convert", "m.json", "--format", target, "-o", "out")
    command = [*command, *FILES] if target == "hashdeep" else command
    run(*command, cwd="tree")
    rot("tree/sub/d")
    assert run(*command, cwd="tree", code=None).code != 0


@needs("hashdeep")
def test_several_digests_for_each_file():
    write("both", run("hashdeep", "-j0", "-l", *FILES, cwd="tree").out)
    result = fhash("convert", "both")
    assert result.out == summed() and "left out the md5" in result.err
    assert fhash("convert", "both", "-a", "md5").out == summed("-a", "md5")
    assert len(fhash("convert", "both", "--format", "bsd").out.splitlines()) == 2 * len(FILES)


def test_mixed_algorithms_keep_their_tags():
    mixed = summed() + fhash("sum", "-a", "sha3-256", "--format", "bsd", "m.json").out
    assert fhash("convert", "-", stdin=mixed).out == mixed
    assert "one algorithm" in fhash("convert", "-", "-o", "out.json", stdin=mixed, code=2).err


@pytest.mark.parametrize("prefix", ["tree/", "./tree/", "{}/tree/", "tree/../tree/", "link/"])
def test_a_manifest_of_a_list_verifies_the_unchanged_tree(prefix):
    os.symlink("tree", "link")
    os.symlink("sub/d", "tree/alias")
    write("tree/sub/unlisted", "")
    names = [prefix.format(Path.cwd()) + name for name in [*reversed(FILES), "alias", "sub/d"]]
    fhash("sum", *names, "-o", "list")
    fhash("convert", "list", "-o", "out.json")
    assert "OK: 4 files" in fhash("verify", Path.cwd() / "out.json", cwd="/").err
    assert not any("size" in entry for entry in entries_of("out.json").values())
    rot("tree/sub.txt")
    assert list(fhash("verify", "out.json", "--json", code=1).verdicts.values()) == ["modified"]


def test_a_manifest_of_a_list_travels_with_its_tree():
    write("tree/SUMS", summed().replace(b"sub/d", b"sub\\d"))
    fhash("convert", "tree/SUMS", "-o", "tree/m.json")
    shutil.copytree("tree", "copy")
    os.remove("copy/sub/d")
    fhash("verify", "tree/m.json")
    assert fhash("verify", "copy/m.json", "--json", code=1).verdicts == {"sub/d": "missing"}


@pytest.mark.parametrize("reformatted", [False, True])
def test_signing_in_place_keeps_every_byte(reformatted):
    if reformatted:
        manifest = json.loads(Path("m.json").read_bytes())
        write("m.json", json.dumps({"remark": "mine", **manifest}, indent=2))
    before = Path("m.json").read_bytes()
    fhash("keygen", "-o", "k", "--no-password")
    fhash("convert", "m.json", "-o", "m.json", "--sign", "k.key")
    assert Path("m.json").read_bytes() == before
    assert fhash("convert", "-", "--format", "json", stdin=before).out == before
    fhash("verify", "m.json", "--pubkey", "k.pub")


def test_broken_algorithms_are_not_signed():
    fhash("keygen", "-o", "k", "--no-password")
    mixed = summed() + summed("-a", "md5")
    result = fhash("convert", "-", "-o", "out", "--sign", "k.key", stdin=mixed, code=2)
    assert "will not sign md5" in result.err and not Path("out").exists()


def test_a_relative_root_still_means_the_same_tree():
    fhash("sum", "tree", "-o", "tree/m.json")
    for place, root in [("out.json", str(Path.cwd() / "tree")), ("tree/sub/m.json", "..")]:
        fhash("convert", "tree/m.json", "-o", place)
        assert json.loads(Path(place).read_bytes())["root"] == root
        assert entries_of(place) == entries_of("tree/m.json")


def test_what_cannot_be_written_is_named():
    make_tree("tree", {"new\nline": "", "secret": "x"})
    os.chmod("tree/secret", 0)
    unprivileged("sum", "tree", "-o", "m.json", code=2)
    result = fhash("convert", "m.json", "--format", "hashdeep", code=2)
    assert "new\\nline: " in result.err and "secret: " in result.err
    assert result.out == summed("--format", "hashdeep")


def test_a_size_is_never_invented():
    listed = summed()
    os.remove("tree/sub/d")
    result = fhash("convert", "-", "--format", "hashdeep", "--root", "tree", stdin=listed, code=2)
    assert "sub/d: hashdeep's format needs its size" in result.err and "sub/d" not in result.text


def test_an_input_is_not_replaced_by_a_result_that_lacks_a_checksum():
    listed = write("list", summed()).read_bytes()
    os.remove("tree/sub/d")
    command = ("convert", "list", "--format", "hashdeep", "--root", "tree", "-o")
    assert "left as it was" in fhash(*command, "./list", code=2).err
    assert Path("list").read_bytes() == listed
    fhash(*command, "other", code=2)
    assert "sub.txt" in Path("other").read_text()


@pytest.mark.parametrize("output", ["MD5SUMS", "md5.json"])
def test_a_manifest_is_not_passed_off_as_one_of_another_algorithm(output):
    assert "holds sha256" in fhash("convert", "m.json", "-a", "md5", "-o", output, code=2).err
    assert not Path(output).exists()
    fhash("convert", "m.json", "-a", "sha256", "-o", output)


@pytest.mark.parametrize("output", ["out.json", "out.txt"])
def test_a_damaged_input_leaves_the_output_alone(output):
    write(output, "precious")
    manifest = Path("m.json").read_bytes()
    for damaged in [b"", summed() + b"junk\n", summed()[:-2], manifest[:-9]]:
        fhash("convert", "-", "--root", "tree", "-o", output, stdin=damaged, code=2)
        assert Path(output).read_text() == "precious"
    write("list", summed())
    for inputs in ["list m.json", "m.json list", "m.json m.json"]:
        assert "joined" in fhash("convert", *inputs.split(), "-o", output, code=2).err


def test_a_manifest_keeps_every_algorithm_of_a_list():
    write("tree/both", summed("-a", "md5,sha256", "--format", "hashdeep"))
    fhash("convert", "tree/both", "-o", "out.json")
    entry = entries_of("out.json")["sub/d"]
    assert entry["digest"] == hashlib.sha256(b"three").hexdigest()
    assert entry["digests"] == {"md5": hashlib.md5(b"three").hexdigest()}
    fhash("verify", "out.json")
    fhash("convert", "tree/both", "-a", "md5", "-o", "md5.json")
    assert json.loads(Path("md5.json").read_bytes())["requires"] == []


def test_a_folder_stands_for_its_manifest_and_what_is_known_of_it():
    assert "no manifest.json" in fhash("convert", "tree", code=2).err
    fhash("sum", "tree", "-o", "tree/manifest.json")
    assert fhash("convert", "tree").out == summed()
    rot("tree/sub/d")
    fhash("verify", "tree", code=1)
    fhash("convert", "tree", "-o", "out.json")
    assert [path for path, entry in entries_of("out.json").items() if "corrupt" in entry] == [
        "sub/d"
    ]
    make_tree("card", {"photo": FILES["sub/d"]})
    assert "photo" in fhash("missing", "card", "--offline", "tree", code=1).text


def test_a_digest_that_fails_its_check_value_is_not_passed_on():
    good = hashlib.sha256(b"three").hexdigest()
    bad = hashlib.sha256(b"other").hexdigest()
    write("m.json", Path("m.json").read_text().replace(good, bad))
    for target in ["gnu", "json"]:
        result = fhash("convert", "m.json", "--format", target, code=2)
        assert "sub/d: its record is damaged" in result.err and bad not in result.text


def test_digests_are_not_relabelled():
    write("B2SUMS", summed("-a", "blake2b"))
    assert fhash("convert", "B2SUMS", "--format", "bsd").text.startswith("BLAKE2b (")
    os.rename("B2SUMS", "list")
    assert "nothing but their length" in fhash("convert", "list", "--format", "bsd").err


def test_sfv():
    make_tree("odd", {"01 a.mp3": "123456789", ";b": "", "c\n": "", "d ": ""})
    fhash("sum", "odd", "-a", "sha256,crc32", "-o", "odd.json")
    result = fhash("convert", "odd.json", "--format", "sfv", code=2)
    assert result.text == "01 a.mp3 CBF43926\n./;b 00000000\n"
    assert "line break" in result.err and "ends in a blank" in result.err
    assert "OK: 2 files" in fhash("verify", "-", stdin=result.out, cwd="odd").err
    for source in [Path("m.json").read_bytes(), summed()]:
        assert "crc32" in fhash("convert", "-", "--format", "sfv", stdin=source, code=2).err


def test_a_bag_cannot_be_converted_to():
    result = fhash("convert", "m.json", "--format", "bagit", "-o", "bag", code=2)
    assert "fhash sum --format bagit" in result.err and not Path("bag").exists()


@pytest.mark.parametrize("typed", ["--fromat", "--form", "-format"])
def test_a_mistyped_option_gets_a_suggestion(typed):
    assert "did you mean --format?" in fhash("convert", typed, "bsd", "m.json", code=2).err
    assert "did you mean" not in fhash("convert", "--xyzzy", "m.json", code=2).err


def test_help_offers_no_bag():
    assert "bagit" not in fhash("convert", "--help").text
