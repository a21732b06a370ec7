"""The static program needs nothing around it. FHASH_STATIC_BINARY names it."""

import os
import shutil
from pathlib import Path

import pytest

from harness import as_root, make_tree, needs, rot, run

STATIC = os.environ.get("FHASH_STATIC_BINARY") and os.path.abspath(
    os.environ["FHASH_STATIC_BINARY"]
)

pytestmark = [
    pytest.mark.skipif(not STATIC, reason="FHASH_STATIC_BINARY is not set"),
    as_root,
    needs("unshare", "mount", "chroot"),
]

# The mounts end with their namespace.
IN_READ_ONLY_ROOT = """
mount --bind root root && mount -o remount,bind,ro root && ! touch root/probe 2>/dev/null || exit 99
exec chroot root /fhash "$@"
"""


def verify_in_the_root(code):
    arguments = ("verify", "/base.json", "--root", "/data", "--pubkey", "/host.pub", "--json")
    private = ("unshare", "--mount", "--propagation", "private")
    return run(*private, "sh", "-c", IN_READ_ONLY_ROOT, "sh", *arguments, code=code)


def test_a_signed_manifest_in_an_empty_read_only_root():
    if run("unshare", "--mount", "true", code=None).code != 0:
        pytest.skip("cannot make a mount namespace")
    make_tree("root/data", {"small": "text", "folder/big": os.urandom(3 << 20)})
    shutil.copy(STATIC, "root/fhash")
    run(STATIC, "keygen", "-o", "host", "--no-password")
    run(STATIC, "sum", "root/data", "-o", "root/base.json", "--sign", "host.key")
    shutil.copy("host.pub", "root")

    assert verify_in_the_root(0).json_lines[-1]["summary"]["ok"] >= 2
    rot("root/data/folder/big")
    assert verify_in_the_root(1).verdicts == {"folder/big": "corrupt"}
    manifest = Path("root/base.json")
    manifest.write_text(manifest.read_text().replace('"small"', '"other"'))
    assert verify_in_the_root(3).verdicts == {}


def test_it_says_that_it_reads_no_tar():
    make_tree("t", {"a": "a"})
    run("tar", "-cf", "t.tar", "t")
    assert "the static fhash reads no tar" in run(STATIC, "sum", "t.tar/", code=2).err
