"""Runs the commands of a page of docs/recipes as they stand, with their absolute paths moved."""

import os
import re
from pathlib import Path

from harness import FHASH, PROJECT, run

RECIPES = PROJECT / "docs/recipes"
STEPS = re.compile(r"```sh\n(.*?)```|<!-- test: (\w+) -->", re.DOTALL)


def commands_in(block):
    """A command goes on in the next line after a backslash or &&."""
    return re.split(r"(?<!\\)(?<!&&)\n", block.strip())


def with_exit_codes_checked(block):
    """Each command must exit 0, or as its comment says: `# exits 1`. `sh -e` is not enough, since
    it lets the first half of `a && b` fail."""
    script = ["set +e"]
    for command in commands_in(block):
        code = stated[1] if (stated := re.search(r"# exits (\d)", command)) else 0
        complain = f'echo "exit $code, where the recipe has {code}" >&2; exit 99'
        script += [command, f"code=$?; [ $code = {code} ] || {{ {complain}; }}"]
    return "\n".join(script)


def steps_of(page):
    """Each is a script and "", or "" and the name of an event."""
    steps = STEPS.findall((RECIPES / f"{page}.md").read_text())
    return [(block and with_exit_codes_checked(block), event) for block, event in steps]


def follow(page, **events):
    """Returns the words of each line that the commands print."""
    environment = {"PATH": f"{Path(FHASH).parent}:{os.environ['PATH']}", "HOME": os.getcwd()}
    printed = ""
    for script, event in steps_of(page):
        if event:
            events[event]()
            continue
        moved = re.sub(
            r"(?<=[ >=])/(etc|usr|var|srv|mnt|media|run|home)\b", rf"{os.getcwd()}/\1", script
        )
        printed += run("sh", "-c", moved, env=environment).text
    return [line.split() for line in printed.splitlines()]
