import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import FHASH, fhash, make_tree, rot, write

COUNT = 12


@pytest.fixture(autouse=True)
def recorded_tree(in_a_folder_of_its_own):
    make_tree("t", {f"{i // 4}/{i:02}": bytes([i]) * 50_000 for i in range(COUNT)})
    fhash("sum", "t", "-o", "m.json")


def scrub(*options, code=0):
    """With --for 0s a run takes one file, which makes these tests independent of time."""
    result = fhash("verify", "m.json", "--state", "state", "--json", "-v", *options, code=code)
    return result.verdicts, result.json_lines[-1]["scrub"]


def step(code=0):
    verdicts, coverage = scrub("--for", "0s", code=code)
    return {path: status for path, status in verdicts.items() if status != "ok"}, coverage


def test_runs_add_up_to_a_pass_and_then_begin_the_next():
    seen = []
    for done in range(1, COUNT + 1):
        verdicts, coverage = scrub("--for", "0s")
        seen += [path for path in verdicts if "/" in path]
        assert (coverage["covered_files"], coverage["covered_bytes"]) == (done, done * 50_000)
    assert seen == sorted(str(path.relative_to("t")) for path in Path("t").glob("*/*"))
    verdicts, coverage = scrub("--for", "0s")
    assert "0/00" in verdicts and "last_full_pass" in coverage and coverage["pass_ended"]
    assert "last full pass" in fhash("verify", "m.json", "--state", "state").err


def test_damage_is_reported_until_it_is_gone():
    rot("t/0/00")
    rot("t/0/01")
    assert step(code=1)[0] == {"0/00": "corrupt"}
    assert step(code=1)[0] == {"0/00": "corrupt", "0/01": "corrupt"}
    rot("t/0/00")  # back as it was
    assert step(code=1)[0] == {"0/01": "corrupt"}
    fhash("update", "m.json", "--accept", "0/01")
    assert step()[0] == {}
    assert json.loads(Path("state").read_text())["damage"] == []


def test_damage_from_the_last_pass_is_remembered_in_the_next():
    os.remove("t/2/11")
    write("t/2/new", "new")
    damage = {"2/11": "missing", "2/new": "added"}
    assert scrub(code=1)[1]["pass_ended"]
    assert step(code=1)[0] == damage


def test_a_move_is_recognised_across_runs():
    os.rename("t/0/00", "t/2/late")
    assert step(code=1)[0] == {"0/00": "missing"}
    assert scrub(code=1)[0]["2/late"] == "moved"


def test_it_goes_on_after_an_update():
    for _ in range(5):
        step()
    os.remove("t/1/04")
    write("t/0/earlier", "new")
    fhash("update", "m.json")
    assert list(scrub("--for", "0s")[0]) == ["1/05"]


@pytest.mark.parametrize("interrupt", [signal.SIGTERM, signal.SIGKILL])
def test_it_goes_on_after_a_signal(interrupt):
    rot("t/0/00")
    command = [
        FHASH,
        "verify",
        "m.json",
        "--state",
        "state",
        "--bwlimit",
        "150K",
        "-qj1",
        "--kernel=portable",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (
            Path("state").exists() and "0/00" in Path("state").read_text()
        ):
            time.sleep(0.02)
        process.send_signal(interrupt)
    assert process.returncode == -interrupt
    damage, coverage = step(code=1)
    assert damage == {"0/00": "corrupt"} and coverage["covered_files"] > 1


def test_a_scrub_reads_the_disk():
    def blocks_read(*options):
        process = subprocess.Popen([FHASH, "verify", "m.json", "-q", *options])
        return os.wait4(process.pid, 0)[2].ru_inblock * 512

    os.sync()
    with open("t/0/00", "rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    if blocks_read() == 0:
        pytest.skip("this file system has no disk, or its reads are not counted")
    assert blocks_read("--state", "state") >= COUNT * 50_000


def test_a_state_that_is_not_this_scrubs_is_refused_and_kept():
    before = Path("m.json").read_bytes()
    write("copy.json", before)
    assert (
        "not an fhash-scrub-state" in fhash("verify", "m.json", "--state", "copy.json", code=2).err
    )
    assert Path("copy.json").read_bytes() == before
    step()
    assert (
        "another scrub" in fhash("verify", "m.json", "--state", "state", "--root", ".", code=2).err
    )


def test_damage_is_followed_through_an_update_and_forgotten_when_deleted():
    write("t/0/0", "new")
    rot("t/0/00")
    step(code=1)
    step(code=1)
    os.rename("t/0/00", "t/0/-earlier")
    fhash("update", "m.json", code=1)
    assert step(code=1)[0] == {"0/-earlier": "corrupt"}
    os.remove("t/0/-earlier")
    fhash("sum", "t", "-o", "m.json")
    assert step()[0] == {}


def test_a_state_inside_the_tree_raises_no_alarm():
    fhash("verify", "m.json", "--state", "t/state")
    fhash("update", "m.json")
    fhash("verify", "m.json", "--state", "t/state")


def test_more_differences_than_are_remembered_are_found_again_once_those_are_mended():
    for i in range(20_010):
        os.symlink("new", f"t/0/link {i:05}")
    assert len(scrub(code=1)[0]) > 20_010
    assert len(json.loads(Path("state").read_text())["damage"]) == 20_000
    for i in range(20_000):
        os.unlink(f"t/0/link {i:05}")
    assert step(code=1)[0] == {f"0/link {i}": "added" for i in range(20_000, 20_010)}
    fhash("update", "m.json")
    step()
    assert "overflow" not in json.loads(Path("state").read_text())


def test_a_remembered_good_digest_does_not_overrule_known_rot():
    os.chmod("t/0/00", 0o600)
    assert step(code=1)[0] == {"0/00": "metadata"}
    rot("t/0/00")
    os.chmod("t/0/00", 0o644)
    # Real rot moves no ctime.
    state, ctime = json.loads(Path("state").read_text()), os.stat("t/0/00").st_ctime_ns
    whole = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(ctime // 10**9))
    state["damage"][0]["ctime"] = f"{whole}.{ctime % 10**9:09}Z"
    write("state", json.dumps(state))
    fhash("verify", "m.json", code=1)
    assert step(code=1)[0] == {"0/00": "corrupt"}
