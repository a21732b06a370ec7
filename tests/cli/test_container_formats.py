"""A tar or zip file gives what extracting it would, or an error: never a shorter list."""

import gzip
import hashlib
import io
import os
import tarfile
import warnings
import zipfile
from pathlib import Path

import pytest

from container_support import MIB, awkward_tree, digests_of, extracted, members_of, noise
from harness import fhash, make_tree, needs, run, unsanitized

PACKERS = [
    "tar -cf",
    "tar --sparse --format=gnu -cf",
    "tar --sparse --format=pax --sparse-version=0.0 -cf",
    "tar --sparse --format=pax --sparse-version=0.1 -cf",
    "tar --sparse --format=pax --sparse-version=1.0 -czf",
    "tar -b 2048 -cf",
    "tar --xz -cf",
    "tar --zstd -cf",
    "tar --bzip2 -cf",
    "bsdtar -cf",
    "zip -qry",
    "zip -qry -0",
    "zip -qry -fz",
    "zip -qry -fd",
    "zip -qry -Z bzip2",
]


def tools_of(packer):
    return [packer.split()[0], *(name for name in ("xz", "zstd", "bzip2") if f"--{name}" in packer)]


@pytest.mark.parametrize("packer", [pytest.param(p, marks=needs(*tools_of(p))) for p in PACKERS])
def test_members_are_the_files_that_were_packed(packer):
    awkward_tree()
    run(*packer.split(), "packed.x", "project", env={"LC_ALL": "C"})
    wanted = {f"project/{name}": digest for name, digest in digests_of("project").items()}
    assert members_of("packed.x") == wanted
    assert fhash("diff", "project", "packed.x").text == ""


@pytest.mark.parametrize("options", [("--io", "read"), ("--no-cache",), ("-j1",), ("-j8",)])
def test_any_way_of_reading(options):
    awkward_tree()
    run("tar", "-cSf", "p.tar", "-C", "project", ".")
    assert members_of("p.tar", *options) == digests_of("project")


@pytest.mark.parametrize("algorithm", ["blake3", "fsverity", "s3etag:5M", "md5,sha512", "crc32"])
@pytest.mark.parametrize("packer", ["tar -cf", "tar -czf"])
def test_any_algorithm(algorithm, packer):
    make_tree("t", {"small": "x", "empty": "", "middle": noise(70_000), "big": noise(11 * MIB)})
    run(*packer.split(), "t.x", "-C", "t", ".")
    wanted = fhash("sum", "-a", algorithm, "--root", "t").text
    assert fhash("sum", "-a", algorithm, "--root", "t.x").text == wanted


def tar_of(*members, name="t.tar"):
    """Each is a name and its content, or a name, a type and a target."""
    with tarfile.open(name, "w", format=tarfile.PAX_FORMAT) as tar:
        for path, *rest in members:
            info = tarfile.TarInfo(path)
            if len(rest) == 2:
                info.type, info.linkname = rest
                tar.addfile(info)
            else:
                info.size = len(rest[0])
                tar.addfile(info, io.BytesIO(rest[0]))
    return name


@pytest.mark.parametrize("tool", ["tar", pytest.param("bsdtar", marks=needs("bsdtar"))])
def test_repeated_names_and_hard_links_end_as_extraction_leaves_them(tool):
    tar_of(
        ("a", b"first"),
        ("b", tarfile.LNKTYPE, "a"),
        ("./a", b"second"),
        ("c", tarfile.LNKTYPE, "./a"),
        ("d", tarfile.LNKTYPE, "b"),
        ("e", b"a file, and then a folder"),
        ("e/", tarfile.DIRTYPE, ""),
        ("e//f", b"in it"),
        ("/g/h/i", b"from the root"),
        ("j", b"a file, and then a link"),
        ("j", tarfile.SYMTYPE, "a"),
        ("inner.tar", Path(tar_of(("x", b"nested"), name="inner.tar")).read_bytes()),
    )
    assert members_of("t.tar") == extracted("t.tar", tool)


def test_the_last_of_a_repeated_name_stands_in_a_zip():
    with warnings.catch_warnings(), zipfile.ZipFile("z.zip", "w") as packed:
        warnings.simplefilter("ignore")
        packed.writestr("a", "first")
        packed.writestr("a", "second")
        packed.comment = b"a comment that holds PK\5\6"
    assert members_of("z.zip") == {"a": hashlib.sha256(b"second").hexdigest()}


