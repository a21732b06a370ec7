"""Stores as their clients lay them out."""

import hashlib
import json
import os
from pathlib import Path

from harness import write

COMMIT = "c0" * 20
MODEL = {"config.json": b"{}", "empty": b"", "onnx/model.bin": b"weights" * 50_000}
REPOSITORY = "models--org--tiny"


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def git_id(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def etag(name, content):
    return sha256(content) if name.endswith(".bin") else git_id(content)


def hub_snapshot(hub, files, commit=COMMIT, repository=REPOSITORY):
    folder = Path(hub, repository)
    write(folder / "refs/main", commit)
    for name, content in files.items():
        blob = write(folder / "blobs" / etag(name, content), content)
        link = folder / "snapshots" / commit / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(blob, link.parent))
    return folder / "snapshots" / commit


def hub_tree(folder, files):
    described = {
        name: {"size": len(content), "blob_id": git_id(b"pointer"), "lfs_sha256": sha256(content)}
        if name.endswith(".bin")
        else {"size": len(content), "blob_id": git_id(content)}
        for name, content in files.items()
    }
    tree = {"format_version": 1, "files": described}
    return write(Path(folder, f"trees/{COMMIT}.json"), json.dumps(tree, indent=1))


def descriptor(blobs, content, media_type, **more):
    """Stores a blob. `blobs` is what comes before its digest."""
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    write(f"{blobs}{sha256(content)}", content)
    digest = f"sha256:{sha256(content)}"
    return {"mediaType": media_type, "digest": digest, "size": len(content), **more}


def ollama_model(models, path, **layers):
    blobs = f"{models}/blobs/sha256-"
    manifest = {
        "schemaVersion": 2,
        "config": descriptor(blobs, {"of": path}, "application/vnd.docker.container.image.v1+json"),
        "layers": [
            descriptor(blobs, content, f"application/vnd.ollama.image.{kind}")
            for kind, content in layers.items()
        ],
    }
    return write(f"{models}/manifests/{path}", json.dumps(manifest))
