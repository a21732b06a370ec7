"""The ASC's own tool as a peer, and MHL files written by hand."""

import hashlib
from pathlib import Path
from xml.etree import ElementTree

from harness import fhash, make_tree, needs
from python_support import run_python_of

needs_ascmhl = needs("ascmhl")
EVERY_ALGORITHM = "sha512,md5,sha1,xxh128,xxh3,xxh64"
EVERY_HASH_OPTION = ["-hc4", "-hmd5", "-hsha1", "-hxxh128", "-hxxh3", "-hxxh64"]
CARD = {"A/1.mov": "one", "A/sub/2.mov": "two", "A.txt": "three", "B/é & <4>.mov": "4", "zero": ""}


def ascmhl(command, *arguments, code=0):
    """Calls the command itself, past the program's look on the network for a newer version."""
    program = f"from ascmhl.commands import {command}; {command}()"
    return run_python_of("ascmhl", program, *arguments, code=code)


def card(folder="card"):
    return make_tree(folder, CARD)


def seal(folder="card", *options, **expected):
    return fhash("sum", "--format", "mhl", folder, *options, **expected)


def findings(*arguments, code=1):
    return fhash("verify", "--json", *arguments, code=code).verdicts


def manifests(folder="card"):
    return sorted(Path(folder, "ascmhl").glob("*.mhl"))


def actions(manifest):
    """For each path, the action of each algorithm."""
    return {
        record.findtext("{*}path"): {
            part.tag.split("}")[1]: part.get("action") for part in record if part.get("action")
        }
        for record in ElementTree.parse(manifest).iterfind(".//{*}hash")
    }


def folder_digests(manifest):
    root = ElementTree.parse(manifest)
    return {
        (record.findtext("{*}path"), kind, digest.tag): digest.text
        for tag in ["roothash", "directoryhash"]
        for record in root.iterfind(f".//{{*}}{tag}")
        for kind in ["content", "structure"]
        for digest in record.find(f"{{*}}{kind}")
    }


def legacy_mhl(*records):
    """Each record is a name and the XML of what is known of it."""
    hashes = "".join(
        f"  <hash>\n    <file>{name}</file>\n    {xml}\n  </hash>\n" for name, xml in records
    )
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<hashlist version="1.1">\n{hashes}</hashlist>\n'
    )


def md5_of(text):
    return f"<md5>{hashlib.md5(text.encode()).hexdigest()}</md5>"
