import os
import random
from pathlib import Path

import pytest

from harness import FHASH, fhash, make_tree, unsanitized

PRELOAD = Path(FHASH).parent / "tests/libshort_io.so"


@unsanitized
@pytest.mark.skipif(not PRELOAD.exists(), reason="the tests' preload library is not built")
@pytest.mark.parametrize(
    "command",
    [
        "sum t - --io read",
        "sum t - --io read -a fsverity",
        "sum t --format json",
        "verify m.json --pubkey k.pub -v",
        "dedup t --io read --json",
        "dedup t --io read --json --chunk 4K,cdc:4K",
    ],
)
def test_short_reads_and_writes_change_nothing(command):
    noise = random.Random(3).randbytes(3_000_000)
    make_tree("t", {f"{i}{twin}": noise[: 7**i] for i in range(9) for twin in "ab"})
    fhash("keygen", "-o", "k", "--no-password")
    fhash("sum", "t", "-o", "m.json", "--sign", "k.key")
    fixed = {"SOURCE_DATE_EPOCH": "1"}
    whole = fhash(*command.split(), stdin=noise, env=fixed)
    short = fhash(*command.split(), stdin=noise, env={**fixed, "LD_PRELOAD": os.fspath(PRELOAD)})
    assert short.out == whole.out != b"" and "preload" not in short.err
