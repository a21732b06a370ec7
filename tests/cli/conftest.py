import collections
import os
import tempfile
import zlib

import pytest

pytest.register_assert_rewrite("harness")
# /tmp may be in memory, where no copy counts as proven.
tempfile.tempdir = os.environ.setdefault("TMPDIR", "/var/tmp")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)


def pytest_collection_modifyitems(config, items):
    """A sanitized program is ten times slower, so it gets a fixed fifth of each test's cases."""
    if not os.environ.get("FHASH_SANITIZE") or os.environ.get("FHASH_THOROUGH"):
        return
    tests = collections.defaultdict(list)
    for item in items:
        tests[item.nodeid.partition("[")[0]].append(item)
    left_out = []
    for cases in tests.values():
        cases.sort(key=lambda case: zlib.crc32(case.name.encode()))
        left_out += cases[(len(cases) + 4) // 5 :]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]
