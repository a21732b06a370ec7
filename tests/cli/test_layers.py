"""scripts/check-layers, on made-up trees that have the project's own table of layers."""

from pathlib import Path

import pytest

from harness import PROJECT, run


def check(source, header, spelling=None):
    """Checks a tree in which `source` includes `header`."""
    files = {
        "lib/CMakeLists.txt": (PROJECT / "lib/CMakeLists.txt").read_text(),
        header: "",
        source: f'#include <vector>\n#include "{spelling or header.removeprefix("lib/")}"\n',
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return run(PROJECT / "scripts/check-layers", ".", code=None)


@pytest.mark.parametrize(
    ("folder", "included"),
    [
        ("lib/base", "lib/base"),
        ("lib/hash", "kernels/portable"),
        ("lib/walk", "lib/base"),
        ("lib/compare", "lib/entry"),
        ("lib/record", "lib/fs"),
        ("app/cli", "lib/dedup"),
    ],
)
def test_an_include_may_point_down(folder, included):
    result = check(f"{folder}/a.cpp", f"{included}/b.hpp")
    assert (result.code, result.text) == (0, "")


@pytest.mark.parametrize(
    ("folder", "included"),
    [
        ("lib/base", "lib/fs"),
        ("kernels", "lib/base"),
        ("lib/fs", "kernels"),
        ("lib/walk", "lib/manifest"),
        ("lib/compare", "lib/baseline"),
        ("lib/record", "lib/dedup"),
        ("lib/record", "app/cli"),
    ],
)
def test_an_include_may_not_point_up_or_sideways(folder, included):
    result = check(f"{folder}/a.hpp", f"{included}/b.hpp")
    assert result.code == 1
    assert result.text.startswith(f"{folder}/a.hpp:2: {Path(folder).name} may not include ")


@pytest.mark.parametrize("spelling", ["../fs/b.hpp", "lib/fs/b.hpp", "base/../fs/b.hpp"])
def test_another_spelling_of_the_path_is_caught_too(spelling):
    assert "base may not include" in check("lib/base/a.cpp", "lib/fs/b.hpp", spelling).text


def test_a_folder_must_be_declared():
    result = check("lib/stray/a.cpp", "lib/base/b.hpp")
    assert result.code == 1
    assert "declares no layer stray" in result.text
