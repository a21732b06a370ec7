"""The completion scripts, each in its own shell."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest

from harness import FHASH, PROJECT, fhash, needs, run, write
from help_text import commands, options_of

SCRIPTS = PROJECT / "scripts/completions"
ENVIRONMENT = {"PATH": f"{Path(FHASH).parent}:{os.environ['PATH']}", "TERM": "dumb"}


def after_tab_on_a_terminal(shell, setup, lines):
    """Types each line and a tab, then has the shell print the line in place of running it."""
    write("setup", setup + "\nPS1=; echo READY\n")
    leader, follower = pty.openpty()
    streams = {"stdin": follower, "stdout": follower, "stderr": follower}
    env = {**os.environ, **ENVIRONMENT, "HOME": os.getcwd()}

    def answer(keys, pattern):
        os.write(leader, keys.encode())
        seen = ""
        while not (found := re.search(pattern, seen)):
            assert select.select([leader], [], [], 60)[0], seen
            seen += os.read(leader, 4096).decode()
        return found

    with subprocess.Popen(["setsid", "--ctty", *shell], env=env, **streams) as process:
        try:
            answer(". ./setup\n", "READY")
            show = "\x01printf '<%s>' BEGIN \x05 END\n"
            words = [answer(f"{line}\t{show}", "<BEGIN><(.*)><END>")[1] for line in lines]
            return [found.replace("><", " ") for found in words]
        finally:
            process.kill()
            os.close(leader)
            os.close(follower)


def bash(lines):
    return after_tab_on_a_terminal(["bash", "--norc", "-i"], f". '{SCRIPTS}/fhash.bash'", lines)


def zsh(lines):
    setup = f"bindkey -e; fpath=('{SCRIPTS}' $fpath); autoload compinit; compinit -u -D"
    return after_tab_on_a_terminal(["zsh", "-f", "-i"], setup, lines)


def fish(lines):
    def completed(line):
        script = "source $argv[1]; complete -C $argv[2]"
        env = {**ENVIRONMENT, "HOME": os.getcwd()}
        offers = run("fish", "--no-config", "-c", script, SCRIPTS / "fhash.fish", line, env=env)
        return line.rpartition(" ")[0] + " " + offers.text.split()[0]

    return [completed(line) for line in lines]


@pytest.mark.parametrize(
    "shell", [pytest.param(shell, marks=needs(shell.__name__)) for shell in (bash, zsh, fish)]
)
def test_commands_options_values_and_files(shell):
    write("notes.txt", "")
    expected = {
        "fhash veri": "fhash verify",
        "fhash --vers": "fhash --version",
        "fhash verify --pubk": "fhash verify --pubkey",
        "fhash sum --io mm": "fhash sum --io mmap",
        "fhash sum --format=hash": "fhash sum --format=hashdeep",
        "fhash sum -a fsv": "fhash sum -a fsverity",
        "fhash verify --ignore add": "fhash verify --ignore added",
        "fhash verify --ignore added,mov": "fhash verify --ignore added,moved",
        "fhash diff --ignore=added,moved,mi": "fhash diff --ignore=added,moved,missing",
        "fhash sum -a md5,fsv": "fhash sum -a md5,fsverity",
        "fhash sum --kernel port": "fhash sum --kernel portable",
        "fhash sum --xattrs note": "fhash sum --xattrs notes.txt",
        "fhash verify --pubkey note": "fhash verify --pubkey notes.txt",
    }
    assert shell(list(expected)) == list(expected.values())


def offered(*words):
    return {line.split("\t")[0] for line in fhash("--complete", *words).text.splitlines()}


def test_every_command_and_option_is_offered():
    assert offered("") == set(commands())
    for command in commands():
        assert offered(command, "-") == options_of(command)


def test_only_files_are_offered_after_two_dashes():
    assert offered("sum", "--", "-") == set()


def test_an_option_offers_its_own_values():
    assert offered("sum", "--io", "") == {"auto", "mmap", "read"}
    assert offered("dedup", "--apply=") == {"--apply=reflink", "--apply=hardlink", "--apply=move"}
    assert offered("sum", "--io", "auto,") == {"auto", "mmap", "read"}
    assert offered("sum", "--output", "") == set()
    algorithms = fhash("info", "--json").json["algorithms"]
    assert offered("bench", "-a", "") == {algorithm["name"] for algorithm in algorithms}
    kernels = [kernel for algorithm in algorithms for kernel in algorithm["kernels"]]
    assert offered("bench", "--kernel", "") == {k["name"] for k in kernels if k["supported"]}
