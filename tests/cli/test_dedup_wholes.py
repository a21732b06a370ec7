"""What dedup leaves alone: wholes, what is about to go, and what a pattern protects."""

import os
from pathlib import Path

import pytest

import mounting
from dedup_support import dedup, state_of, texts_in
from harness import fhash, make_tree, needs, run, unsanitized, write

MOVE = ("--apply", "move", "--to", "out")


def left(report):
    return {item["reason"]: item["files"] for item in report["left"]}


def test_a_move_leaves_wholes_and_what_is_about_to_go_and_says_why():
    staying = [
        ".Trash-1000/files/a",
        ".config/a",
        ".snapshots/1/a",
        "Tool.app/a",
        "a.pdf",
        "bag/bagit.txt",
        "code/.git/HEAD",
        "code/LICENSE",
    ]
    make_tree("t", dict.fromkeys([*staying, "a (1).pdf"], "same"))
    make_tree("t/shot", {f"f{n:03}.png": "held" for n in range(3)})
    make_tree("t", {"x": "linked", "y": "linked", "z": "linked"})
    os.symlink("y", "t/to-y")
    os.symlink("z", "t/to-z")
    assert "2 files: in a repository\n" in fhash("dedup", "t", *MOVE, "-n").text
    report = dedup("t", *MOVE)
    assert sorted(texts_in("out")) == ["t/a (1).pdf", "t/x"]
    assert report["reclaimable_bytes"] == 10
    assert left(report) == {
        "in a trash": 1,
        "in a hidden folder": 1,
        "in a snapshot": 1,
        "in a bundle": 1,
        "in a bag": 1,
        "in a repository": 2,
        "in a numbered sequence": 2,
        "the target of a symbolic link": 1,
    }


def test_only_an_operand_that_was_typed_opts_in():
    make_tree("t", dict.fromkeys(["a", ".hidden/b", ".Trash/c"], "same"))
    dedup("--files-from", write("names", "t\nt/.hidden\nt/.hidden/b\n"), *MOVE)
    assert texts_in("out") == {}
    dedup("t/.Trash", "t", "t/.hidden", "--keep", "a", *MOVE)
    assert list(texts_in("out")) == ["t/.hidden/b"]


def test_a_link_that_is_an_operand_keeps_its_target():
    make_tree(".", {"a": "same", "b": "same"})
    os.symlink("b", "link")
    dedup("a", "b", "link", *MOVE)
    assert list(texts_in("out")) == ["a"]


@pytest.mark.parametrize("view", ["view", "t/view"])
def test_a_link_keeps_its_target_behind_a_bind_mount(view):
    make_tree(".", {"t/a": "same", "home/sub/b": "same"})
    os.symlink("../home/sub/b", "t/link")
    with mounting.bind("home", view):
        dedup(*{"t", view.split("/")[0]}, *MOVE)
    assert Path("t/link").exists()


def test_an_earlier_destination_never_holds_the_copy_that_stays():
    make_tree("t", {"x": "same", "y": "same"})
    for month in ("may", "june"):
        dedup("t", *MOVE[:3], f"t/{month}")
    assert texts_in("t") == {"x": "same", "may/t/y": "same"}


@needs("btrfs")
@pytest.mark.parametrize("flags", [["-r"], []], ids=["read-only", "writable"])
def test_a_btrfs_snapshot_of_any_name_never_holds_the_copy_that_stays(flags):
    with mounting.disk("btrfs", "t"):
        run("btrfs", "subvolume", "create", "t/live")
        write("t/live/photo", "same")
        run("btrfs", "subvolume", "snapshot", *flags, "t/live", "t/live/monday")
        assert left(dedup("t/live", *MOVE)) == {"in a snapshot": 1}
        assert Path("t/live/photo").exists()


@needs("btrfs")
def test_a_writable_btrfs_snapshot_beside_its_origin_takes_no_file_from_it():
    with mounting.disk("btrfs", "t"):
        for name in ["live", "unrelated"]:
            run("btrfs", "subvolume", "create", f"t/{name}")
            write(f"t/{name}/photo", "same")
        for name in ["before", "tuesday"]:
            run("btrfs", "subvolume", "snapshot", "t/live", f"t/{name}")
        assert left(dedup("t", *MOVE)) == {"it or its copy is in a writable btrfs snapshot": 2}
        assert list(texts_in("out")) == ["t/unrelated/photo"]


def test_each_home_keeps_its_settings_and_each_map_its_shapes():
    for user in ["ann", "bob"]:
        make_tree(f"t/{user}", {".bashrc": "stock", "map.shp": "shapes", "map.dbf": user})
    assert left(dedup("t", *MOVE)) == {
        "a hidden file of settings": 1,
        "it needs a sidecar that stays": 1,
    }
    assert texts_in("out") == {}


