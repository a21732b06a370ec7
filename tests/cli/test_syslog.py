import os
import socket

import pytest

from harness import FHASH, as_root, fhash, make_tree, needs, rot, run, write


@as_root
@needs("unshare")
def test_findings_reach_the_log_and_names_stay_text():
    if run("unshare", "--mount", "true", code=None).code != 0:
        pytest.skip("no private mount namespace here")
    name = "%s%n{}\n<0>forged\x1b"
    make_tree("t", {name: "content"})
    fhash("sum", "t", "-o", "m.json")
    rot(f"t/{name}")

    os.mkdir("dev")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as log:
        log.bind("dev/log")
        log.settimeout(10)
        script = 'mount --bind dev /dev && exec "$0" verify m.json --syslog -q'
        assert run("unshare", "--mount", "sh", "-c", script, FHASH, code=1).err == ""
        finding, summary = log.recv(4096).decode(), log.recv(4096).decode()
        rot(f"t/{name}")  # and so back
        write("t/new", "new")
        script = 'mount --bind dev /dev && exec "$0" update m.json --syslog -q'
        run("unshare", "--mount", "sh", "-c", script, FHASH)
        accepted = [log.recv(4096).decode() for _ in range(2)][0]
        write("before", fhash("verify", "m.json", "--json").out)
        write("t/shell", "shell").chmod(0o4755)
        run("unshare", "--mount", "sh", "-c", f"{script} --accept-since before", FHASH, code=1)
        refused, grounds, _ = (log.recv(4096).decode() for _ in range(3))
    assert refused.startswith("<12>") and "not accepted: added shell !! setuid" in refused
    assert "accepted what had changed since" in grounds
    assert ": m.json: corrupt " in finding
    assert accepted.startswith("<14>") and accepted.endswith(": m.json: accepted added new")
    assert finding.startswith("<12>") and finding.endswith(r"corrupt %s%n{}\n<0>forged\x1b")
    assert summary.startswith("<14>") and " fhash[" in summary and "1 corrupt" in summary
