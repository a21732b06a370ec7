"""Seeded lives of an archive, held against an oracle that shares nothing with fhash.

Each life mixes moves (model_tree.py) with commands (model_checking.py, model_recording.py,
model_repairing.py and model_splitting.py). Each `require` there names an invariant, and
model_oracle.py says what rot is.

FHASH_SEEDS=FIRST:END chooses the seeds, and FHASH_THOROUGH=1 runs 2,000.
"""

import collections
import contextlib
import os
import random

import pytest

import model_checking as checking
import model_copying as copying
import model_recording as recording
import model_repairing as repairing
import model_splitting as splitting
from harness import fhash
from model_archive import Archive, can_kill
from model_copies import STEPS, Home
from model_oracle import Violation
from model_tree import MOVES, Tree

DEFAULT_SEEDS = "0:2000" if os.environ.get("FHASH_THOROUGH") else "0:40"
SEEDS = range(*map(int, os.environ.get("FHASH_SEEDS", DEFAULT_SEEDS).split(":")))
ROUNDS = 14
COMMANDS = {
    checking.verify: 6,
    checking.scrub: 4,
    checking.diff: 2,
    checking.diff_manifests: 1,
    checking.rebuild_generation: 1,
    checking.bag: 0.7,
    copying.copy_out: 1.5,
    recording.sum_again: 3,
    recording.update: 7,
    recording.update_resuming: 1,
    recording.update_trusting_moves: 1.5,
    recording.update_without_history: 0.5,
    recording.update_parity: 1,
    recording.update_elsewhere: 2,
    recording.add_only: 2,
    recording.accept_file: 2,
    recording.accept_folder: 3,
    recording.accept_from: 2,
    recording.accept_since: 3,
    recording.change_scope: 2,
    repairing.repair: 6,
    repairing.repair_scrubbed: 2,
    repairing.restore: 2,
    repairing.repair_generation: 3,
    repairing.back_up: 2,
    repairing.migrate: 1,
    repairing.put_back: 1,
    repairing.nest: 1.5,
    splitting.split_and_merge: 2,
    splitting.add_algorithm: 1.5,
}


def kills(seed):
    return seed % 4 == 3


def choose(noise, weights):
    return noise.choices(list(weights), weights.values())[0]


def plan(seed):
    """The steps of a life, each with a seed of its own, so that any can be left out of a replay."""
    noise = random.Random(seed)
    steps = []
    for _ in range(ROUNDS):
        steps += [(choose(noise, MOVES), False) for _ in range(noise.choice([0, 1, 1, 2, 3]))]
        steps.append((choose(noise, COMMANDS), kills(seed) and noise.random() < 0.4))
    last = [repairing.repair_generation, repairing.repair, recording.settle, checking.log]
    steps += [(step, False) for step in [*last, checking.rebuild_generation]]
    return [(step, kill, noise.random()) for step, kill in steps]


def live(archive, steps):
    recording.begin(archive)
    for step, kill, seed in steps:
        archive.noise.seed(seed)
        archive.kill_next = kill
        step(archive.tree if step in MOVES else archive)


@contextlib.contextmanager
def traced(seed):
    """Gives a list for the steps, and shows it if an invariant fails."""
    if kills(seed) and not can_kill():
        pytest.skip("this seed kills fhash, which needs strace and no sanitizer")
    trace = []
    try:
        yield trace
    except Violation as violation:
        lines = [*trace, str(violation), f"To replay: FHASH_SEEDS={seed}:{seed + 1}"]
        raise pytest.fail.Exception("\n".join(lines), pytrace=False) from None


@pytest.mark.parametrize("seed", SEEDS)
def test_an_archive_keeps_its_promises(seed):
    with traced(seed) as trace:
        live(Archive(random.Random(f"archive {seed}"), trace), plan(seed))


def plan_clearing_up(seed):
    noise = random.Random(seed)
    return [(choose(noise, STEPS), kills(seed), noise.random()) for _ in range(25)]


def clear_up(seed, steps, trace):
    with contextlib.ExitStack() as cleanup:
        home = Home(random.Random(f"home {seed}"), trace, cleanup, may_mount=seed % 3 == 1)
        for step, home.kill_next, step_seed in steps:
            home.noise.seed(step_seed)
            step(home)


@pytest.mark.parametrize("seed", SEEDS)
def test_clearing_up_loses_no_content(seed):
    with traced(seed) as trace:
        clear_up(seed, plan_clearing_up(seed), trace)


@pytest.mark.parametrize("seed", SEEDS[::5])
def test_dedup_agrees_with_the_model(seed):
    tree = Tree(random.Random(seed), [])
    tree.plant(burst=False)
    for _ in range(20):
        tree.noise.choice([tree.add, tree.add, tree.copy, tree.cut])()
    files = {f"t/{path}": tree.read(path) for path, file in tree.scan().items() if file.size}
    copies = collections.defaultdict(list)
    for path, content in sorted(files.items()):
        copies[content].append(path)
    groups = fhash("dedup", "t", "--json").json["groups"]
    assert sorted(sorted(group["paths"]) for group in groups) == sorted(
        paths for paths in copies.values() if len(paths) > 1
    )

    chunks = [
        content[at : at + 4096] for content in files.values() for at in range(0, len(content), 4096)
    ]
    (counted,) = fhash("dedup", "t", "--chunk", "4K", "--json").json["chunkings"]
    assert (counted["chunks"], counted["unique_bytes"]) == (len(chunks), sum(map(len, set(chunks))))
