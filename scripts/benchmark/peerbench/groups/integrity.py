"""`fhash verify` and `fhash update` on the tree of small files."""

import base64
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..commands import Command, command, need
from ..peers import digests_in, require_same, tool
from ..race import race, speedup, time_ratio
from ..results import Case, Figure, at_least, at_most
from ..setting import Setting, Tree

AIDE_CONFIG = """\
database_in=file:{database}
database_out=file:{database}
gzip_dbout=no
root_prefix={root}
num_workers={cores}
/ p+u+g+s+sha256
"""
BASE64_SHA256 = re.compile(r"(?<= )[A-Za-z0-9+/]{43}=")


def digests_of(manifest: Path) -> list[str]:
    entries = json.loads(manifest.read_bytes())["entries"]
    return sorted(entry["digest"] for entry in entries if entry["type"] == "file")


def race_verify(setting: Setting, tree: Tree, peer: Command, digests: list[str]) -> Figure:
    name = str(peer.stages[0][0])
    manifest = setting.manifest_of(tree)
    require_same(digests_of(manifest), digests, name)
    times = race({"fhash": setting.fhash("verify", manifest), name: peer}, setting.effort())
    return speedup(times["fhash"], times[name])


def against_rhash(setting: Setting) -> Figure:
    tree = setting.warm_tree("small")
    listing = tree.command(*tool("rhash"), "-r", ".").output()
    path = setting.scratch / "small.sha256"
    path.write_text(listing)
    check = tree.command(*tool("rhash"), "--skip-ok", "-c", path)
    return race_verify(setting, tree, check, digests_in(listing))


def against_aide(setting: Setting) -> Figure:
    need("aide")
    tree = setting.warm_tree("small")
    config, database = setting.scratch / "aide.conf", setting.scratch / "aide.db"
    config.write_text(AIDE_CONFIG.format(database=database, root=tree.path, cores=setting.cores))
    command("aide", "--config", config, "--init").seconds()
    recorded = BASE64_SHA256.findall(database.read_text())
    digests = sorted(base64.b64decode(digest).hex() for digest in recorded)
    return race_verify(setting, tree, command("aide", "--config", config, "--check"), digests)


def idle_update(setting: Setting) -> Figure:
    need("jq")
    tree = setting.warm_tree("small")
    manifest = setting.manifest_of(tree)
    update = setting.fhash("update", manifest)
    before = digests_of(manifest)
    update.seconds()
    require_same(before, digests_of(manifest), "its own update")
    contenders = {
        "fhash": update,
        "find": tree.command("find", ".", "-printf", "%s %T@\n"),
        "jq": command("jq", "empty", manifest),
    }
    times = race(contenders, setting.effort())
    together = [find + jq for find, jq in zip(times["find"], times["jq"], strict=False)]
    return time_ratio(times["fhash"], together)


def cases(setting: Setting) -> Iterator[Case]:
    verify = "`verify` of a manifest of `small`"
    yield Case(verify, "`rhash -c` on a list", at_least(1.8), partial(against_rhash, setting))
    yield Case(
        verify,
        "`aide --check`, `p+u+g+s+sha256`, all cores",
        at_least(10),
        partial(against_aide, setting),
    )
    yield Case(
        "`update` of that manifest, nothing changed",
        "`find -printf '%s %T@'` plus `jq empty`",
        at_most(2),
        partial(idle_update, setting),
    )
