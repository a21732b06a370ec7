"""S3's digests as its documents define them, listings that hold them, and an S3 on loopback."""

import base64
import hashlib
import json
import os
import random
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from harness import run, write

MIB = 1 << 20
BLOCK = random.Random(1).randbytes(MIB + 1)


def content(size, seed=0):
    """No two parts of it are equal."""
    return (bytes([seed]) + BLOCK * (size // MIB + 1))[:size]


def hash_of_parts(name, data, part_size):
    parts = [data[at : at + part_size] for at in range(0, len(data), part_size)]
    return hashlib.new(name, b"".join(hashlib.new(name, p).digest() for p in parts)), len(parts)


def etag(data, part_size=None):
    if part_size is None:
        return hashlib.md5(data).hexdigest()
    digest, count = hash_of_parts("md5", data, part_size)
    return f"{digest.hexdigest()}-{count}"


def digest_by(algorithm, data):
    name, _, size = algorithm.partition(":")
    part_size = int(size[:-1]) * MIB if size.endswith("M") else int(size or 8 * MIB)
    if name == "dropbox":
        return hash_of_parts("sha256", data, 4 * MIB)[0].hexdigest()
    if name == "s3etag":
        return etag(data, part_size if len(data) >= 8 * MIB else None)
    if len(data) < 8 * MIB:
        return base64.b64encode(hashlib.sha256(data).digest()).decode()
    digest, count = hash_of_parts("sha256", data, part_size)
    return f"{base64.b64encode(digest.digest()).decode()}-{count}"


def s3_object(key, data, part_size=None):
    return {"Key": key, "ETag": f'"{etag(data, part_size)}"', "Size": len(data)}


def save_listing(path, objects, **members):
    return write(path, json.dumps({"Contents": objects, **members}, indent=4))


def upload_tree(root, files, prefix=""):
    """`files` maps a name to a size and a part size. Writes them, and returns their objects."""
    objects = []
    for seed, (name, (size, part_size)) in enumerate(files.items()):
        data = content(size, seed)
        write(Path(root) / name, data)
        objects.append(s3_object(prefix + name, data, part_size))
    return objects


@contextmanager
def moto_server():
    """Yields the environment in which boto3, aws and rclone's remote `s3:` reach only that."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    endpoint = f"http://127.0.0.1:{port}"
    environment = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
        "RCLONE_CONFIG": os.devnull,
        "RCLONE_CONFIG_S3_TYPE": "s3",
        "RCLONE_CONFIG_S3_PROVIDER": "Other",
        "RCLONE_CONFIG_S3_ENDPOINT": endpoint,
        "RCLONE_CONFIG_S3_ENV_AUTH": "false",
        "RCLONE_CONFIG_S3_ACCESS_KEY_ID": "dummy",
        "RCLONE_CONFIG_S3_SECRET_ACCESS_KEY": "dummy",
    }
    server = subprocess.Popen(
        ["moto_server", "-H", "127.0.0.1", "-p", str(port)],
        env={**os.environ, **environment},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        while True:
            assert server.poll() is None, "moto_server has ended"
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield environment
    finally:
        server.kill()
        server.wait()


def aws(environment, *arguments):
    """The AWS CLI beside moto: an older one would not heed AWS_ENDPOINT_URL."""
    program = Path(shutil.which("moto_server")).with_name("aws")
    endpoint = environment["AWS_ENDPOINT_URL"]
    return run(program, "--endpoint-url", endpoint, *arguments, env=environment)
