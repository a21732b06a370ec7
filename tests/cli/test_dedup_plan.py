"""Plans of dedup that are saved, edited and carried out."""

import json
import os
from pathlib import Path

import pytest

import mounting
from dedup_support import (
    FILES,
    MIB,
    MOVE,
    dedup,
    moves,
    state_of,
    texts_in,
)
from harness import PROJECT, fhash, make_tree, rot, write


def edit_plan(edit):
    lines = [json.loads(line) for line in Path("plan").read_text().splitlines()]
    write("plan", "".join(json.dumps(line) + "\n" for line in edit(lines)))


@pytest.mark.parametrize(
    "content", ["notes", "# notes", '{"format":"fhash"}', "x" * 5 * MIB], ids=len
)
def test_a_plan_replaces_only_a_plan(content):
    make_tree("t", FILES)
    save = ("dedup", "t", *MOVE, "--save-plan", write("plan", content))
    assert "not a plan" in fhash(*save, code=2).err
    assert Path("plan").read_text() == content
    write("plan", "")
    fhash(*save)
    plan = Path("plan").read_text()
    write("plan", f"# looked at\r\n\r\n{plan}".encode("utf-16"))
    fhash(*save)
    assert Path("plan").read_text() == plan != ""


def test_a_plan_that_is_laid_out_otherwise_is_refused_with_the_cause():
    fhash("dedup", make_tree("t", FILES), *MOVE, "--save-plan", "plan")
    text = Path("plan").read_text()
    lines = [json.loads(line) for line in text.splitlines()]
    for other in (json.dumps(lines[0], indent=2), json.dumps(lines), text.replace("\n", "\r")):
        refusal = fhash("dedup", "--plan", write("plan", other), code=2)
        assert "one object on each line" in refusal.err


def test_a_plan_is_saved_edited_and_carried_out_from_anywhere():
    files = {"a": "same", "b": "same", "c": "same", os.fsdecode(b"\xff\n"): "same"}
    make_tree("t", files)
    fhash("dedup", "t", *MOVE, "--save-plan", "plan")
    assert texts_in("t") == files and not Path("out").exists()
    edit_plan(lambda lines: [line for line in lines if line["path"] != "t/c"])
    assert "Would move 8 B in 2 files" in fhash("dedup", "--plan", "plan", "-n").text
    assert texts_in("t") == files
    assert "Moved 8 B in 2 files" in fhash("dedup", "--plan", "../plan", cwd="t").text
    assert sorted(texts_in("t")) == ["a", "c"] and len(texts_in("out")) == 2
    assert fhash("dedup", "--plan", "plan").text == "Nothing is left to do\n"


@pytest.mark.parametrize(
    "pairs",
    [
        [("t/b", "t/a"), ("t/a", "t/b")],
        [("t/b", "t/a"), ("t/a", "out/t/b")],
        [("t/b", "t/a"), ("t/a", "t/a")],
        [("t/b", "t/a"), ("t/a", "link")],
        [("t/b", "t/a"), ("t/a", "./t/../t/a")],
        [("t/b", "t/a"), ("t/a", "t/other")],
        [("t/b", "t/a"), ("t/a", "t/absent")],
        [("t/b", "t/a"), ("t/a", ".Trash/a")],
    ],
    ids=lambda pairs: pairs[1][1],
)
def test_no_edit_of_a_plan_moves_the_last_copy(pairs):
    make_tree("t", {"a": "same", "b": "same", "other": "diff"})
    os.symlink("t/a", "link")
    write(".Trash/a", "same")
    fhash("dedup", "t", *MOVE, "--save-plan", "plan")
    edit_plan(lambda lines: [{**lines[0], "path": a, "source": b} for a, b in pairs])
    for _ in range(2):
        fhash("dedup", "--plan", "plan", code=2)
        assert texts_in("t") == {"a": "same", "other": "diff"}


@pytest.mark.parametrize("method", [MOVE, ("--apply", "hardlink")], ids=["move", "hardlink"])
def test_a_plan_checks_the_bytes_again_and_follows_no_new_link(method):
    with mounting.tmpfs("t"):
        make_tree("t", dict.fromkeys(["a", "rotten", "d/b", "fine"], "same"))
        os.link("t/fine", "t/fine2")
        fhash("dedup", "t", *method, "--save-plan", "plan")
        rot("t/rotten")
        os.rename("t/d", "t/elsewhere")
        os.symlink("elsewhere", "t/d")
        before = state_of("t")
        report = dedup("--plan", "plan", code=2)
        assert moves(report) == [("t/fine", "t/a", "done"), ("t/rotten", "t/a", "failed")]
        after = state_of("t")
        changed = {str(path) for path in before if after.get(path) != before[path]}
        assert changed == {"t/fine", "t/fine2"}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# mine\n\n  {text.strip()}",
    ],
    ids=["Notepad", "UTF-16", "comments"],
)
def test_a_plan_may_be_saved_by_any_editor(save):
    make_tree("t", {"a": "same", "é": "same"})
    fhash("dedup", "t", *MOVE, "--save-plan", "plan")
    write("plan", save(Path("plan").read_text()))
    assert moves(dedup("--plan", "plan")) == [("t/é", "t/a", "done")]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("}\n", "", "cut short"),
        ('"move"', '"delete"', "not reflink, hardlink or move"),
        ('"move"', '"hardlink"', "not as in the first line"),
        ('"version":1', '"version":2', "version 2"),
        ('"t/c"', '"t/c\\u0000"', "not a path"),
        ('"source"', '"sorce"', '"source" is missing'),
    ],
)
def test_a_bad_line_stops_a_plan_before_any_change(old, new, complaint):
    make_tree("t", dict.fromkeys("abc", "same"))
    fhash("dedup", "t", *MOVE, "--save-plan", "plan")
    first, second = Path("plan").read_text().splitlines(keepends=True)
    write("plan", first + second.replace(old, new))
    said = fhash("dedup", "--plan", "plan", code=2).err
    assert "line 2" in said and complaint in said and len(texts_in("t")) == 3


def test_a_plan_of_version_1_is_still_carried_out():
    make_tree("t", {"a": "same", "d/b": "same", b"\xff": "same"})
    os.link("t/d/b", "t/d/c")
    frozen = (PROJECT / "tests/frozen/dedup-v1/plan.jsonl").read_text()
    write("plan", frozen.replace("/srv/sample", os.getcwd()))
    fhash("dedup", "--plan", "plan")
    assert texts_in("t") == {"a": "same"} and len(texts_in("out")) == 3


@pytest.mark.parametrize("operand", ["t", "."])
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda: write("t/b/.git/HEAD", ""), "in a repository"),
        (lambda: write("t/b/p.xmp", "edits"), "it needs a sidecar that stays"),
        (lambda: os.symlink("b/p.cr3", "t/link"), "the target of a symbolic link"),
    ],
    ids=["repository", "sidecar", "link"],
)
def test_a_plan_leaves_what_has_become_part_of_a_whole(operand, change, reason):
    make_tree("t", dict.fromkeys(["a/p.cr3", "b/p.cr3", "c/p.cr3"], "raw"))
    os.mkdir("t/.git")  # the named folder may be a whole
    save = (
        "--apply",
        "move",
        "--to",
        Path("out").absolute(),
        "--save-plan",
        Path("plan").absolute(),
    )
    fhash("dedup", operand, *save, cwd="t" if operand == "." else ".")
    change()
    actions = dedup("--plan", "plan")["actions"]
    assert [(a["status"], a.get("reason")) for a in actions] == [
        ("skipped", reason),
        ("done", None),
    ]
    assert Path("t/b/p.cr3").exists()
