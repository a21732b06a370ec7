"""The man pages name the options that exist, and no others."""

import re
import shutil
from pathlib import Path

import pytest

from harness import FHASH, PROJECT, needs, run
from help_text import commands, options_of

MANUAL = PROJECT / "manpages"
PAGES = sorted(path.name for path in MANUAL.glob("*.[1-8]"))
WRITER = PROJECT / "scripts/write-man-options"
OPTION = r"(?<![\w-])--?\w[\w-]*"


def options_in(page):
    """Those that head a .TP item."""
    heads = re.findall(r"^\.T[PQ]\b.*\n(.*)", (MANUAL / page).read_text(), re.M)
    plain = (re.sub(r"^\.\w+ |\\f[BIRP]|\\[&%]", "", head).replace("\\-", "-") for head in heads)
    return {
        name
        for head in plain
        if head.lstrip('"').startswith("-")
        for name in re.findall(OPTION, head)
    }


@pytest.mark.parametrize("command", commands())
def test_a_command_has_a_page_with_exactly_its_options(command):
    real, documented = options_of(command), options_in(f"fhash-{command}.1")
    assert documented - real == set(), "documented, but not there"
    assert real - documented - options_in("fhash.1") == set(), "not documented"


def test_the_option_lists_are_those_of_the_option_table():
    run(WRITER, "--check", FHASH)


def test_a_stale_option_list_is_found_and_rewritten():
    page = shutil.copytree(MANUAL, Path("pages")) / "fhash-log.1"
    fresh = page.read_text()
    page.write_text(fresh.replace("Print JSON", "Print XML"))
    assert "stale: fhash-log.1;" in run(WRITER, "--check", "--pages", "pages", FHASH, code=1).err
    assert page.read_text() != fresh
    run(WRITER, "--pages", "pages", FHASH)
    assert page.read_text() == fresh


@pytest.mark.parametrize("command", commands())
def test_a_page_shows_a_use_of_its_command_before_the_options(command):
    opening = (MANUAL / f"fhash-{command}.1").read_text().partition(".SH OPTIONS")[0]
    assert f".EX\nfhash {command}" in opening


def test_the_main_page_leads_to_every_page():
    text = (MANUAL / "fhash.1").read_text().replace("\\-", "-")
    assert [page for page in PAGES if Path(page).stem not in text] == []


def test_no_page_is_for_a_command_that_does_not_exist():
    expected = {"fhash.1", *(f"fhash-{command}.1" for command in commands())}
    assert {page for page in PAGES if page.endswith(".1")} <= expected


def test_the_drop_in_page_has_exactly_its_options():
    text = run(Path(FHASH).parent / "libexec/fhash/b2sum", "--help").text
    rows = re.findall(r"^  (?:-\w, | {4})--[\w-]+", text, re.M)
    assert options_in("fhash-coreutils.7") == set(re.findall(OPTION, " ".join(rows)))


@needs("mandoc")
@pytest.mark.parametrize("page", PAGES)
def test_mandoc_finds_no_fault(page):
    findings = run("mandoc", "-Tlint", MANUAL / page, code=None)
    # Whether another page is installed says nothing of this one.
    faults = [line for line in findings.text.splitlines() if "referenced manual" not in line]
    assert (faults, findings.err) == ([], "")