@unsanitized
@needs("strace")
def test_nothing_is_moved_if_a_folder_could_not_be_searched_for_links():
    make_tree("t", {"a": "same", "b": "same"})
    os.mkdir("t/links")
    os.symlink("../b", "t/links/b")
    strace = ["strace", "-f", "-o", "trace", "-P", os.path.realpath("t/links")]
    if run(*strace, "true", code=None).code != 0:
        pytest.skip("tracing is not allowed here")
    under = (*strace, "-e", "inject=getdents64:error=EIO:when=1")
    assert "Input/output error" in fhash("dedup", "t", "-j1", *MOVE, under=under, code=2).err
    assert Path("t/links/b").exists()


def test_a_folder_that_a_link_leads_to_stays_whole_unless_it_is_named():
    make_tree("t", dict.fromkeys(["v1/page", "v2/page", "v2/sub/page"], "same"))
    os.symlink("v2", "t/current")
    os.symlink("..", "t/v1/up")
    assert left(dedup("t", *MOVE)) == {"the target of a symbolic link": 1}
    assert list(texts_in("out")) == ["t/v1/page"]
    assert left(dedup("t", "t/v2", *MOVE)) == {}
    assert sorted(texts_in("out")) == ["t/v1/page", "t/v2/sub/page"]


@pytest.fixture
def photos():
    make_tree("t/kept", {"a.cr3": "A", "a.xmp": "rated", "c.cr3": "C"})
    make_tree("t/new", {"a.cr3": "A", "a.xmp": "rated", "b.cr3": "B", "b.xmp": "rated"})
    make_tree("t/new", {"c.cr3": "C", "c.xmp": "cropped"})
    return ("t", "--keep", "kept", *MOVE)


def test_pictures_and_their_sidecars_go_together_or_not_at_all(photos):
    assert left(dedup(*photos)) == {
        "the sidecar of a file that stays": 1,
        "it needs a sidecar that stays": 1,
    }
    assert sorted(texts_in("out")) == ["t/new/a.cr3", "t/new/a.xmp"]


def test_a_sidecar_stays_if_its_picture_fails_to_move_or_is_taken_off_the_plan(photos):
    dedup(*photos, "--save-plan", "plan")
    with open("t/new/a.cr3", "ab"):
        assert left(dedup("--plan", "plan", code=2)) == {"the sidecar of a file that stays": 1}
    write("plan", Path("plan").read_text().splitlines()[1])
    assert left(dedup("--plan", "plan", "-n")) == {"the sidecar of a file that stays": 1}
    assert texts_in("out") == {}


@pytest.mark.parametrize("method", [MOVE, ("--apply", "hardlink"), ("--apply", "reflink")], ids=str)
def test_nothing_changes_what_belongs_to_a_manifest(method):
    names = ["m.json.fhash/parity/a", "m.json.parity/a", "m.json.history", "z"]
    before = state_of(make_tree("t", {"m.json": "{}", **dict.fromkeys(names, "same")}))
    assert dedup("t", "t/m.json.fhash", *method)["actions"] == []
    assert state_of("t") == before


def test_a_plan_cannot_change_a_manifests_folder():
    make_tree("t", dict.fromkeys(["a", "b", "m.fhash/b"], "same"))
    dedup("t", *MOVE, "--save-plan", "plan")
    write("plan", Path("plan").read_text().replace("t/b", "t/m.fhash/b"))
    assert "fhash's own files" in fhash("dedup", "--plan", "plan", code=2).err


def test_folders_are_no_copies_of_a_trash_nor_taken_out_of_a_whole():
    make_tree("t", {".Trash/d/a": "only", "d/a": "only"})
    make_tree("t", {"one/.git/hooks/a": "hook", "one/x": "1", "two/.git/hooks/a": "hook"})
    make_tree("t", {"two/x": "2", "Trip (1)/a": "trip", "Trip/a": "trip"})
    write("t/.cache/a", "only")
    for keep, relation in [("x", "equal"), ("Trip (1)", "contained")]:
        (match,) = dedup("t", "--folders", "--keep", keep)["folders"]
        assert (match["relation"], match["paths"]) == (relation, ["t/Trip", "t/Trip (1)"])


@pytest.mark.parametrize("option", ["--keep", "--exclude"])
@pytest.mark.parametrize("operands", [("t",), ("--files-from", "names")], ids=str)
def test_the_exact_name_of_a_folder_protects_it(option, operands):
    files = make_tree("t", dict.fromkeys(["Inbox/a", "Live [2019]/a"], "same")).rglob("*")
    write("names", "".join(f"{path}\n" for path in sorted(files)))
    dedup(*operands, option, "Live [2019]/", *MOVE)
    assert Path("t/Live [2019]/a").exists()
    assert Path("t/Inbox/a").exists() == (option == "--exclude")
