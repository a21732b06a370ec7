"""--shard, and joining shards with convert."""

import json
import os
from pathlib import Path

import pytest

from harness import FHASH, fhash, make_tree, needs, rot, run, write

FILES = {f"d{n % 5}{'/.'[n % 2]}f{n}": str(n) for n in range(40)}
SHARDS = [f"shard{k}.json" for k in (1, 2, 3)]


@pytest.fixture(autouse=True)
def tree(in_a_folder_of_its_own, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    make_tree("data", FILES)
    os.symlink("nowhere", "data/link")
    fhash("sum", "data", "-o", "whole.json")
    for k, name in enumerate(SHARDS, 1):
        fhash("sum", "data", "--shard", f"{k}/3", "-o", name)


@needs("parallel")
def test_the_recipe_for_gnu_parallel():
    def parallel(command, **options):
        path = f"{Path(FHASH).parent}:{os.environ['PATH']}"
        words = f"parallel {command} ::: 1 2 3 4".split()
        return run(*words, env={"PATH": path, "HOME": os.getcwd()}, **options)

    for name in SHARDS:
        os.remove(name)
    parallel("fhash sum data --shard {}/4 -o shard{}.json")
    fhash("convert", *Path().glob("shard?.json"), "-o", "manifest.json")
    assert Path("manifest.json").read_bytes() == Path("whole.json").read_bytes()
    parallel("fhash verify manifest.json --shard {}/4")
    rot("data/d0/f0")
    result = parallel("fhash verify manifest.json --json --shard {}/4", code=1)
    assert result.verdicts == {"d0/f0": "corrupt"}


def test_shards_join_after_a_run_that_changed_only_one():
    make_tree("data", {"new": "file"})
    for k, name in enumerate(SHARDS, 1):
        fhash("sum", "data", "--shard", f"{k}/3", "-o", name)
    assert fhash("convert", *SHARDS, "--format", "json").json["generation"] == 2


def test_joining_in_any_order_takes_the_earliest_time():
    fhash("sum", "data", "--shard", "2/3", "-o", SHARDS[1], env={"SOURCE_DATE_EPOCH": "60"})
    joined = fhash("convert", *reversed(SHARDS), "--format", "json").json
    whole = json.loads(Path("whole.json").read_bytes())
    assert joined == {**whole, "created": "1970-01-01T00:01:00Z"}
    assert fhash("convert", *SHARDS).out == fhash("convert", "whole.json").out


def refusal(*shards):
    result = fhash("convert", *shards, "-o", "out.json", code=2)
    assert not Path("out.json").exists()
    return result.err


def test_a_missing_or_repeated_shard():
    assert "2/3 is missing" in refusal(SHARDS[0])
    assert "2/3 is missing" in refusal(SHARDS[0], SHARDS[2])
    assert "1/3 is repeated" in refusal(*SHARDS, SHARDS[0])


@pytest.mark.parametrize(
    ("arguments", "what"),
    [
        ("data --shard 3/4", "number of shards"),
        ("data", "number of shards"),
        ("data --shard 3/3 -a sha512", "algorithm"),
        ("data/d0 --shard 3/3", "root"),
        ("data --shard 3/3 --exclude f1", "scope"),
    ],
)
def test_a_foreign_shard(arguments, what):
    os.remove(SHARDS[2])
    fhash("sum", *arguments.split(), "-o", SHARDS[2])
    assert f"another {what}" in refusal(*SHARDS)


def test_a_relabelled_or_cut_shard():
    third = Path(SHARDS[2]).read_text()
    write(SHARDS[2], Path(SHARDS[0]).read_text().replace('"1/3"', '"3/3"'))
    assert "does not belong" in refusal(*SHARDS)
    write(SHARDS[2], third[:-30])
    assert SHARDS[2] in refusal(*SHARDS)


@pytest.mark.parametrize("name", ["few.txt", "few.json"])
def test_shards_of_verify_cover_each_file_once_and_may_be_empty(name):
    fhash("sum", "data/d1.f1", "data/d3.f3", "-o", name)
    runs = [fhash("verify", name, "--json", "-v", "--shard", f"{k}/5") for k in range(1, 6)]
    seen = [Path(path).name for result in runs for path in result.verdicts]
    assert sorted(seen) == ["d1.f1", "d3.f3"]

    os.remove("data/d1.f1")
    os.remove("data/d3.f3")
    for k, before in enumerate(runs, 1):
        code = 2 if before.verdicts else 0
        fhash("verify", name, "--ignore", "missing", "--shard", f"{k}/5", code=code)


def test_a_shard_of_an_empty_input_is_no_success():
    os.mkdir("empty")
    fhash("sum", "empty", "-o", "empty.json")
    write("empty.txt", "")
    for name in ["empty.json", "empty.txt"]:
        fhash("verify", name, "--shard", "1/2", code=2)
