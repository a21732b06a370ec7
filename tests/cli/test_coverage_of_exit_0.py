"""Exit 0 covers the files that the user meant: all of them, and no others in their place."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest

import mounting
from checking_support import digests_of, sha256, verdicts
from harness import entries_of, fhash, make_tree, rot, write


@pytest.mark.parametrize("record", ["SUMS", "m.json"])
@pytest.mark.parametrize("link", ["folder", "file", "chain", "upward"])
def test_links_in_a_copy_resolve_inside_it(record, link):
    real = write("t/real/f", "content").absolute()
    write("t/other", "other")
    if link == "file":
        os.mkdir("t/way")
        os.symlink(real, "t/way/f")
    elif link == "chain":
        os.symlink(real.parent, "t/step")
        os.symlink("step", "t/way")
    else:
        os.symlink(f"{'../' * 40 if link == 'upward' else ''}{real.parent}", "t/way")
    write("SUMS", f"{sha256('content')}  way/f\n")
    fhash("sum", "-L", "t", "-o", "m.json")
    shutil.copytree("t", "copy", symlinks=True)
    check = ("verify", record, "--root", "copy")
    assert fhash(*check, code=None).code != 0, "the link leads nowhere in the copy"

    inside = Path(f"copy{real}")
    inside.parent.mkdir(parents=True)
    shutil.copy2(real, inside)
    rot(real)
    fhash(*check, "--ignore", "added")
    rot(real)
    rot(inside)
    found = verdicts(*check, "--ignore", "added", code=1)
    assert found["way/f"] == ("modified" if record == "SUMS" else "corrupt")


def test_an_operand_behind_an_absolute_link_resolves_inside_the_copy():
    real = write("elsewhere/f", "content").absolute()
    write("t/other", "other")
    os.symlink(real.parent, "t/way")
    fhash("sum", "t/other", "t/way", "-o", "m.json")
    shutil.copytree("t", "copy", symlinks=True)
    rot(write(f"copy{real}", "content"))
    assert verdicts("verify", "m.json", "--root", "copy", code=1) == {"way/f": "corrupt"}


@pytest.fixture(params=["pooled disks", "subvolumes"])
def alike_inodes(request):
    """In `view`, the folders . and in, and the files f and in/f, share device and inode number."""
    with contextlib.ExitStack() as stack:
        if request.param == "subvolumes":
            stack.enter_context(mounting.disk("btrfs", "pool"))
            mounting.subvolume("pool/top")
            mounting.subvolume("pool/top/in")
        else:
            stack.enter_context(mounting.tmpfs("pool/top"))
            stack.enter_context(mounting.tmpfs("pool/top/in"))
            write("pool/top/in/spacer", "takes the number that the folder took above")
        for folder, content in (("pool/top", "outer"), ("pool/top/in", "inner")):
            # With a second link, each looks like a file that need be read only once.
            os.link(write(f"{folder}/f", content), f"{folder}/link")
            write(f"{folder}/twin", "twin" * 2000)
        stack.enter_context(mounting.bindfs("pool/top", "view"))
        if not (os.path.samefile("view", "view/in") and os.path.samefile("view/f", "view/in/f")):
            pytest.skip("this kernel gives them different inode numbers")
        yield


@pytest.mark.usefixtures("alike_inodes")
def test_files_and_folders_with_one_inode_number_are_each_read():
    fhash("sum", "pool/top", "-o", "direct.json")
    fhash("sum", "view", "-o", "m.json")
    assert digests_of("m.json") == digests_of("direct.json")
    listed = fhash("sum", "view/f", "view/in/f").text.split()
    assert listed == [sha256("outer"), "view/f", sha256("inner"), "view/in/f"]
    groups = fhash("dedup", "view", "--json").json["groups"]
    assert ["view/in/twin", "view/twin"] in [sorted(group["paths"]) for group in groups]

    write("view/in/f", "outer")
    rotten = {"in/f": "corrupt", "in/link": "corrupt"}
    assert verdicts("verify", "m.json", code=1) == rotten
    assert verdicts("verify", "m.json", "--state", "state", code=1) == rotten
    write("view/f", "first", mtime=5)
    write("view/in/f", "other", mtime=5)
    fhash("update", "m.json", "--accept", "in", "--accept", "f", "--accept", "link")
    fhash("verify", "m.json", "--root", "pool/top")


def test_a_true_loop_is_trouble():
    make_tree("t", {"d/f": "content"})
    os.symlink("..", "t/d/up")
    with mounting.bindfs("t", "view", "--resolve-symlinks"):
        assert "d/up" in fhash("sum", "view", "-o", "m.json", code=2).err


@pytest.fixture
def signed_inside():
    make_tree("t", {"a": "alpha"})
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "t/m.json", "--sign", "k.key")
    return ("verify", "t/m.json", "--pubkey", "k.pub")


OWN_NAMES = [".m.json.fhash-tmp-x", "m.json.minisig.next", "m.json.history"]


@pytest.mark.parametrize("name", OWN_NAMES)
def test_nothing_hides_in_a_folder_named_like_a_file_of_ours(signed_inside, name):
    write(f"t/{name}/payload", "payload")
    assert verdicts(*signed_inside, code=1) == {name: "added", f"{name}/payload": "added"}


@pytest.mark.parametrize("name", OWN_NAMES)
@pytest.mark.parametrize("make", [os.mkfifo, lambda at: os.symlink("a", at)], ids=["fifo", "link"])
def test_only_regular_files_pass_as_ours(signed_inside, name, make):
    make(f"t/{name}")
    assert verdicts(*signed_inside, code=1) == {name: "added"}


def test_a_stale_temporary_file_is_named(signed_inside):
    write("t/.m.json.fhash-tmp-x", "left by a crash")
    result = fhash(*signed_inside, code=None)
    assert ".m.json.fhash-tmp-x" in result.text + result.err


def test_the_top_folders_mode_is_compared():
    make_tree("t", {"a": "alpha"}).chmod(0o755)
    fhash("sum", "t", "-o", "m.json")
    os.chmod("t", 0o777)
    assert verdicts("verify", "m.json", "--state", "state", code=1) == {".": "metadata"}
    finding, _ = fhash("verify", "m.json", "--json", code=1).json_lines
    assert finding["changes"] == [{"what": "mode", "old": "0755", "new": "0777"}]
    assert verdicts("update", "m.json", code=0) == {".": "metadata"}
    fhash("verify", "m.json")


@pytest.mark.parametrize("xattrs", [(), ("--xattrs",)], ids=["plain", "xattrs"])
@pytest.mark.parametrize("check", [("t/m.json", "--root", "copy"), ("copy/m.json",)])
def test_a_copys_top_folder_is_compared_only_with_xattrs(check, xattrs):
    make_tree("t", {"a": "alpha"}).chmod(0o755)
    fhash("sum", "t", "-o", "t/m.json", *xattrs)
    shutil.copytree("t", "copy")
    os.chmod("copy", 0o777)
    found = verdicts("verify", *check, "--ignore", "added", code=len(xattrs))
    assert found == ({".": "metadata"} if xattrs else {})


@pytest.mark.parametrize("rotten", ["", "A", "B", "C", "AC"])
@pytest.mark.parametrize("record", ["m.json", "SUMS"])
def test_every_root_is_checked_and_reported(record, rotten):
    for copy in "tABC":
        make_tree(copy, {name: f"content {name}" for name in "ABC"})
    fhash("sum", "t", "-o", "m.json")
    fhash("convert", "m.json", "-o", "SUMS")
    for copy in rotten:
        rot(f"{copy}/{copy}")
    check = ("verify", record, "--root", "A", "--root", "B", "--root", "C")
    result = fhash(*check, code=int(bool(rotten)))
    assert [line[-1] for line in result.text.splitlines()] == list(rotten)
    assert all(f"{copy}: " in result.err for copy in "ABC")
    last = fhash(*check, "--json", code=result.code).json_lines[-1]
    assert last["result"] == ("differences" if rotten else "ok")


def test_a_root_that_is_absent_does_not_keep_the_next_from_being_checked():
    fhash("sum", make_tree("t", {"a": "alpha"}), "-o", "m.json")
    rot("t/a")
    result = fhash("verify", "m.json", "--root", "absent", "--root", "t", code=2)
    assert "absent" in result.err and result.text.startswith("corrupt")


@pytest.mark.parametrize(
    "command, option",
    [
        ("sum t -a md5 -a sha1", "--algorithm"),
        ("sum t -o first -o second", "--output"),
        ("verify m.json --state first --state second", "--state"),
        ("verify m.json --min-generation 9 --min-generation 1", "--min-generation"),
        ("update m.json --root absent --root t", "--root"),
    ],
)
def test_a_dropped_value_of_a_repeated_option_gets_a_warning(command, option):
    fhash("sum", make_tree("t", {"a": "alpha"}), "-o", "m.json")
    assert option in fhash(*command.split(), "-q").err


@pytest.fixture
def twins():
    make_tree("t", dict.fromkeys(["a/x", "a/b/x", "keep/x", "x"], "twin" * 2000))


def listed(*arguments):
    return [line[66:] for line in fhash("sum", *arguments).text.splitlines()]


@pytest.mark.usefixtures("twins")
@pytest.mark.parametrize("pattern", [".", "./"])
def test_excluding_a_dot_matches_nothing(pattern):
    assert listed("t", "--exclude", pattern) == listed("t")
    fhash("sum", "t", "--exclude", pattern, "-o", "m.json")
    rot("t/a/b/x")
    assert verdicts("verify", "m.json", code=1) == {"a/b/x": "corrupt"}


@pytest.mark.usefixtures("twins")
@pytest.mark.parametrize(
    "pattern, left_out", [("./x", {"t/x"}), ("a//x", {"t/a/x"}), ("a**/x", {"t/a/x"})]
)
def test_other_odd_patterns_keep_their_meaning(pattern, left_out):
    assert set(listed("t")) - set(listed("t", "--exclude", pattern)) == left_out


@pytest.mark.usefixtures("twins")
@pytest.mark.parametrize("operand", ["t", "./t/", "{here}/t"])
@pytest.mark.parametrize("pattern", ["t/keep", "./t/keep/", "{here}/t/keep", "t/keep/*"])
def test_a_pattern_written_as_a_path_is_not_silently_useless(operand, pattern):
    scope = [word.format(here=Path.cwd()) for word in (operand, "--exclude", pattern)]
    warning = fhash("sum", *scope, "-q").err
    assert scope[2] in warning and "keep" in warning.replace(scope[2], ""), "how to write it"
    fhash("dedup", *scope, "--apply", "hardlink", code=2)
    assert {os.stat(path).st_nlink for path in listed("t")} == {1}


@pytest.mark.usefixtures("twins")
@pytest.mark.parametrize("pattern", ["*.tmp", "/keep", "no/such"])
def test_an_ordinary_pattern_gets_no_warning(pattern):
    assert fhash("sum", "t", "--exclude", pattern, "-q").err == ""


@pytest.mark.parametrize("border", ["mount", "subvolume"])
def test_one_file_system_names_what_it_did_not_enter(border):
    with contextlib.ExitStack() as stack:
        if border == "mount":
            stack.enter_context(mounting.tmpfs("t/beyond"))
        else:
            stack.enter_context(mounting.disk("btrfs", "t"))
            mounting.subvolume("t/beyond")
        make_tree("t", {"a": "alpha", "beyond/b": "bravo"})
        for command in ("sum t -x", "sum t -x -o m.json", "dedup t -x"):
            assert "beyond" in fhash(*command.split()).err, command
        assert "beyond/b" not in entries_of("m.json")
        assert fhash("sum", "t", "-x", "-q").err == ""
