"""The script behind the initramfs hooks, on a made-up root. tests/system boots it for real."""

import os
import shutil
from pathlib import Path

import pytest

import mounting
from harness import FHASH, PROJECT, fhash, make_tree, rot, run, write

SCRIPT = PROJECT / "scripts/boot/boot-gate"
MANIFEST = "root/var/lib/fhash/host.json"
SETTINGS = "baseline=host\nmode=enforce\n"
PASSED = "fhash: boot gate: passed"


@pytest.fixture(autouse=True)
def signed_root(in_a_folder_of_its_own):
    files = ["etc/passwd", "usr/bin/ls", "usr/sbin/init", "usr/lib/a b/x", "usr/share/a b/x"]
    make_tree("root", {name: name for name in files})
    os.symlink("usr/sbin", "root/sbin")
    os.makedirs("root/var/lib/fhash")
    os.makedirs("root/etc/fhash")
    fhash("keygen", "-o", "host", "--no-password")
    shutil.copy("host.pub", "root/etc/fhash")
    record("root/etc", "root/usr")
    os.symlink(FHASH, "program")
    text = SCRIPT.read_text().replace("/usr/bin/fhash", os.path.abspath("program"))
    write("boot-gate", text).chmod(0o755)


def record(*operands):
    fhash("sum", *operands, "--exclude", "boot.conf", "-o", MANIFEST, "--sign", "host.key")


def replace_program(commands):
    os.remove("program")
    write("program", f"#!/bin/sh\n{commands}\n").chmod(0o755)


def pack(settings=SETTINGS, code=0):
    write("root/etc/fhash/boot.conf", settings)
    return run("./boot-gate", "pack", os.path.abspath("root"), "initramfs", code=code).err


def check(words="", code=0, log="log"):
    """With the root mounted elsewhere, and with no program on the PATH but timeout."""
    if words is not None:
        write("cmdline", f"root=/dev/vda * {words} ro\n")
    if not os.path.exists("bin"):
        os.mkdir("bin")
        os.symlink(shutil.which("timeout"), "bin/timeout")
    os.rename("root", "sysroot")
    try:
        command = ("initramfs/boot-gate", "check", os.path.abspath("sysroot"), "cmdline", log)
        return run(*command, env={"PATH": os.path.abspath("bin")}, code=code).err
    finally:
        os.rename("sysroot", "root")


def logged():
    return Path("log").read_text().splitlines()


def test_a_clean_root_passes():
    assert pack() == ""
    assert PASSED in check()
    assert logged()[-1] == PASSED


def sign_with_another_key():
    fhash("keygen", "-o", "other", "--no-password")
    shutil.copy("other.pub", "root/etc/fhash/host.pub")
    fhash("sum", "root/etc", "root/usr", "-o", MANIFEST, "--sign", "other.key")


def link_the_manifests_folder():
    os.rename("root/var/lib/fhash", "outside")
    os.symlink(os.path.abspath("outside"), "root/var/lib/fhash")


def put_in_the_manifests_place(make):
    os.remove(MANIFEST)
    make(MANIFEST)


