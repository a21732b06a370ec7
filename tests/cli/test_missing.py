"""missing, whose wrong "yes" would destroy data."""

import os
import shutil
from pathlib import Path

import pytest

import mounting
from harness import LONG_AGO, fhash, make_tree, needs, rot, run, unprivileged, unsanitized, write
from recipes import follow

OLD = {"a.jpg": "one", "sub/b.jpg": "two", "twin.jpg": "two", "empty": ""}
ARCHIVE = {"2020/x": "one", "y": "two", "z": "three"}
KINDS = ["folder", "manifest", "list", "bag"]


@pytest.fixture(autouse=True)
def trees(in_a_folder_of_its_own):
    make_tree("old", OLD)
    make_tree("archive", ARCHIVE)


def missing(*arguments, **options):
    result = fhash("missing", "--json", *arguments, **options)
    return sorted(os.path.basename(path) for path in result.verdicts)


def as_kind(folder, kind):
    if kind == "folder":
        return folder
    if kind == "bag":
        shutil.copytree(folder, f"{folder}.bag/data")
        write(f"{folder}.bag/bagit.txt", "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
        fhash("sum", "data", "-o", "manifest-sha256.txt", cwd=f"{folder}.bag")
        return f"{folder}.bag"
    name = f"{folder}.json" if kind == "manifest" else f"{folder}.sha256"
    fhash("sum", folder, "-o", name)
    return name


@pytest.mark.parametrize("source", KINDS)
@pytest.mark.parametrize("reference", KINDS)
def test_content_counts_under_any_name(source, reference):
    write("old/new.jpg", "six")
    operands = as_kind("old", source), "--in", as_kind("archive", reference)
    result = fhash("missing", "--json", *operands, code=1)
    (found, last) = result.json_lines
    assert found["path"].endswith("/new.jpg") and last["result"] == "differences"
    assert [last["summary"][count] for count in ["held", "missing", "empty"]] == [3, 1, 1]
    assert ("were not read" in result.err) == (source in ("manifest", "list"))
    assert missing(*operands, "--in", make_tree("second", {"n": "six"})) == []


def test_names_are_printed_as_the_shell_needs_them():
    write(b"old/new\nline\xff", "six")
    os.symlink("nowhere", "old/link")
    assert fhash("missing", "old", "--in", "archive", code=1).out == b"old/new\\nline\\xff\n"
    result = fhash("missing", "old/", "--in", "archive", "-z", code=1)
    assert result.out == b"old/new\nline\xff\0" and "not looked for: 1." in result.err
    assert missing("old", "--in", "archive", "--exclude", "new*") == []


def test_an_offline_archive_and_other_algorithms():
    fhash("sum", "archive/2020", "-a", "blake3", "-o", "1.json")
    listed = fhash("sum", "archive/y", "-a", "md5").out
    shutil.rmtree("archive")
    result = fhash("missing", "old", "--offline", "1.json", "--offline", "-", stdin=listed)
    assert "1.json were not read" in result.err and "comparing by md5" in result.err
    fhash("missing", as_kind("old", "manifest"), "--offline", "1.json", code=2)


def test_both_disks_may_be_offline():
    records = [as_kind(folder, "manifest") for folder in ("old", "archive")]
    for folder in ("old", "archive"):
        shutil.rmtree(folder)
        os.mkdir(folder)
    assert missing(records[0], "--offline", records[1]) == []


@pytest.mark.parametrize("algorithm", ["crc32", "xxh64", "xxh3"])
def test_short_digests_prove_nothing(algorithm):
    fhash("sum", "archive", "-a", algorithm, "-o", "m.json")
    assert "by chance" in fhash("missing", "old", "--in", "m.json", code=2).err
    assert "by chance" in fhash("missing", "old", "--in", "archive", "-a", algorithm, code=2).err


def test_a_damaged_copy_holds_nothing():
    references = [as_kind("archive", "bag"), "archive", "archive.json"]
    # As the file is no older than the scan, update reads it again.
    fhash("sum", "archive", "-o", "archive.json", env={"SOURCE_DATE_EPOCH": str(LONG_AGO)})
    rot("archive/2020/x")
    rot("archive.bag/data/2020/x")
    fhash("update", "archive.json", code=1)
    for reference in references:
        assert missing("old", "--in", reference, code=1) == ["a.jpg"]


def test_rot_that_verify_has_seen_is_not_believed_offline():
    record = as_kind("archive", "manifest")
    rot("archive/2020/x")
    fhash("verify", record, code=1)
    shutil.rmtree("archive")
    assert missing("old", "--offline", record, code=1) == ["a.jpg"]


@pytest.mark.parametrize("closed", ["old/a.jpg", "old/sub", "archive/z", "archive/2020"])
def test_anything_unreadable_is_trouble(closed):
    os.chmod(closed, 0)
    result = unprivileged("missing", "old", "--in", "archive", "--json", code=2)
    assert closed in result.err and result.json_lines[-1]["result"] == "trouble"


def test_what_was_unreadable_when_it_was_recorded():
    for folder, name in [("old", "a.jpg"), ("archive", "2020/x")]:
        os.chmod(f"{folder}/{name}", 0)
        unprivileged("sum", folder, "-o", f"{folder}.json", code=2)
        os.chmod(f"{folder}/{name}", 0o644)
    assert "a.jpg: could not be read" in fhash("missing", "old.json", "--in", "archive", code=2).err
    assert missing("old", "--in", "archive.json", code=1) == ["a.jpg"]


def test_an_operand_that_is_not_all_there_is_trouble():
    os.mkdir("unmounted")
    assert "is its disk mounted" in fhash("missing", "unmounted", "--in", "archive", code=2).err
    write("cut.json", Path(as_kind("old", "manifest")).read_bytes()[:-30])
    write("junk.sha256", Path(as_kind("old", "list")).read_text() + "junk\n")
    for bad in ["absent", "cut.json", "junk.sha256"]:
        fhash("missing", bad, "--in", "archive", code=2)
        fhash("missing", "archive/2020", "--in", "old", "--in", bad, code=2)
    fhash("missing", "old", code=2)


ALL = ["a.jpg", "b.jpg", "twin.jpg"]


def test_a_source_does_not_hold_itself():
    run("cp", "-al", "old", "linked")
    os.symlink("old", "alias")
    os.mkdir("links")
    os.symlink("../old/a.jpg", "links/a.jpg")
    for reference in ["old", "old/sub", "linked", "alias", "links"]:
        assert missing("old", "--in", reference, code=1) == ALL
    shutil.rmtree("archive")
    assert missing("old", "--in", ".", code=1) == ALL
    shutil.copytree("old", "other")
    assert missing("old", "--in", "other") == []
    assert missing("old", "other", "--in", ".", code=1) == sorted(ALL * 2)


@pytest.mark.parametrize("kind", ["manifest", "list"])
def test_a_record_of_the_source_holds_nothing(kind):
    record = as_kind("old", kind)
    shutil.copy(record, "copy")
    for source, reference in [("old", record), (record, "old"), (record, record), (record, "copy")]:
        assert missing(source, "--in", reference, code=1) == ALL
    os.rename("old/sub", "old/renamed")
    assert missing("old", "--in", record, code=1) == ALL


@pytest.mark.parametrize("kind", ["manifest", "list"])
def test_a_record_whose_disk_is_away_is_believed_only_when_offline(kind):
    record = as_kind("old", kind)
    os.rename("old", "remounted")
    for more in [(), ("--in", "archive"), ("--assume-separate",)]:
        assert "--offline" in fhash("missing", "remounted", "--in", record, *more, code=2).err
    assert missing("remounted", "--offline", record) == []


@pytest.mark.parametrize("kind", ["manifest", "list"])
def test_a_recorded_source_that_is_away_may_be_the_reference(kind):
    record = as_kind("old", kind)
    os.rename("old", "remounted")
    assert "--assume-separate" in fhash("missing", record, "--in", "remounted", code=2).err
    assert missing(record, "--in", "archive", "--assume-separate") == []


def test_what_is_excluded_from_a_source_goes_with_it():
    shutil.copytree("archive", "old/backup")
    assert missing("old", "--exclude", "backup", "--in", "old/backup", code=1) == ALL


def link_to_a_copy(path):
    os.rename(path, "elsewhere")
    os.symlink("../elsewhere", path)


@pytest.mark.parametrize("kind", ["manifest", "list"])
@pytest.mark.parametrize(
    "lose",
    [
        os.unlink,
        rot,
        link_to_a_copy,
        lambda path: write(path, ""),
        lambda path: write(path, "two", None),
    ],
)
def test_a_record_is_not_believed_against_its_tree(kind, lose):
    make_tree("mirror", {"1": "one", "2": "two"})
    record = as_kind("mirror", kind)
    os.utime("mirror/2")
    assert missing("old", "--in", record) == []
    lose("mirror/1")
    assert "no longer has 1 file" in fhash("missing", "old", "--in", record, code=1).err
    assert missing("old", "--in", record, code=1) == ["a.jpg"]


def test_any_file_shows_that_the_tree_is_here():
    make_tree("archive", {f"2020/{number}": "" for number in range(1500)})
    record = as_kind("archive", "manifest")
    shutil.rmtree("archive/2020")
    assert missing("old", "--in", record, code=1) == ["a.jpg"]


def test_a_link_that_a_manifest_has_followed_holds():
    os.symlink("archive/y", "link")
    fhash("sum", "link", "archive/2020", "-o", "m.json")
    assert missing("old", "--in", "m.json") == []


@pytest.mark.parametrize("kind", ["manifest", "list"])
def test_disks_may_take_turns_at_one_mount_point(kind):
    record = as_kind(shutil.copytree("old", "mnt"), kind)
    shutil.rmtree("mnt")
    os.rename("old", "mnt")
    assert "part of a source" in fhash("missing", "mnt", "--in", record, code=1).err
    assert missing("mnt", "--offline", record) == []
    write("mnt/new", "six")
    assert missing("mnt", "--offline", record, code=1) == ["new"]
    assert "with --in" in fhash("missing", "mnt", "--offline", "archive", code=2).err


@pytest.mark.parametrize(
    ("folder", "beside"),
    [
        ("m.json.damaged", "m.json"),
        ("m.json.fhash/damaged", "other"),
        (".Trash-1000/files", "other"),
        (".snapshots/7", "other"),
        ("moved/#1", "moved/.fhash-moved"),
    ],
)
def test_what_is_about_to_go_holds_nothing(folder, beside):
    make_tree("kept", {beside: "{}"})
    shutil.copytree("old", f"kept/{folder}")
    record = as_kind("kept", "list")
    for reference in ["kept", f"kept/{folder}", record]:
        assert missing("old", "--in", reference, code=1) == ALL
    if beside != "m.json":
        os.rename("kept", "unplugged")
    said = fhash("missing", "old", "--offline", record, code=1).err
    assert "3 files in it cannot count" in said and "no file matches" not in said


def test_a_plain_file_is_no_source():
    assert "a source is a folder" in fhash("missing", "old/a.jpg", "--in", "archive", code=2).err


@pytest.mark.parametrize("name", ["sub/\u00e9 ", "sub\\\u00e9", "sub/e\u0301"])
def test_a_list_may_spell_names_as_another_system_does(name):
    digest = fhash("sum", write("card/sub/\u00e9", "one")).text.split()[0]
    write("SUMS", f"{digest}  {name}\n")
    assert missing(".", "--in", "../SUMS", cwd="card", code=1) == ["\u00e9"]
    write("archive/sub/\u00e9", "one")
    assert missing("card", "--in", shutil.copy("SUMS", "archive")) == []


@pytest.mark.parametrize(
    "options",
    ["--exclude new.jpg", "--exclude-path old/new.jpg", "--rules rules", "--shard 1/2", "-x"],
)
def test_a_manifest_of_a_part_of_the_source_gives_no_yes(options):
    write("old/new.jpg", "one")
    write("rules", "/new.jpg skip")
    fhash("sum", "old", "-o", "m.json", *options.split())
    result = fhash("missing", "m.json", "--in", "archive", "--json", code=2)
    assert (
        "does not list all of the source" in result.err
        and result.json_lines[-1]["result"] == "trouble"
    )
    assert missing("archive/2020", "--in", "m.json", "--in", "old") == []


@pytest.mark.parametrize("options", ["--exclude new.jpg", "-x"])
def test_a_manifest_may_leave_out_what_the_user_does(options):
    fhash("sum", "old", "-o", "m.json", *options.split())
    assert missing("m.json", "--in", "archive", *options.split()) == []


@pytest.mark.parametrize(
    "mount", ["--bind old view", "-t overlay overlay -o lowerdir=old:lower view"]
)
def test_a_mount_of_the_source_holds_nothing(mount):
    os.mkdir("view")
    os.mkdir("lower")
    under = ("unshare", "-rm", "sh", "-c", f'mount {mount} && exec "$@"', "sh")
    if not shutil.which("unshare") or run(*under, "true", code=None).code != 0:
        pytest.skip("cannot mount here")
    assert missing("old", "--in", "view", under=under, code=1) == ALL
    assert missing("view", "--in", "old", under=under, code=1) == ALL


def test_a_view_counts_only_on_the_users_word_and_never_for_itself():
    with mounting.bindfs("archive", "view"):
        assert "--assume-separate" in fhash("missing", "old", "--in", "view", code=2).err
        assert missing("old", "--in", "view", "--assume-separate") == []
        assert missing("old", "--in", "view", "--in", "archive") == []
        assert missing("archive", "--in", "view", "--assume-separate", code=1) == ["x", "y", "z"]


@pytest.mark.parametrize("kind", ["exfat", "ntfs"])
def test_a_disk_behind_fuse_needs_no_option(kind):
    with mounting.disk(kind, "usb") as usb:
        usb.fill({f"{copy}/{name}": ARCHIVE[name] for copy in ("a", "b") for name in ARCHIVE})
        assert missing("old", "--in", "usb") == []
        assert missing("usb/a", "--in", "usb/b") == []
        if kind == "exfat":
            assert missing("usb/a", "--in", "usb/A", code=1) == ["x", "y", "z"]


def test_a_copy_is_on_its_disk_when_it_counts_and_is_read_from_there():
    content = os.urandom(16).hex() * 200
    make_tree("card", {"film": content})
    with mounting.disk("ext4", "usb") as usb:
        shutil.copy("card/film", "usb/a-name-to-look-for")
        assert missing("card", "--in", "usb") == []
        assert b"a-name-to-look-for" in usb.image.read_bytes()
        assert Path("usb/a-name-to-look-for").read_text() == content  # fills the cache
        usb.damage(content.encode()[:32])
        assert missing("card", "--in", "usb", code=1) == ["film"]


def test_a_manifests_folder_holds_only_what_lies_in_such_a_folder():
    write("old/m.json.fhash/history/1", "history")
    shutil.copytree("old", "archive/.Trash/old")
    assert missing("old", "--in", "archive", code=1) == ["1"]
    os.rename("archive/.Trash/old", "archive/old")
    assert missing("old", "--in", "archive") == []
    write("old/notes", "history")
    assert missing("old", "--in", "archive", code=1) == ["notes"]


@needs("btrfs")
def test_two_subvolumes_of_one_btrfs_get_the_warning_for_one_file_system():
    with mounting.disk("btrfs", "pool"):
        for name in ["pool/a", "pool/b"]:
            run("btrfs", "subvolume", "create", name)
            write(f"{name}/photo", "one")
        assert "would destroy both" in fhash("missing", "pool/a", "--in", "pool/b").err
        assert "would destroy both" not in fhash("missing", "pool/a", "--in", "archive").err


@unsanitized
@needs("strace")
def test_a_marker_that_cannot_be_examined_is_not_taken_to_be_absent():
    write("archive/.fhash-moved", "")
    strace = ["strace", "-f", "-o", "trace", "-P", os.path.realpath("archive/.fhash-moved")]
    if run(*strace, "true", code=None).code != 0:
        pytest.skip("tracing is not allowed here")
    under = (*strace, "-e", "inject=%%stat:error=EIO")
    result = fhash("missing", "old", "--in", "archive", under=under, code=2)
    assert ".fhash-moved: Input/output error" in result.err and "OK" not in result.err


def test_the_recipe_for_wiping_a_disk():
    make_tree("srv/archive", ARCHIVE)
    make_tree("media/old", {"a": "one", "sub/b": "six"})
    printed = follow("wipe-a-disk", unplug=lambda: os.rename("srv/archive", "unplugged"))
    assert printed == [[f"{Path.cwd()}/media/old/sub/b"], *[["safe", "to", "wipe"]] * 2]
    assert Path("unplugged/from-old-disk/sub/b").read_text() == "six"
