"""Usage: part_hashes.py HASH PART-SIZE THREADS FILE

Prints the hash of the hashes of the file's parts. hashlib calls OpenSSL, without Python's lock.
"""

import hashlib
import mmap
import sys
from concurrent.futures import ThreadPoolExecutor


def hash_of_parts(name: str, part_size: int, threads: int, path: str) -> str:
    with open(path, "rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))
    parts = (content[at : at + part_size] for at in range(0, len(content), part_size))
    with ThreadPoolExecutor(threads) as pool:
        hashes = pool.map(lambda part: hashlib.new(name, part).digest(), parts)
        return hashlib.new(name, b"".join(hashes)).hexdigest()


if __name__ == "__main__":
    print(hash_of_parts(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]))