FAILURES = {
    "changed": (lambda: rot("root/usr/bin/ls"), "usr/bin/ls"),
    "added": (lambda: write("root/etc/ld.so.preload", "x"), "etc/ld.so.preload"),
    "usr not mounted": (lambda: shutil.rmtree("root/usr"), "usr/bin/ls"),
    "var not mounted": (lambda: shutil.rmtree("root/var"), "the manifest is missing"),
    "folder": (lambda: put_in_the_manifests_place(os.mkdir), "no regular file"),
    "fifo": (lambda: put_in_the_manifests_place(os.mkfifo), "no regular file"),
    "absolute link": (link_the_manifests_folder, "/var/lib/fhash is a symbolic link"),
    "edited manifest": (lambda: rot(MANIFEST), "not trusted"),
    "unsigned": (lambda: os.remove(f"{MANIFEST}.minisig"), "not trusted"),
    "another key": (sign_with_another_key, "not trusted"),
    "trouble": (lambda: replace_program("exit 2"), "could not be completed"),
    "killed": (lambda: replace_program("kill -USR1 $$"), "could not be completed"),
    "no program": (lambda: os.remove("program"), "could not be completed"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_stops_enforce_and_is_reported_by_warn(failure):
    cause, message = FAILURES[failure]
    pack()
    cause()
    for words, code in (("", 1), ("fhash.mode=warn", 0)):
        console = check(words, code)
        assert message in console and PASSED not in console
        assert "FAILED" in logged()[-1]


def test_a_check_that_hangs_fails():
    pack(SETTINGS + "timeout=1\n")
    replace_program(f"trap '' TERM; exec {shutil.which('sleep')} 600")
    assert "ran out of time" in check(code=1)


def test_temporary_files_go_beside_the_log():
    pack()
    replace_program('echo "$TMPDIR"')
    check(log="./log")
    assert logged()[0] == "./"


def test_a_log_that_cannot_be_written_is_no_pass():
    pack()
    assert "FAILED" in check(code=1, log="nowhere/log")
    assert "FAILED" in check("fhash.mode=warn", log="nowhere/log")
    check("fhash.mode=off", log="nowhere/log")


def test_an_older_generation_is_refused_once_the_initramfs_is_rebuilt():
    shutil.copytree("root", "old", symlinks=True)
    write("root/usr/bin/ls", "newer", mtime=None)
    assert "warning: the system differs" in pack()
    fhash("update", MANIFEST, "--sign", "host.key")
    check()
    pack()
    shutil.rmtree("root")
    os.rename("old", "root")
    assert "generation 1 is older than the required 2" in check(code=1)
    assert "older than the required 2" in pack(SETTINGS + "min_generation=2\n", code=1)


@pytest.mark.parametrize(
    ("setting", "words", "code"),
    [
        ("warn", "", 0),
        ("off", "", 0),
        ("warn", "fhash.mode=enforce", 1),
        ("off", "fhash.mode=enforce", 1),
        ("enforce", "fhash.mode=off", 0),
        ("enforce", 'fhash.mode="warn"', 0),
        ("enforce", "fhash.mode=of fhash.mode=warn", 0),
        ("warn", "fhash.mode=off fhash.mode=enforce", 1),
        ("enforce", "notfhash.mode=off off", 1),
        ("warn", "fhash.mode=enforcing", 1),
        ("off", "fhash.mode=", 1),
        ("warn", "fhash.mod=warn", 1),
        ("warn", "rd.fhash.mode=enforce", 1),
        ("warn", None, 1),
    ],
)
def test_the_mode(setting, words, code):
    pack(f"baseline=host\nmode={setting}\n")
    rot("root/usr/bin/ls")
    check(words, code)
    assert logged()[-1] != PASSED


def test_only_narrows_the_check():
    pack(SETTINGS + "only=/usr/lib/a b/\nonly=/etc\n")
    rot("root/usr/bin/ls")
    check()
    rot("root/usr/lib/a b/x")
    assert "usr/lib/a b/x" in check(code=1)


def test_a_link_cannot_lead_only_to_an_intact_folder():
    pack(SETTINGS + "only=/usr/lib/a b\n")
    shutil.rmtree("root/usr/lib")
    os.symlink("share", "root/usr/lib")
    assert "/usr/lib is a symbolic link" in check(code=1)


def test_the_console_gets_the_start_of_a_long_report_and_the_log_all():
    pack()
    make_tree("root/etc/new", {str(i): str(i) for i in range(100)})
    assert len(check(code=1).splitlines()) < 30
    assert sum("etc/new/" in line for line in logged()) >= 100


@pytest.mark.parametrize(
    "settings",
    [
        "\ufeffbaseline=host\r\nmode=enforce\r\nonly=/etc\r\n",
        "# A comment\n\n  baseline = host\t\nmode='enforce'\nonly=\"/etc\"",
    ],
)
def test_settings_as_people_save_them(settings):
    pack(SETTINGS + "only=/etc\n")
    expected = Path("initramfs/boot.conf").read_text()
    pack(settings)
    assert Path("initramfs/boot.conf").read_text() == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "baseline is not set"),
        ("baseline=host\n", "mode is not set"),
        ("baseline=host\nmode=enforcing\n", ":2: mode must be"),
        ("baseline=other\nmode=warn\n", "other.json: the manifest is missing"),
        (SETTINGS.encode("utf-16"), "UTF-16"),
        (SETTINGS.replace("\n", "\r"), "carriage return"),
        (SETTINGS + "only=/etc # short\n", ":3: a comment needs a line of its own"),
        (SETTINGS + "mode=warn\n", ":3: mode is set twice"),
        (SETTINGS + "min-generation=3\n", ":3: unknown setting"),
        (SETTINGS + "/etc\n", ":3: expected NAME=VALUE"),
        (SETTINGS + "timeout=0\n", ":3: timeout must be"),
        (SETTINGS + "only=\n", ":3: only must be an absolute path"),
        (SETTINGS + "only=/etc/../usr\n", ":3: only must be an absolute path"),
        (SETTINGS + "only=/sbin\n", "/sbin is a symbolic link"),
        (SETTINGS + "only=/etc\nonly=/opt\n", "neither recorded nor new"),
    ],
)
def test_bad_settings_stop_the_build(settings, message):
    assert message in pack(settings, code=1)
    assert not os.path.exists("initramfs")


def test_a_baseline_that_is_not_of_the_system_stops_the_build():
    os.remove(MANIFEST)
    record("root/usr")
    assert "the root of this baseline is not /" in pack(code=1)
    os.remove(MANIFEST)
    record("root/etc", "root/usr/bin")
    assert "must hold the init program, /usr/sbin/init" in pack(code=1)


def test_a_separate_var_needs_the_manifest_elsewhere():
    with mounting.bind("root/var", "root/var"):
        assert "/var is a mount point" in pack(code=1)
        moved = "root/etc/fhash/host.json"
        write("root/etc/fhash/boot.conf", SETTINGS + "manifest=/etc/fhash/host.json\n")
        fhash("sum", "root/etc", "root/usr", "-o", moved, "--sign", "host.key")
        assert pack(SETTINGS + "manifest=/etc/fhash/host.json\n") == ""
    shutil.rmtree("root/var")
    assert PASSED in check()
