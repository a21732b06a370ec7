"""Real uploads by the AWS CLI and rclone, to moto on loopback."""

import os
import shutil
from pathlib import Path

import pytest

from bucket_support import MIB, aws, content, moto_server
from harness import fhash, make_tree, needs, rot, run, write
from recipes import follow

pytestmark = needs("moto_server", "aws")

FILES = {
    "empty": b"",
    "sub/Zo\u00eb & co+1.txt": b"text",
    "just under": content(8 * MIB - 1),
    "one part": content(8 * MIB, 1),
    "sub/two parts": content(11 * MIB, 2),
}


@pytest.fixture(scope="module")
def s3():
    with moto_server() as environment:
        yield environment


def save_aws_listing(s3, bucket, *options):
    write("aws.json", aws(s3, "s3api", "list-objects-v2", "--bucket", bucket, *options).out)


def test_an_upload_by_the_aws_cli(s3):
    make_tree("t", FILES)
    aws(s3, "s3", "mb", "s3://cli")
    aws(s3, "s3", "sync", "t", "s3://cli/t", "--checksum-algorithm", "SHA256")
    save_aws_listing(s3, "cli", "--page-size", "2")
    assert "OK: 5 files" in fhash("verify", "aws.json").err
    etags = fhash("convert", "aws.json").text
    assert "-1  t/one part" in etags and fhash("sum", "-a", "s3etag", "t").text == etags

    key = "t/sub/two parts"
    head = ("s3api", "head-object", "--bucket", "cli", "--key", key, "--checksum-mode", "ENABLED")
    checksum = aws(s3, *head).json["ChecksumSHA256"].removesuffix("-2")  # which moto leaves off
    assert fhash("sum", "-a", "s3-sha256", key).text == f"{checksum}-2  {key}\n"

    for options in (["--max-items", "2"], ["--max-keys", "2", "--no-paginate"]):
        save_aws_listing(s3, "cli", *options)
        assert "one page of a longer listing" in fhash("verify", "aws.json", code=2).err


@needs("rclone")
def test_an_upload_by_rclone(s3, monkeypatch):
    monkeypatch.delenv("AWS_CA_BUNDLE", raising=False)  # with one, rclone 1.60 refuses to start
    make_tree("t", FILES)
    run("rclone", "copy", "t", "s3:rclone", "--s3-upload-cutoff", "6M", env=s3)
    save_aws_listing(s3, "rclone")
    assert '-3\\"' in Path("aws.json").read_text()
    write("rclone.json", run("rclone", "lsjson", "-R", "--hash", "s3:rclone", env=s3).out)
    for listing in ("aws.json", "rclone.json"):
        assert "OK: 5 files" in fhash("diff", listing, "t").err
    rot("t/sub/two parts")
    for listing in ("aws.json", "rclone.json"):
        verdicts = fhash("verify", listing, "--root", "t", "--json", code=1).verdicts
        assert verdicts == {"sub/two parts": "modified"}


@needs("rclone")
def test_every_hash_of_a_local_rclone_listing():
    make_tree("t", FILES)
    options = {"env": {"RCLONE_CONFIG": os.devnull}}
    write("l.json", run("rclone", "lsjson", "-R", "--hash", "t", **options).out)
    assert "OK: 5 files" in fhash("verify", "l.json", "--root", "t").err
    theirs = run("rclone", "hashsum", "dropbox", "t", **options).text
    ours = fhash("sum", "-a", "dropbox", "--root", "t").text
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())


@pytest.mark.parametrize("is_whole", [True, False])
def test_the_recipe(s3, monkeypatch, is_whole):
    for name, value in s3.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(Path(shutil.which("moto_server")).parent), prepend=":")
    make_tree("srv/footage", {"a.mov": content(9 * MIB), "notes": "notes"})
    aws(s3, "s3", "mb", "s3://archive")

    def uploaded():
        if not is_whole:
            write("srv/footage/late", "came after the upload")

    if is_whole:
        printed = follow("prove-an-upload", uploaded=uploaded)
        assert printed == [["the", "folder", "may", "be", "deleted"]]
        return
    with pytest.raises(AssertionError, match=r"(?s)added +late\n.*exit 1, where") as failure:
        follow("prove-an-upload", uploaded=uploaded)
    assert "may be deleted" not in str(failure.value)
    lacking = fhash("missing", "srv/footage", "--offline", "listing.json", code=1)
    assert lacking.text == "srv/footage/late\n"
