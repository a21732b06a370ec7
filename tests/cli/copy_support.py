"""Running copy, and looking at what it made."""

from container_support import digests_of
from harness import fhash


def copy(*options, source="card", to=("A",), **expected):
    result = fhash(
        "copy", source, *(word for one in to for word in ("--to", one)), *options, **expected
    )
    last = result.text.splitlines()[-1:]
    assert (result.code == 0) == any("may be erased" in line for line in last), result.text
    return result


def files_in(folder):
    return {k: v for k, v in digests_of(folder).items() if not k.startswith("manifest.json")}
