"""What the tests of dedup share."""

import random

from harness import fhash

KIB = 1024
MIB = 1024 * KIB


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def dedup(*arguments, **options):
    return fhash("dedup", "--json", *arguments, **options).json


def write_sparse(path, size, pieces):
    with open(path, "wb") as file:
        file.truncate(size)
        for offset, content in pieces.items():
            file.seek(offset)
            file.write(content)
