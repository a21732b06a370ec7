"""A small tree that is recorded under rules."""

from harness import (
    fhash,
    make_tree,
    write,
)

FILES = ("etc/a", "data/a", "data/sub/b", "log/app.log", "tmp/a", "my files/a")
TICK = 0.02  # of the clock that stamps files, at most


def record(rules, *options):
    make_tree("t", {name: f"{name}\n" for name in FILES})
    fhash("sum", "t", "--rules", write("rules", rules), "-o", "m.json", *options)


def found():
    result = fhash("verify", "m.json", "--json", code=None)
    assert result.code == (1 if result.verdicts else 0), result.err
    return result.verdicts


def append(path, text="more\n"):
    with open(path, "a") as file:
        file.write(text)
