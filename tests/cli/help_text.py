"""The commands and options that the program's own help names."""

import re

from harness import fhash


def commands():
    table = fhash("--help").text.partition("Commands:\n")[2].partition("\n\n")[0]
    names = [line.split()[0] for line in table.splitlines()]
    assert "sum" in names
    return names


def options_of(command, help_option="--help"):
    rows = re.findall(r"^  (?:(-\w), | {4})(--[\w-]+)", fhash(command, help_option).text, re.M)
    assert rows
    return {name for row in rows for name in row if name}
