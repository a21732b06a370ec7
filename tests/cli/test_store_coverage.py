"""A store's exit 0 covers what the user takes it to cover."""

import json
import os
import shutil

import pytest

from harness import fhash, make_tree, write
from store_support import MODEL, descriptor, hub_snapshot, hub_tree


@pytest.mark.parametrize("suffix", [".fhash/damage", ".minisig", ".history"])
def test_a_store_does_not_stand_in_for_a_lost_manifest(suffix):
    hub_snapshot("archive", MODEL)
    assert "only the Hugging Face downloads" in " ".join(fhash("verify", "archive").err.split())
    write(f"archive/manifest.json{suffix}", "")
    assert "has no manifest.json" in fhash("verify", "archive", code=2).err


@pytest.mark.parametrize("hub", ["top", "top/hub"])
@pytest.mark.parametrize("other", ["photos/a.jpg", "thesis.pdf"])
def test_what_lies_beside_a_cache_is_not_passed_over(hub, other):
    hub_snapshot(hub, MODEL)
    make_tree("top", dict.fromkeys(["token", "xet/logs/a", "CACHEDIR.TAG", ".locks/a"], "x"))
    make_tree(hub, {"version.txt": "1", "models--org--absent/.no_exist/a/b": ""})
    fhash("verify", "top")
    write(f"top/{other}", "mine")
    said = fhash("verify", "top", code=2).err
    assert f"top/{other.split('/')[0]}: not checked" in said
    fhash("verify", said.partition("such as ")[2].split()[0])


@pytest.mark.parametrize("has_tree", [False, True])
def test_a_blob_without_a_link_shows_that_a_snapshot_has_lost_a_file(has_tree):
    snapshot = hub_snapshot("hub", MODEL)
    if has_tree:
        hub_tree(snapshot.parent.parent, MODEL)
    blob = (snapshot / "config.json").resolve()
    os.remove(snapshot / "config.json")
    assert f"{blob.name}: nothing refers to this blob" in fhash("verify", "hub", code=2).err
    blob.unlink()
    fhash("verify", "hub")


def test_a_cache_whose_links_were_copied_as_files_has_no_unused_blobs():
    hub_tree(hub_snapshot("hub", MODEL).parent.parent, MODEL)
    fhash("verify", shutil.copytree("hub", "copy"))


def test_the_blobs_of_an_absent_platform_show_that_it_was_pulled():
    blobs = "image/blobs/sha256/"
    layers = {cpu: descriptor(blobs, cpu.encode(), "layer") for cpu in ["amd64", "arm64"]}
    platforms = [
        descriptor(blobs, {"layers": [layer]}, "", platform=dict(os="linux", architecture=cpu))
        for cpu, layer in layers.items()
    ]
    top = descriptor(blobs, {"manifests": platforms}, "index")
    make_tree("image", {"oci-layout": "{}", "index.json": json.dumps({"manifests": [top]})})
    unused = descriptor(blobs, b"of an earlier tag", "layer")
    fhash("verify", "image")
    for blob in (unused, platforms[0]):
        os.remove(blobs + blob["digest"][7:])
    assert "nothing refers to this blob" in fhash("verify", "image", code=2).err
    os.remove(blobs + layers["amd64"]["digest"][7:])
    fhash("verify", "image")
