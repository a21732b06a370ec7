"""A repository with git-lfs objects, as verify's operand."""

import os
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, write
from store_support import sha256

pytestmark = needs("git", "git-lfs")
FILES = {"models/a.bin": b"a" * 5000, "models/b é.bin": b"b" * 6000, "z.bin": b"z", "README": b"hi"}


def git(*arguments, **environment):
    alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    return run("git", "-C", "repo", *identity, *arguments, env={**alone, **environment})


def repository(*options):
    make_tree("repo", FILES)
    git("init", *options)
    git("lfs", "install", "--local")
    git("lfs", "track", "*.bin")
    git("add", ".")
    git("commit", "-m", "first")


def stored(name):
    oid = sha256(FILES[name])
    return Path("repo/.git/lfs/objects", oid[:2], oid[2:4], oid)


def findings(folder="repo"):
    return fhash("verify", "--json", folder, code=1).verdicts


@pytest.mark.parametrize(("ids", "version"), [("sha1", 2), ("sha1", 4), ("sha256", 2)])
def test_objects_and_checked_out_files_go_by_their_paths(ids, version):
    repository(f"--object-format={ids}")
    git("update-index", "--index-version", version)
    assert "OK: 6 files" in fhash("verify", "repo").err
    rot(stored("models/a.bin"))
    os.truncate(stored("models/b é.bin"), 4096)
    rot("repo/z.bin")
    os.remove("repo/models/a.bin")
    objects = {f"models/{name} (git-lfs object)": "modified" for name in ["a.bin", "b é.bin"]}
    assert findings() == {**objects, "z.bin": "modified", "models/a.bin": "missing"}
    for folder in [".git", ".git/lfs", ".git/lfs/objects"]:
        assert findings(f"repo/{folder}") == objects


def test_pointers_sparse_checkouts_and_old_versions():
    repository()
    write("repo/z.bin", "second version", None)
    git("commit", "-am", "second")
    git("sparse-checkout", "set", "elsewhere")
    os.remove("repo/z.bin")
    git("checkout", "z.bin", GIT_LFS_SKIP_SMUDGE="1")
    assert Path("repo/z.bin").read_text().startswith("version ")
    assert not Path("repo/models").exists()
    assert "OK: 4 files" in fhash("verify", "repo").err
    rot(stored("z.bin"))
    assert findings() == {str(stored("z.bin").relative_to("repo")): "modified"}


def test_a_file_whose_object_is_gone_is_an_error_unless_it_is_a_pointer():
    repository()
    make_tree("repo/sub", {".gitattributes": "plain.bin -filter\n", "plain.bin": "in git itself"})
    git("add", ".")
    write("repo/sub/plain.bin", "edited")
    os.remove("repo/z.bin")
    git("checkout", "z.bin", GIT_LFS_SKIP_SMUDGE="1")
    stored("z.bin").unlink()
    assert "OK: 4 files" in fhash("verify", "repo").err
    stored("models/a.bin").unlink()
    for damage in (rot, os.remove):
        damage("repo/models/a.bin")
        assert "models/a.bin: not checked" in fhash("verify", "repo", code=2).err


def test_an_index_that_cannot_be_read_is_an_error():
    repository()
    git("update-index", "--split-index")
    assert "--no-split-index" in fhash("verify", "repo", code=2).err
    os.truncate("repo/.git/index", 10)
    result = fhash("verify", "repo", code=2)
    assert "index: is cut short" in result.err and "1 error, 3 files checked" in result.err


def test_a_repository_without_objects_is_no_store():
    os.mkdir("repo")
    git("init")
    git("lfs", "install", "--local")
    assert "has no manifest.json" in fhash("verify", "repo", code=2).err


def test_lost_attributes_hide_no_lost_object():
    repository()
    assert "only the files in git-lfs" in " ".join(fhash("verify", "repo").err.split())
    os.remove(stored("z.bin"))
    os.remove("repo/.gitattributes")
    assert ".gitattributes: is gone" in fhash("verify", "repo", code=2).err
