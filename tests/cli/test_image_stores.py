"""OCI layouts and Ollama's store, as verify's operand."""

import json
import os
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, run, write
from store_support import descriptor, ollama_model, sha256

BLOBS = "image/blobs/sha256/"
MANIFEST = "application/vnd.oci.image.manifest.v1+json"


def findings(*arguments, code=1):
    return fhash("verify", "--json", *arguments, code=code).verdicts


@needs("umoci")
def test_a_layout_by_umoci():
    make_tree("files", {"big": os.urandom(20_000)})
    run("umoci", "init", "--layout", "image")
    run("umoci", "new", "--image", "image:v1")
    run("umoci", "insert", "--rootless", "--image", "image:v1", "files", "/files")
    run("umoci", "tag", "--image", "image:v1", "latest")
    fhash("verify", "image")
    layer = max(Path(BLOBS).iterdir(), key=lambda blob: blob.stat().st_size)
    rot(layer)
    assert findings("image") == {"v1/layer-1": "modified", "latest/layer-1": "modified"}
    layer.unlink()
    assert findings("image", "--only", "v1") == {"v1/layer-1": "missing"}


def platform_image(architecture):
    layers = [
        descriptor(BLOBS, architecture.encode(), "layer"),
        {"digest": f"sha256:{sha256(b'foreign')}", "urls": ["https://example.org/layer"]},
    ]
    manifest = {"config": descriptor(BLOBS, {"for": architecture}, "config"), "layers": layers}
    platform = {"os": "linux", "architecture": architecture}
    return descriptor(BLOBS, manifest, MANIFEST, platform=platform)


def test_a_layout_with_one_platform_of_several():
    platforms = [platform_image("amd64"), platform_image("arm64")]
    name = {"org.opencontainers.image.ref.name": "v1"}
    top = descriptor(BLOBS, {"manifests": platforms}, "index", annotations=name)
    other = descriptor(BLOBS, b"no JSON", "application/x-unknown")
    write("image/index.json", json.dumps({"manifests": [top, other]}))
    make_tree("image", {"oci-layout": "{}", "manifest.json": '[{"Config": "of docker save"}]'})
    of_arm64 = [sha256(b"arm64"), sha256(json.dumps({"for": "arm64"}).encode())]
    for blob in [platforms[1]["digest"][7:], *of_arm64]:
        os.remove(BLOBS + blob)
    assert "v1/linux-arm64: is not in this store" in fhash("verify", "image").err

    rot(BLOBS + sha256(b"amd64"))
    platform_image("arm64")
    rot(BLOBS + descriptor(BLOBS, b"unused", "layer")["digest"][7:])
    unused = f"blobs/sha256/{sha256(b'unused')}"
    assert findings("image") == {"v1/linux-amd64/layer-1": "modified", unused: "modified"}
    write(BLOBS + top["digest"][7:], "{")
    assert findings("image")["v1/manifest"] == "modified"
    os.remove(BLOBS + top["digest"][7:])
    assert findings("image")["v1/manifest"] == "missing"


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("index.json", '{"manifests": [', "cut short"),
        ("index.json", "{}", "neither manifests nor layers"),
        ("index.json", '{"manifests": [{"digest": "sha256:../../x"}]}', "has no digest"),
        ("blobs/sm3/00", "", "not checked"),
    ],
)
def test_what_cannot_be_checked_in_a_layout_is_an_error(path, content, cause):
    make_tree(
        "image",
        {"oci-layout": "{}", "index.json": json.dumps({"manifests": [platform_image("amd64")]})},
    )
    write(f"image/{path}", content)
    assert cause in fhash("verify", "image", code=2).err


def test_ollama_names_a_model_as_its_list_does():
    models = "ollama/models"
    ollama_model(models, "registry.ollama.ai/library/tiny/latest", model=b"big", template=b"{{}}")
    ollama_model(models, "registry.ollama.ai/me/mine/v2", model=b"big", system=b"be brief")
    third = ollama_model(models, "hf.co/org/repo/Q4", model=b"other")
    write(f"{models}/blobs/sha256-{sha256(b'next')}-partial-0", "ne")
    for folder in ["ollama", models]:
        result = fhash("verify", folder)
        assert "OK: 8 files" in result.err and "a download has not finished" in result.err

    rot(f"{models}/blobs/sha256-{sha256(b'big')}")
    os.remove(f"{models}/blobs/sha256-{sha256(b'other')}")
    assert findings("ollama") == {
        "tiny:latest/model": "modified",
        "me/mine:v2/model": "modified",
        "hf.co/org/repo:Q4/model": "missing",
    }
    assert findings("ollama", "--only", "tiny:latest") == {"tiny:latest/model": "modified"}
    write(third, b"\0" * 100)
    assert "hf.co/org/repo/Q4: " in fhash("verify", "ollama", code=2).err


def test_two_roots_that_share_a_blob_are_one_copy():
    ollama_model("a", "registry.ollama.ai/library/tiny/latest", model=b"big")
    run("cp", "-al", "a", "b")
    assert "blobs/sha256-" in fhash("verify", "a", "--root", "a", "--root", "b", code=2).err
