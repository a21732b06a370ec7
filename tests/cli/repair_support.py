"""Damaging files as disks do, and a decoder that is written from fhash-parity(5) alone."""

import os
import random
import struct
import zlib
from pathlib import Path

import pytest

from harness import fhash, make_tree

SECTOR = 4096


def noise(size, seed=0):
    return random.Random(f"{size} {seed}").randbytes(size)


def damage(path, *ranges):
    """Inverts each (offset, length), and leaves size and mtime as they were."""
    before = os.stat(path)
    with open(path, "r+b") as file:
        for offset, length in ranges:
            file.seek(offset)
            inverted = file.read(length).translate(bytes(range(255, -1, -1)))
            file.seek(offset)
            file.write(inverted)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def foretold(*arguments, code=0):
    """Repairs after a dry run, which must write nothing and say the same."""
    before = contents(".")
    dry = fhash("repair", *arguments, "--json", "-n", code=code)
    assert contents(".") == before
    real = fhash("repair", *arguments, "--json", code=code)
    assert dry.verdicts == real.verdicts
    return real


def record_with_parity(files, share="2%", manifest="m.json"):
    result = fhash("sum", make_tree("t", files), "-o", manifest, "--parity", share, code=None)
    if "built without ISA-L" in result.err:
        pytest.skip("built without ISA-L")
    assert result.code == 0, result.err


def times(a, b):
    product = 0
    for _ in range(8):
        product ^= a * (b & 1)
        a, b = (a << 1) ^ (0x11D if a & 0x80 else 0), b >> 1
    return product


def records_in(folder):
    """By key, in hexadecimal."""
    records = {}
    for path in Path(folder).iterdir():
        data = path.read_bytes()
        if not path.name.startswith("pack-"):
            records[path.name.split("-")[0]] = data
            continue
        (count,) = struct.unpack_from("<I", data, 8)
        at = 12 + 22 * count + 4
        for key, _, length in struct.iter_unpack("<16sHI", data[12 : at - 4]):
            records[key.hex()], at = data[at : at + length], at + length
    return records


def decode_one_lost_block(record, content):
    magic, _, length, size, groups, rows = struct.unpack_from("<8sQIIII", record)
    assert (magic, length) == (b"FHPARv2\n", len(content))
    blocks = [content[at : at + size] for at in range(0, length, size)]
    checks = struct.unpack_from(f"<{len(blocks)}I", record, 32)
    (lost,) = (n for n, block in enumerate(blocks) if zlib.crc32(block) != checks[n])
    stripes, row = -(-len(blocks) // groups), rows - 1
    start = 32 + 4 * (len(blocks) + rows * groups + 1) + (row * groups + lost % groups) * size
    rest = int.from_bytes(record[start : start + size], "little")

    def multiples(n):
        return bytes(times(byte, (stripes + row) ^ (n // groups)) for byte in range(256))

    for n in range(lost % groups, len(blocks), groups):
        quotients = bytes.maketrans(multiples(n), bytes(range(256)))
        rest ^= int.from_bytes(blocks[n].translate(quotients), "little") * (n != lost)
    blocks[lost] = rest.to_bytes(size, "little").translate(multiples(lost))[: len(blocks[lost])]
    return b"".join(blocks)
