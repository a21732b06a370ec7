"""What an install prefix and the Debian package hold, and that it works where it lands."""

import gzip
import hashlib
import os
import re
from pathlib import Path

import pytest

from harness import FHASH, PROJECT, make_tree, needs, rot, run, unsanitized
from installing import debian_package, install, installable, packageable

pytestmark = [installable, unsanitized]

SCRIPTS = PROJECT / "scripts"
HOOKS = {
    "boot/boot-gate": "share/fhash/boot-gate",
    "boot/initramfs-tools-hook": "share/initramfs-tools/hooks/fhash",
    "boot/initramfs-tools-script": "share/initramfs-tools/scripts/init-bottom/fhash",
    "boot/dracut-module-setup.sh": "lib/dracut/modules.d/90fhash/module-setup.sh",
    "boot/dracut-hook.sh": "lib/dracut/modules.d/90fhash/fhash.sh",
    "apt/fhash-apt-hook": "share/fhash/apt-hook",
    "apt/90fhash": "share/fhash/90fhash.apt.conf",
}
# A licence, a changelog and a maintainer's address are for the project's owner to give.
EXCUSED = {"no-copyright-file", "no-changelog", "malformed-contact"}


def check_pages(prefix, suffix, decode):
    for page in (PROJECT / "manpages").iterdir():
        installed = prefix / f"share/man/man{page.suffix[1:]}/{page.name}{suffix}"
        assert decode(installed.read_bytes()) == page.read_bytes()


def check_scripts(prefix, final_prefix):
    places = {SCRIPTS / source: place for source, place in HOOKS.items()}
    places |= {unit: f"lib/systemd/system/{unit.name}" for unit in SCRIPTS.glob("systemd/*")}
    for source, place in places.items():
        text = re.sub("/usr(?=/(bin|share)/fhash)", str(final_prefix), source.read_text())
        assert (prefix / place).read_text() == text
        assert os.access(prefix / place, os.X_OK) == text.startswith("#!"), place
    for rules in SCRIPTS.glob("rules/*.rules"):
        assert (prefix / "share/fhash" / rules.name).read_bytes() == rules.read_bytes()


def check_contents(prefix, program):
    """`program` is where the units must expect fhash."""
    check_scripts(prefix, Path(program).parents[1])
    assert (prefix / "share/bash-completion/completions/fhash").is_file()
    assert (prefix / "share/fish/vendor_completions.d/fhash.fish").is_file()
    assert len(list(prefix.glob("share/zsh/*/_fhash"))) == 1
    assert (prefix / "lib/systemd/system/fhash-scrub@.timer").is_file()
    for unit in ("fhash-scrub@.service", "fhash-boot@.service"):
        assert f"\nExecStart={program} " in (prefix / "lib/systemd/system" / unit).read_text()
    assert f" root {program} " in (prefix / "share/doc/fhash/examples/fhash.cron").read_text()
    changes = (prefix / "share/doc/fhash/docs/CHANGELOG.md").read_text()
    assert f"\n## {run(FHASH, '--version').text.split()[1]}\n" in changes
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
    assert (prefix / "libexec/fhash/b2sum").resolve() == prefix / "bin/fhash"


def test_a_prefix():
    prefix = install("prefix")
    check_contents(prefix, prefix / "bin/fhash")
    check_pages(prefix, "", bytes)
    check_main_job(prefix)


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    return debian_package(tmp_path_factory.mktemp("package"))


@packageable
def test_the_installed_size_is_true(package):
    rows = [line.split() for line in run("dpkg-deb", "-c", package).text.splitlines()]
    sizes = [(int(row[2]) + 1023) // 1024 if row[0][0] == "-" else 1 for row in rows[1:]]
    assert int(run("dpkg-deb", "-f", package, "Installed-Size").text) == sum(sizes)
    assert {row[1] for row in rows} == {"root/root"}


@packageable
@needs("lintian")
def test_lintian_finds_no_error(package):
    findings = run("lintian", "--fail-on", "none", package).text
    assert set(re.findall(r"^E: fhash: (\S+)", findings, re.M)) == EXCUSED, findings


@packageable
def test_the_debian_package(package):
    run("dpkg-deb", "-x", package, "root")
    prefix = Path("root/usr").resolve()
    assert [path.name for path in prefix.parent.iterdir()] == ["usr"]
    check_contents(prefix, "/usr/bin/fhash")
    check_pages(prefix, ".gz", gzip.decompress)
    check_main_job(prefix)
    assert (prefix / "share/zsh/vendor-completions/_fhash").is_file()

    # With no maintainer scripts, installing it enables nothing.
    run("dpkg-deb", "-e", package, "control")
    assert {path.name for path in Path("control").iterdir()} == {"control", "md5sums"}
    run("md5sum", "--check", "--quiet", Path("control/md5sums").resolve(), cwd="root")

    libraries = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", FHASH).text)
    if not libraries:
        pytest.skip("a static program has no dependencies")
    depends = set(re.findall(r"[^\s,]+", run("dpkg-deb", "-f", package, "Depends").text))
    for library in libraries:
        owners = re.findall(r"^[^:]+", run("dpkg-query", "-S", f"*/{library}").text, re.M)
        assert depends.intersection(owners), library
