"""An OCI index may lack platforms, but not all of them."""

import json
import os

from harness import fhash, make_tree
from store_support import descriptor

BLOBS = "image/blobs/sha256/"


def test_an_image_needs_one_platform_and_an_attestation_is_none():
    platforms = [
        descriptor(BLOBS, {"layers": [], "for": cpu}, "", platform=dict(os=on, architecture=cpu))
        for on, cpu in [("linux", "amd64"), ("linux", "arm64"), ("unknown", "unknown")]
    ]
    name = {"org.opencontainers.image.ref.name": "v1"}
    top = descriptor(BLOBS, {"manifests": platforms}, "index", annotations=name)
    make_tree("image", {"oci-layout": "{}", "index.json": json.dumps({"manifests": [top]})})
    os.remove(BLOBS + platforms[0]["digest"][7:])
    fhash("verify", "image")
    os.remove(BLOBS + platforms[1]["digest"][7:])
    assert fhash("verify", "--json", "image", code=1).verdicts == {
        "v1/linux-amd64/manifest": "missing",
        "v1/linux-arm64/manifest": "missing",
    }
