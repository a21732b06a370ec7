"""Past a limit comes a quick and clear refusal, in little memory, however long the input is."""

import subprocess

import pytest

from harness import fhash, make_tree, unsanitized, write

pytestmark = unsanitized
CONFINED = {"under": ("prlimit", f"--as={256 * 2**20}"), "timeout": 20}
HEAD = '{"format":"fhash-manifest","version":1,"entries":['


@pytest.mark.parametrize(
    ("command", "start", "filler", "message"),
    [
        ("verify -", "", "a", "longer than"),
        ("verify -", HEAD + '{"path":"', "a", "longer than"),
        ("verify -", HEAD, "[", "nested deeper"),
        ("verify -", '{"scope":', "[", "nested deeper"),
        ("verify -", HEAD, " ", "white space"),
        ("diff - m.json", "", "a", "longer than"),
        ("convert -", "", "a", "longer than"),
        ("sum --files-from -", "", "a", "longer than"),
        ("sum t --exclude-from -", "", "a", "longer than"),
        ("sum t --exclude-from -", "", "\n", "longer than"),
        ("sum t -o x --rules -", "", "\n", "may have only"),
        ("sum t -o x --sign /dev/stdin", "", "a", "too large"),
    ],
)
def test_endless_input(command, start, filler, message):
    make_tree("t", {"a": "1"})
    fhash("sum", "t", "-o", "m.json")
    endless = ["sh", "-c", 'printf %s "$0"; exec tr "\\0" "$1" </dev/zero', start, filler]
    with subprocess.Popen(endless, stdout=subprocess.PIPE) as source:
        assert message in fhash(*command.split(), stdin=source.stdout, code=2, **CONFINED).err
        source.kill()


def test_brackets_in_a_state_file():
    make_tree("t", {"a": "1"})
    fhash("sum", "t", "-o", "m.json")
    write("state", '{"damage":' + "[" * 200_000)
    assert "nested deeper" in fhash("verify", "m.json", "--state", "state", code=2, **CONFINED).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sum", "-j", "1025"], "1024"),
        (["sum", "-j", "9" * 30], "1024"),
        (["sum", "--bwlimit", "99999999P"], "not a size"),
        (["sum", "--exclude", "a" * 5000, "."], "longer than"),
        (["dedup", "--chunk", "65M"], "64"),
    ],
)
def test_options_past_their_limit(arguments, message):
    assert message in fhash(*arguments, code=2, **CONFINED).err


def test_a_pattern_cannot_make_matching_explode():
    write("t/" + "a/" * 40 + "a" * 200, "")
    patterns = ["--exclude", "**/a/" * 30 + "b", "--exclude", "*a" * 60 + "b"]
    assert len(fhash("sum", "t", *patterns, **CONFINED).text.splitlines()) == 1


def test_more_jobs_than_memory_allows_still_do_the_work():
    make_tree("t", {str(i): "x" for i in range(300)})
    result = fhash("sum", "t", "-j", "1024", code=None, **CONFINED)
    assert len(result.text.splitlines()) == 300 if result.code == 0 else "memory" in result.err


@pytest.mark.parametrize(("pattern", "most"), [("name-{}", 100_000), ("*.{}", 10_000)])
def test_the_number_of_exclude_patterns(pattern, most):
    make_tree("t", {"a": "1", pattern.format(7): "2"})
    patterns = "".join(pattern.format(number) + "\n" for number in range(most)).encode()
    fhash("sum", "t", "--exclude-from", "-", "-o", "m.json", stdin=patterns)
    assert "OK: 1 file" in fhash("verify", "m.json").err
    more = patterns + b"*.more\n"
    assert "may be only" in fhash("sum", "t", "--exclude-from", "-", stdin=more, code=2).err
