"""What an install prefix and the Debian package hold, and that it works where it lands."""

import hashlib
import re
from pathlib import Path

import pytest

from harness import FHASH, PROJECT, make_tree, needs, rot, run, unsanitized
from installing import BUILD, install, installable

pytestmark = [installable, unsanitized]


def check_contents(prefix, program):
    """`program` is where the units must expect fhash."""
    for page in (PROJECT / "manpages").iterdir():
        assert (prefix / f"share/man/man{page.suffix[1:]}" / page.name).is_file()
    assert (prefix / "share/bash-completion/completions/fhash").is_file()
    assert (prefix / "share/fish/vendor_completions.d/fhash.fish").is_file()
    assert len(list(prefix.glob("share/zsh/*/_fhash"))) == 1
    assert (prefix / "lib/systemd/system/fhash-scrub@.timer").is_file()
    for unit in ("fhash-scrub@.service", "fhash-boot@.service"):
        assert f"\nExecStart={program} " in (prefix / "lib/systemd/system" / unit).read_text()
    assert f" root {program} " in (prefix / "share/doc/fhash/examples/fhash.cron").read_text()
    assert [path.name for path in (prefix / "bin").iterdir()] == ["fhash"]


def check_main_job(prefix):
    make_tree("tree", {"a": "one", "b/c": "two"})
    run(prefix / "bin/fhash", "sum", "tree", "-o", "manifest.json")
    run(prefix / "bin/fhash", "verify", "manifest.json")
    rot("tree/b/c")
    verdicts = run(prefix / "bin/fhash", "verify", "manifest.json", "--json", code=1).verdicts
    assert verdicts == {"b/c": "corrupt"}

    for algorithm in ("sha256", "sha224", "sha384", "sha512", "sha1", "md5"):
        link = prefix / f"libexec/fhash/{algorithm}sum"
        assert link.resolve() == prefix / "bin/fhash"
        assert run(link, "tree/a").text == f"{hashlib.new(algorithm, b'one').hexdigest()}  tree/a\n"


def test_a_prefix():
    prefix = install("prefix")
    check_contents(prefix, prefix / "bin/fhash")
    check_main_job(prefix)


@needs("cpack", "dpkg-deb", "dpkg-shlibdeps", "file", "objdump")
def test_the_debian_package():
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (package,) = Path.cwd().glob("fhash_*.deb")
    run("dpkg-deb", "-x", package, "root")
    prefix = Path("root/usr").resolve()
    assert [path.name for path in prefix.parent.iterdir()] == ["usr"]
    check_contents(prefix, "/usr/bin/fhash")
    check_main_job(prefix)
    assert (prefix / "share/zsh/vendor-completions/_fhash").is_file()

    # With no maintainer scripts, installing it enables nothing.
    run("dpkg-deb", "-e", package, "control")
    assert {path.name for path in Path("control").iterdir()} == {"control", "md5sums"}

    libraries = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", FHASH).text)
    if not libraries:
        pytest.skip("a static program has no dependencies")
    depends = set(re.findall(r"[^\s,]+", run("dpkg-deb", "-f", package, "Depends").text))
    for library in libraries:
        owners = re.findall(r"^[^:]+", run("dpkg-query", "-S", f"*/{library}").text, re.M)
        assert depends.intersection(owners), library
