"""Each command takes a tar or zip file for its members."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest

from container_support import MIB, digests_of, noise
from harness import edit, entries_of, fhash, make_tree, rot, run, write
from recipes import follow

FILES = {
    "a": "one",
    "d/b": noise(70_000),
    "d/e/c": noise(2 * MIB + 3),
    "project/inner": "same name",
}
KINDS = pytest.mark.parametrize("kind", ["tar", "gztar", "zip"])


def pack(kind="tar", folder="project", from_inside=False):
    places = (folder, ".") if from_inside else (".", folder)
    return os.path.basename(shutil.make_archive("packed", kind, *places))


@pytest.fixture
def project():
    return make_tree("project", FILES)


def spoil(project):
    rot(project / "d/b")
    os.remove(project / "a")
    write(project / "new", "a new file")


def test_sum_needs_the_slash(project):
    name = pack()
    assert fhash("sum", name).text == run("sha256sum", name).text
    write("last", "x")
    names = fhash("sum", "project/a", f"{name}/", "last", "--exclude", "d/").text.split()[1::2]
    assert names == ["project/a", f"{name}/project/a", f"{name}/project/project/inner", "last"]
    assert (
        "not for the members"
        in fhash("sum", f"{name}/", "-o", "m.json", "--parity", "5%", code=2).err
    )
    assert "only operand" in fhash("sum", f"{name}/", "last", "-o", "m.json", code=2).err


@pytest.mark.parametrize("record", ["m.json", "SHA256SUMS"])
def test_what_sum_wrote_of_the_members_checks_them(project, record):
    name = pack()
    fhash("sum", f"{name}/", "-o", record)
    assert fhash("verify", record, "-v").text.count("ok") >= len(FILES)
    fhash("sum", f"{name}/", "-o", record)
    edit(project / "a", "two")
    pack()
    assert fhash("verify", record, "--json", code=1).verdicts == {"project/a": "modified"}


@KINDS
@pytest.mark.parametrize("from_inside", [False, True])
def test_diff_with_or_without_a_top_folder(project, kind, from_inside):
    name = pack(kind, from_inside=from_inside)
    fhash("diff", "project", name)
    fhash("diff", name, "project")
    spoil(project)
    verdicts = fhash("diff", name, "project", "--json", code=1).verdicts
    assert verdicts.pop("d/b") in ("corrupt", "modified")
    assert verdicts == {"a": "missing", "new": "added"}


def test_diff_of_two_releases(project):
    os.rename(pack("gztar"), "1.0.tgz")
    os.rename(project, "project-1.1")
    edit("project-1.1/a", "two")
    name = pack("zip", "project-1.1")
    assert fhash("diff", "1.0.tgz", name, "--json", code=1).verdicts == {"a": "modified"}
    fhash("keygen", "--no-password", "-o", "k")
    fhash("diff", "1.0.tgz", "1.0.tgz", "--pubkey", "k.pub", code=3)


def test_a_container_inside_the_folder_is_not_its_own_member(project):
    os.rename(pack(), project / "packed.tar")
    fhash("diff", "project", "project/packed.tar")


@KINDS
def test_verify_with_a_container_for_root(project, kind):
    write(project / "d/scratch.tmp", "excluded")
    fhash("sum", "project", "-a", "md5,sha512", "--exclude", "*.tmp", "-o", "project/manifest.json")
    fhash("sum", "--root", "project", "-a", "sha1", "-o", "SHA1SUMS")
    for record in ("project", "SHA1SUMS"):
        fhash("verify", record, "--root", pack(kind))
    spoil(project)
    name = pack(kind)
    verdicts = fhash("verify", "project", "--root", name, "--json", code=1).verdicts
    assert verdicts.pop("d/b") == ("modified" if kind == "zip" else "corrupt")
    assert verdicts == {"a": "missing", "new": "added"}
    verdicts = fhash("verify", "SHA1SUMS", "--root", name, "--json", code=1).verdicts
    assert verdicts == {"a": "missing", "d/b": "modified"}
    fhash("verify", "project", "--root", name, "--only", "d/e")


def test_a_container_is_one_copy(project):
    fhash("sum", "project", "-o", "m.json")
    os.link(pack(), "link.tar")
    fhash("verify", "m.json", "--root", "project", "--root", "packed.tar")
    fhash("verify", "m.json", "--root", "link.tar", "--root", "packed.tar", code=2)


@KINDS
@pytest.mark.parametrize("from_inside", [False, True])
def test_a_packed_tree_is_checked_by_its_own_manifest(project, kind, from_inside):
    assert "holds no manifest.json" in fhash("verify", pack(kind), code=2).err
    fhash("sum", "project", "-a", "blake3", "-o", "project/manifest.json")
    edit(project / "a", "two")
    fhash("update", "project")
    fhash("verify", pack(kind, from_inside=from_inside))
    spoil(project)
    name = pack(kind, from_inside=from_inside)
    assert set(fhash("verify", name, "--json", code=1).verdicts) == {"a", "d/b", "new"}


def test_a_packed_manifest_never_leads_outside(project):
    os.mkdir("records")
    fhash("sum", "project", "-o", "records/manifest.json")
    assert "not inside" in fhash("verify", pack(folder="records", from_inside=True), code=2).err


def test_a_packed_signature(project):
    fhash("keygen", "--no-password", "-o", "k")
    fhash("sum", "project", "-o", "project/manifest.json", "--sign", "k.key")
    edit(project / "a", "two")
    fhash("update", "project", "--sign", "k.key")
    check = ("verify", pack("gztar"), "--pubkey", "k.pub")
    fhash(*check)
    fhash(*check, "--min-generation", "3", code=3)
    write(project / "manifest.json.fhash/planted", "x")
    pack("gztar")
    assert fhash(*check, "--json", code=1).verdicts == {"manifest.json.fhash/planted": "added"}
    with open(project / "manifest.json", "a") as manifest:
        manifest.write("\n")
    pack("gztar")
    fhash(*check, code=3)
    os.remove(project / "manifest.json.minisig")
    pack("gztar")
    fhash(*check, code=3)


@KINDS
def test_a_packed_bag(kind):
    payload = make_tree("bag/data", FILES)
    fhash("sum", "--format", "bagit", "bag", "-a", "md5,sha512")
    name = pack(kind, "bag")
    for command in (("verify", name), ("verify", "bag", "--root", name), ("diff", "bag", name)):
        fhash(*command)
    spoil(payload)
    write("bag/bag-info.txt", "Changed: yes\n")
    assert fhash("verify", pack(kind, "bag"), "--json", code=1).verdicts == {
        "bag-info.txt": "modified",
        "data/a": "missing",
        "data/d/b": "modified",
        "data/new": "added",
    }


def test_a_packed_bag_with_a_wrong_oxum():
    make_tree("bag/data", {"a": "one"})
    fhash("sum", "--format", "bagit", "bag")
    os.remove("bag/tagmanifest-sha256.txt")
    write("bag/bag-info.txt", "Payload-Oxum: 4.1\n")
    assert "Payload-Oxum is 4.1" in fhash("verify", pack("zip", "bag"), code=2).err


@KINDS
def test_missing(project, kind):
    name = pack(kind)
    fhash("missing", "project", "--in", name)
    fhash("missing", name, "--in", "project")
    fhash("missing", name, "--in", name, code=1)
    assert "--in" in fhash("missing", "project", "--offline", name, code=2).err
    spoil(project)
    assert fhash("missing", "project", "--in", name, code=1).text.split() == [
        "project/d/b",
        "project/new",
    ]
    lost = fhash("missing", name, "--in", "project", code=1).text.split()
    assert lost == [f"{name}/project/a", f"{name}/project/d/b"]


def test_a_container_in_the_source_or_a_cut_one_holds_nothing(project):
    whole = Path(pack()).read_bytes()
    write("cut.tar", whole[: len(whole.rstrip(b"\0"))])
    fhash("missing", "project", "--in", "cut.tar", code=2)
    os.rename("packed.tar", project / "packed.tar")
    result = fhash("missing", "project", "--exclude", "*.tar", "--in", "project/packed.tar", code=1)
    assert "part of a source" in result.err


@KINDS
def test_repair_from_a_container(project, kind):
    fhash("sum", "project", "-o", "m.json")
    good = digests_of("project")
    os.rename(project / "a", project / "renamed")
    name = pack(kind)
    os.remove(project / "renamed")
    rot(project / "d/e/c")
    fhash("repair", "m.json", "--from", name, "--restore", "missing")
    assert digests_of("project") == good
    assert sorted(os.listdir()) == ["m.json", "m.json.fhash", name, "project"]


def test_two_damaged_versions_add_up(project):
    fhash("sum", "project", "-o", "m.json")
    rot(project / "d/b")
    name = pack("gztar")
    write(project / "d/b", b"x" + FILES["d/b"][1:], os.stat(project / "d/b").st_mtime)
    fhash("repair", "m.json", "--from", name)
    assert (project / "d/b").read_bytes() == FILES["d/b"]


def test_the_recipe():
    make_tree("srv/projects/film", FILES)
    os.makedirs("mnt/archive")
    printed = follow("prove-a-packed-project", rot=lambda: rot("srv/projects/film/d/b"))
    assert ["the", "folder", "may", "go"] in printed
    assert printed[-1][:2] == ["repaired", "d/b:"]
    assert "d/b" in entries_of("srv/projects/film/manifest.json")


def test_no_manifest_is_made_of_packed_rot(project):
    fhash("sum", "project", "-o", "project/manifest.json")
    rot(project / "d/b")
    assert "d/b differs" in fhash("sum", f"{pack()}/", "-o", "m.json", code=2).err
    assert not os.path.exists("m.json")


def test_a_member_in_a_trash_holds_nothing(project):
    shutil.copytree(project, "disk/.Trash-1000/files/project")
    assert "in a trash" in fhash("missing", "project", "--in", pack(folder="disk"), code=1).err


def test_the_finders_resource_forks_hide_no_top_folder(project):
    fhash("sum", "project", "-o", "project/manifest.json")
    with zipfile.ZipFile(pack("zip"), "a") as packed:
        packed.writestr("__MACOSX/project/._a", "fork")
    fhash("verify", "packed.zip")
    fhash("diff", "project", "packed.zip")
