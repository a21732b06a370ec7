"""Hugging Face's cache and local folders, as verify's operand."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import fhash, make_tree, needs, rot, unsanitized, write
from python_support import run_python_of
from reading_support import traced
from recipes import follow
from store_support import (
    COMMIT,
    MODEL,
    REPOSITORY,
    etag,
    git_id,
    hub_snapshot,
    hub_tree,
    ollama_model,
    sha256,
)

SNAPSHOT = f"{REPOSITORY}/snapshots/{COMMIT}"


def findings(*arguments, code=1):
    return fhash("verify", "--json", *arguments, code=code).verdicts


class Hub(BaseHTTPRequestHandler):
    """Serves MODEL under any repository's name."""

    def do_HEAD(self):
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        about = {"id": "org/tiny", "sha": COMMIT, "siblings": [{"rfilename": n} for n in MODEL]}
        content = MODEL.get(name, json.dumps(about).encode())
        self.send_response(200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{etag(name, content)}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@needs("hf")
def test_what_the_real_client_downloads():
    program = (
        "from huggingface_hub import snapshot_download as get;"
        "get('org/tiny'); get('org/tiny', local_dir='local')"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": os.path.abspath("home"),
            "HF_HUB_CACHE": os.path.abspath("home/hub"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "no_proxy": "127.0.0.1",
        }
        run_python_of("hf", program, env=environment)
        server.shutdown()
    snapshot = f"home/hub/{SNAPSHOT}"
    folders = ["home", "home/hub", f"home/hub/{REPOSITORY}", snapshot, "local"]
    for folder in folders:
        assert "OK: 3 files" in fhash("verify", folder).err
    for top in [snapshot, "local"]:
        rot(f"{top}/config.json")
        os.truncate(f"{top}/onnx/model.bin", 4096)
    for folder in folders:
        top = folder if folder == "local" else snapshot
        names = [os.path.relpath(f"{top}/{n}", folder) for n in ["config.json", "onnx/model.bin"]]
        assert findings(folder) == dict.fromkeys(names, "modified")


def test_git_ids_of_every_length():
    sizes = [*range(130), 4096, 65_536, 1_000_000, 9_000_001]
    snapshot = hub_snapshot("hub", {str(size): os.urandom(size) for size in sizes})
    assert f"OK: {len(sizes)} files" in fhash("verify", "hub").err
    rot(snapshot / "9000001")
    assert findings(snapshot) == {"9000001": "modified"}


@unsanitized
def test_a_shared_blob_is_read_once_and_reported_under_each_name():
    later = "d1" * 20
    hub_snapshot("hub", MODEL)
    hub_snapshot("hub", MODEL, commit=later)
    other = hub_snapshot("hub", MODEL, repository="datasets--org--set")
    # Newer clients keep one file for all repositories.
    digest = sha256(MODEL["onnx/model.bin"])
    shared = write("hub/blobs/ab/abcd", MODEL["onnx/model.bin"])
    for blob in Path("hub").glob(f"*/blobs/{digest}"):
        blob.unlink()
        blob.symlink_to("../../blobs/ab/abcd")
    result, trace = traced("openat", "verify", "hub")
    assert "OK: 9 files" in result.err and trace.count("abcd>") == 1

    rot(shared)
    snapshots = [SNAPSHOT, f"{REPOSITORY}/snapshots/{later}", other.relative_to("hub")]
    assert findings("hub") == {f"{folder}/onnx/model.bin": "modified" for folder in snapshots}
    assert list(findings("hub", "--only", snapshots[1])) == [f"{snapshots[1]}/onnx/model.bin"]
    assert f"is stored as {shared.resolve()}" in fhash("verify", "hub", code=1).err


def test_lost_unused_and_unfinished_blobs():
    snapshot = hub_snapshot("hub", MODEL)
    (snapshot / "config.json").resolve().unlink()
    unused = f"{REPOSITORY}/blobs/{git_id(b'old')}"
    make_tree("hub", {unused: "odd", f"{unused}.incomplete": "", f"{REPOSITORY}/.no_exist/x/y": ""})
    assert findings("hub", code=2) == {f"{SNAPSHOT}/config.json": "missing", unused: "modified"}
    assert "a download has not finished" in fhash("verify", "hub", code=2).err


def test_a_cache_without_links_needs_its_tree():
    make_tree(f"hub/{SNAPSHOT}", MODEL)
    assert "(and 2 more files): not checked" in fhash("verify", "hub", code=2).err
    tree = hub_tree(f"hub/{REPOSITORY}", {**MODEL, "big.bin": b"not asked for"})
    result = fhash("verify", "hub")
    assert "OK: 3 files" in result.err and "not downloaded, such as big.bin" in result.err
    rot(f"hub/{SNAPSHOT}/onnx/model.bin")
    assert findings("hub") == {f"{SNAPSHOT}/onnx/model.bin": "modified"}
    os.truncate(tree, 50)
    assert "cut short" in fhash("verify", "hub", code=2).err


def test_the_tree_shows_a_link_to_the_wrong_blob():
    snapshot = hub_snapshot("hub", MODEL)
    hub_tree(f"hub/{REPOSITORY}", MODEL)
    os.replace(snapshot / "empty", snapshot / "config.json")
    assert findings(snapshot) == {"config.json": "modified"}


def test_a_local_folder():
    files = {**MODEL, "manifest.json": b'{"of": "the model"}'}
    for name, content in files.items():
        metadata = f"{COMMIT}\r\n{etag(name, content)}\r\n1700000000.5\r\n"
        make_tree(
            "local", {name: content, f".cache/huggingface/download/{name}.metadata": metadata}
        )
    assert "OK: 4 files" in fhash("verify", "local").err
    os.remove("local/empty")
    os.remove("local/.cache/huggingface/download/config.json.metadata")
    assert findings("local") == {"empty": "missing", "config.json": "added"}
    write("local/.cache/huggingface/download/config.json.metadata", "")
    assert "holds no digest" in fhash("verify", "local", code=2).err


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_copy_of_a_cache(is_sound):
    hub_snapshot("hub", MODEL)
    shutil.copytree("hub", "copy", symlinks=True)
    if not is_sound:
        rot(f"copy/{SNAPSHOT}/config.json")
    fhash("verify", "hub", "--root", "hub", "--root", "copy", code=int(not is_sound))


def test_a_store_has_no_signature_and_is_no_record():
    hub_snapshot("hub", MODEL)
    fhash("keygen", "-o", "key", "--no-password")
    fhash("verify", "hub", "--pubkey", "key.pub", code=3)
    assert "has no manifest.json" in fhash("convert", "hub", code=2).err


def test_the_recipe():
    snapshot = hub_snapshot(".cache/huggingface/hub", MODEL)
    ollama_model(".ollama/models", "registry.ollama.ai/library/tiny/latest", model=b"weights")
    printed = follow("check-downloaded-models", rot=lambda: rot(snapshot / "onnx/model.bin"))
    assert printed == [["modified", f"hub/{SNAPSHOT}/onnx/model.bin"]]


def test_a_snapshot_that_a_ref_names_may_not_be_gone():
    snapshot = hub_snapshot("hub", {"config.json": b"{}"})
    write(f"hub/{REPOSITORY}/refs/pr/1", "ab" * 20)
    write(f"hub/{REPOSITORY}/.no_exist/{'ab' * 20}/asked-for", "")
    fhash("verify", "hub")
    gone = f"refs/main: its snapshot {COMMIT} is gone or empty"
    (snapshot / "config.json").unlink()
    assert gone in fhash("verify", "hub", code=2).err
    snapshot.rmdir()
    assert gone in fhash("verify", "hub", code=2).err
    write(f"hub/{REPOSITORY}/refs/main", b"\0" * 40)
    assert "refs/main: holds no commit id" in fhash("verify", "hub", code=2).err
