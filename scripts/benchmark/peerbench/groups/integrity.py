"""`fhash verify` and `fhash update` on the tree of small files, and on one big file."""

import base64
import json
import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..commands import Command, Words, command, need
from ..peers import digests_in, require_same, tool
from ..race import Effort, race, speedup, time_ratio
from ..results import Case, Failed, Figure, at_least, at_most
from ..setting import PROJECT, Setting, Tree, forget

AIDE_CONFIG = """\
database_in=file:{database}
database_out=file:{database}
gzip_dbout=no
root_prefix={root}
num_workers={cores}
/ {attributes}
"""
SERIAL_SHARE = re.compile(r"serial share: ([\d.]+)% of the CPU time, (.*)")
BASE64_SHA256 = re.compile(r"(?<= )[A-Za-z0-9+/]{43}=")


def digests_of(manifest: Path) -> list[str]:
    entries = json.loads(manifest.read_bytes())["entries"]
    return sorted(entry["digest"] for entry in entries if entry["type"] == "file")


def race_verify(
    setting: Setting, tree: Tree, peer: Command, digests: list[str], options: Words = ()
) -> Figure:
    name = str(peer.stages[0][0])
    manifest = setting.manifest_of(tree, *options)
    require_same(digests_of(manifest), digests, name)
    times = race({"fhash": setting.fhash("verify", manifest), name: peer}, setting.effort())
    return speedup(times["fhash"], times[name])


def against_rhash(setting: Setting, name: str) -> Figure:
    tree = setting.warm_tree(name)
    listing = tree.command(*tool("rhash"), "-r", ".").output()
    path = setting.scratch / f"{name}.sha256"
    path.write_text(listing)
    check = tree.command(*tool("rhash"), "--skip-ok", "-c", path)
    return race_verify(setting, tree, check, digests_in(listing))


def one_against_many(setting: Setting) -> Figure:
    manifests = {name: setting.manifest_of(setting.warm_tree(name)) for name in ("one", "large")}
    times = race(
        {name: setting.fhash("verify", path) for name, path in manifests.items()}, setting.effort()
    )
    return time_ratio(times["one"], times["large"])


def cost_of_checkpoints(setting: Setting) -> Figure:
    tree, manifest = setting.warm_tree("one"), setting.scratch / "noted.json"
    contenders = {
        "noted": setting.fhash("sum", ".", "-o", manifest, tree=tree),
        "plain": setting.fhash("sum", ".", tree=tree),
    }
    times = race(contenders, setting.effort(Effort(7, 7, 0)), partial(forget, manifest))
    return time_ratio(times["noted"], times["plain"])


def against_aide(setting: Setting, options: Words, attributes: str) -> Figure:
    need("aide")
    tree = setting.warm_tree("small")
    config, database = setting.scratch / "aide.conf", setting.scratch / "aide.db"
    fields = {"root": tree.path, "cores": setting.cores, "attributes": attributes}
    config.write_text(AIDE_CONFIG.format(database=database, **fields))
    command("aide", "--config", config, "--init").seconds()
    recorded = BASE64_SHA256.findall(database.read_text())
    digests = sorted(base64.b64decode(digest).hex() for digest in recorded)
    check = command("aide", "--config", config, "--check")
    return race_verify(setting, tree, check, digests, options)


