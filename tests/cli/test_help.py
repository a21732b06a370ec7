"""-h fits one screen, and --help has everything."""

import pytest

from harness import fhash
from help_text import commands, options_of

WORDS = [[], *([command] for command in commands())]


def name_of(words):
    return " ".join(["fhash", *words])


@pytest.mark.parametrize("words", WORDS, ids=name_of)
def test_short_help_leaves_a_line_of_the_screen_for_the_prompt(words):
    lines = fhash(*words, "-h").text.splitlines()
    assert len(lines) < 24
    assert lines[lines.index("Examples:") + 1].startswith("  " + name_of(words))


@pytest.mark.parametrize("option", ["-h", "--help"])
@pytest.mark.parametrize("words", WORDS, ids=name_of)
def test_no_line_is_wider_than_80_columns(words, option):
    assert [line for line in fhash(*words, option).text.splitlines() if len(line) > 80] == []


@pytest.mark.parametrize("command", commands())
def test_short_help_has_some_options_and_all_that_its_examples_use(command):
    main = options_of(command, "-h")
    assert set() < main < options_of(command)
    examples = fhash(command, "-h").text.partition("Examples:\n")[2].partition("\n\n")[0]
    used = {word for word in examples.split() if word.startswith("-")}
    assert used <= main


def test_help_is_given_before_any_option_is_acted_on():
    assert fhash("sum", "--rules", "absent", "-qh").text == fhash("sum", "-h").text
    assert fhash("help", "sum").text == fhash("sum", "--help").text


def test_a_value_or_an_operand_asks_for_no_help():
    assert fhash("sum", "--exclude-from", "-h", code=2).text == ""
    assert fhash("sum", "--", "--help", code=2).text == ""