def test_a_zip_of_more_members_than_16_bits_count():
    with zipfile.ZipFile("z.zip", "w") as packed:
        for i in range(65_540):
            packed.writestr(str(i), "")
    assert fhash("sum", "z.zip/").out.count(b"\n") == 65_540


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ([("../up", b"x")], "may lead outside"),
        ([("a/../../up", b"x")], "may lead outside"),
        ([("a", tarfile.LNKTYPE, "../secret")], "may lead outside"),
        ([("a", tarfile.LNKTYPE, "b"), ("b", b"x")], "not an earlier file"),
        ([("a", tarfile.SYMTYPE, "elsewhere"), ("a/b", b"x")], "a is not a folder"),
        ([("a/b", b"x"), ("a", b"y")], "a is not a folder"),
    ],
)
def test_what_cannot_be_extracted_as_named_is_refused(members, cause):
    result = fhash("sum", tar_of(*members) + "/", code=2)
    assert cause in result.err and result.text == ""


def small_container(kind):
    make_tree("t", {"a": noise(700), "b": "b" * 3000, "c": noise(512, 1)})
    packer = {"tar": "tar -b1 -cf", "zip": "zip -qrD", "stored": "zip -qrD0"}
    run(*packer.get(kind, f"tar --{kind} -cf").split(), "whole.x", "t")
    return Path("whole.x").read_bytes()


KINDS = ["gzip", *(pytest.param(k, marks=needs(k)) for k in ("xz", "zstd", "bzip2", "zip"))]
KINDS += [pytest.param("stored", marks=needs("zip"))]


@unsanitized
@pytest.mark.parametrize("kind", ["tar", *KINDS])
def test_a_cut_container_is_an_error(kind):
    whole = small_container(kind)
    end = len(whole) - 512 if kind == "tar" else len(whole)  # one record of zeros ends a tar
    for size in {*range(512, end, 512), *range(530, end, 389), end - 1, end - 5}:
        Path("cut").write_bytes(whole[:size])
        result = fhash("sum", "cut/", code=2)
        assert "cut: is damaged or cut short" in result.err and result.text == "", size


@unsanitized
@pytest.mark.parametrize("kind", KINDS)
def test_a_flipped_bit_is_an_error_or_changes_nothing(kind):
    whole = small_container(kind)
    wanted = fhash("sum", "--root", "whole.x").text
    refused = 0
    for at in {*range(12, len(whole), 97), *range(len(whole) - 100, len(whole), 3)}:
        Path("bad").write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        result = fhash("sum", "--root", "bad", code=None)
        assert (result.code, result.text) in [(0, wanted), (2, "")], at
        refused += result.code == 2
    assert refused > 10


def test_a_lost_header_does_not_end_a_tar_early():
    whole = Path(tar_of(("a", b"a"), ("b", b"b"), ("c", b"c"))).read_bytes()
    for damaged, cause in [
        (whole[:1024] + bytes(512) + whole[1536:], "data follow the end marker"),
        (whole[:1024] + b"x" + whole[1025:], "damaged"),
        (whole + whole, "several tars in one"),
        (whole[:1024] + bytes(5 * MIB), "all zeros from byte 1024"),
        (whole[:1024].ljust(20480, b"\0"), "all zeros from byte 1024"),
        (b"x" + whole[1:], "is not a tar file"),
        (b"", "is not a tar file"),
    ]:
        Path("t.tar").write_bytes(damaged)
        assert cause in fhash("sum", "t.tar/", code=2).err


def test_gzip_in_several_members_and_with_padding():
    whole = Path(tar_of(("a", noise(3000)))).read_bytes()
    Path("t.tgz").write_bytes(gzip.compress(whole[:999]) + gzip.compress(whole[999:]) + bytes(99))
    assert members_of("t.tgz") == members_of("t.tar")


def test_a_compressed_file_that_holds_no_tar():
    Path("SHA256SUMS.gz").write_bytes(gzip.compress(b"text\n" * 200))
    assert "is compressed, but holds no tar" in fhash("verify", "SHA256SUMS.gz", code=2).err


@needs("zip")
def test_an_encrypted_or_split_zip_is_named_as_such():
    make_tree("t", {"a": noise(200_000)})
    run("zip", "-qr", "-P", "password", "secret.zip", "t")
    assert "is encrypted" in fhash("sum", "secret.zip/", code=2).err
    run("zip", "-qr", "-s", "64k", "split.zip", "t")
    assert "split zip" in fhash("sum", "split.zip/", code=2).err


def test_an_empty_container_has_no_members():
    zipfile.ZipFile("z.zip", "w").close()
    os.mkdir("t")
    for name in ("z.zip", tar_of()):
        assert members_of(name) == {}
        assert "nothing was verified" in fhash("diff", "t", name, code=2).err