def cost_of_the_hook(setting: Setting) -> Figure:
    """Its two commands, on a system of its own: this one's programs, libraries and database."""
    need("dpkg")
    root, manifest = setting.scratch / "system", setting.scratch / "system.json"
    key, report = setting.scratch / "hook", setting.scratch / "before.jsonl"
    parts = ["etc/dpkg", "var/lib/dpkg/status", "var/lib/dpkg/info"]
    parts += [] if setting.quick else ["usr/bin", "usr/sbin", "usr/include", "usr/share"]
    root.mkdir()
    try:
        command("cp", "-a", "--parents", *parts, root, folder=Path("/")).seconds()
        setting.fhash("keygen", "--no-password", "-o", key).seconds()
        sign, rules = ("--sign", f"{key}.key"), PROJECT / "scripts/rules/debian.rules"
        setting.fhash("sum", root, "--rules", rules, "-o", manifest, *sign).seconds()
        verify = setting.fhash("verify", manifest, "--pubkey", f"{key}.pub")
        script = """
            "$0" verify "$1" --pubkey "$2.pub" --json -q >"$3" && echo >>"$4" &&
            "$0" update "$1" --sign "$2.key" --accept-since "$3" --accept-packages -q
        """
        words = (setting.build / "fhash", manifest, key, report, root / "etc/work")
        times = race(
            {"hook": command("sh", "-c", script, *words), "verify": verify}, setting.effort()
        )
    finally:
        shutil.rmtree(root)
    return time_ratio(times["hook"], times["verify"])


def against_find(setting: Setting, verb: str) -> Figure:
    """For a verb that reads no file."""
    tree = setting.warm_tree("small")
    manifest = setting.manifest_of(tree)
    ours = setting.fhash(verb, *[manifest] * (2 if verb == "diff" else 1))
    before = digests_of(manifest)
    ours.seconds()
    require_same(before, digests_of(manifest), f"its own {verb}")
    find = tree.command("find", ".", "-printf", "%s %T@\n")
    times = race({"fhash": ours, "find": find}, setting.effort())
    return time_ratio(times["fhash"], times["find"])


def serial_share(setting: Setting, verb: str) -> Figure:
    tree = setting.warm_tree("small")
    manifest = setting.manifest_of(tree)
    words: Words = {
        "sum": ("sum", "."),
        "sum -o": ("sum", ".", "-o", setting.scratch / "serial.json"),
    }.get(verb, (verb, manifest))
    messages = ("sh", "-c", '"$@" -v 2>&1 >/dev/null', "sh", setting.build / "fhash")
    found = SERIAL_SHARE.search(tree.command(*messages, *words).output())
    if not found:
        raise Failed("fhash -v did not report its serial share")
    return Figure(float(found[1]), "%", found[2])


def cases(setting: Setting) -> Iterator[Case]:
    verify, rhash = "`verify` of a manifest of `one`", "`rhash -c` on a list"
    yield Case(verify, rhash, at_least(3.5), partial(against_rhash, setting, "one"))
    yield Case(verify, "that of `large`", at_most(1.15), partial(one_against_many, setting))
    yield Case("`sum -o` of `one`", "`sum`", at_most(1.03), partial(cost_of_checkpoints, setting))
    verify = "`verify` of a manifest of `small`"
    yield Case(verify, rhash, at_least(3), partial(against_rhash, setting, "small"))
    rules = ("--rules", PROJECT / "scripts/rules/debian.rules")
    for work, options, attributes in (
        (verify, (), "p+u+g+s+sha256"),
        (f"{verify}, with debian.rules", rules, "p+u+g+s+sha256+xattrs+e2fsattrs"),
    ):
        measure = partial(against_aide, setting, options, attributes)
        yield Case(work, f"`aide --check`, `{attributes}`, all cores", at_least(10), measure)
    hook = "the apt hook's check and update, on a copy of part of this system"
    yield Case(hook, "one `verify`", at_most(2.5), partial(cost_of_the_hook, setting))
    find = "`find -printf '%s %T@'`"
    for verb, work, most in (
        ("update", "`update` of that manifest, nothing changed", 0.8),
        ("diff", "`diff` of two such manifests", 0.5),
    ):
        yield Case(work, find, at_most(most), partial(against_find, setting, verb))
    for verb in ("sum", "sum -o", "verify", "update"):
        target = None if verb == "update" else at_most(4)
        work = f"`{verb}` of `small`, CPU time that only one thread can spend"
        yield Case(work, "all CPU time", target, partial(serial_share, setting, verb))
