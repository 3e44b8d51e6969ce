"""Starts the other reservoir libraries, each at the settings that suit it best."""

import contextlib
import functools
import importlib.util
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from timing import CORES, TRAIN, VALIDATION, Job, Settings, data, race, rows_of

UNITS = 300
SPIN_SECONDS = 0.1  # Thread pools spin for a while after their work, and would slow the next turn.


class Contender(NamedTuple):
    library: str
    links: int  # Into each unit.
    forms: list[tuple[str, str]]  # The precisions and kinds of matrix that may be its fastest.


NUMPY, JAX, RCLIB = "ReservoirPy", "ReservoirPy on JAX", "rclib"
# Only JAX gains much time from fewer links, and three are the fewest that keep its error.
THIN_JAX = f"{JAX}, 3 links"
SPARSE_FORMS = [("float64", "sparse"), ("float32", "sparse")]
PEERS = {
    RCLIB: Contender("rclib", 10, [("float64", "sparse")]),
    THIN_JAX: Contender("reservoirpy_jax", 3, SPARSE_FORMS),
    JAX: Contender("reservoirpy_jax", 10, [*SPARSE_FORMS, ("float32", "dense")]),
    NUMPY: Contender("reservoirpy", 10, [*SPARSE_FORMS, ("float32", "dense")]),
}
if not importlib.util.find_spec("rclib"):
    del PEERS[RCLIB]

START = {"scale": 0.3, "leak": 0.3, "radius": 0.9, "bias": 0.5, "ridge": 1e-8, "seed": 1}
CHOICES: dict[str, list[float]] = {
    "scale": [0.1, 0.2, 0.3, 0.5, 1],
    "leak": [0.1, 0.2, 0.3, 0.5, 0.7, 1],
    "radius": [0.7, 0.8, 0.9, 1, 1.1, 1.2],
    "bias": [0.25, 0.5, 1, 1.5],
    "ridge": [1e-10, 1e-8, 1e-6, 1e-4],
    "seed": [1, 2, 3, 4, 5, 6, 7, 8],  # esn-tune tries other weights too.
}


class Peer:
    """peers.py in a process that stays, with its data loaded and its code compiled."""

    def __init__(self, settings: Settings) -> None:
        pools = {f"{pool}_NUM_THREADS": str(settings["cores"]) for pool in ("OMP", "OPENBLAS")}
        script = Path(__file__).with_name("peers.py")
        self.process = subprocess.Popen(
            [sys.executable, "-B", "-W", "ignore", script, json.dumps(settings)],
            env=os.environ | pools,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self) -> "Peer":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, *request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        if not answer:
            raise RuntimeError(f"a peer failed at {request}")
        time.sleep(SPIN_SECONDS)
        return json.loads(answer)

    def job(self, work: str, path: str) -> Job:
        return lambda: float(self.ask("seconds_a_row", work, path))


def variants(name: str) -> list[Settings]:
    library, links, forms = PEERS[name]
    common = START | {"library": library, "links": links, "units": UNITS}
    return [
        common | {"dtype": dtype, "matrix": matrix, "cores": cores}
        for dtype, matrix in forms
        for cores in sorted({1, len(CORES)})
    ]


@functools.cache
def fastest(name: str) -> dict[str, Settings]:
    """The variant that is fastest to fit, and the one that is fastest to predict."""
    tried, path, found = variants(name), data(rows_of(10_000), TRAIN), {}
    with contextlib.ExitStack() as stack:
        peers = [stack.enter_context(Peer(each)) for each in tried]
        for work in ("fit", "predict"):
            times = race({i: peer.job(work, path) for i, peer in enumerate(peers)}, rounds=3)
            found[work] = tried[min(times, key=lambda i: min(times[i]))]
    return found


@functools.cache
def tuned_peers() -> dict[str, Settings]:
    """The settings with the lowest validation error, sought on as many rows as esn-tune's."""
    files = data(rows_of(16_000), TRAIN), data(rows_of(8000), VALIDATION)

    def search(name: str) -> Settings:
        settings, choices = variants(name)[0], dict(CHOICES)
        if name == RCLIB:
            del choices["bias"]  # It has no such setting.
        else:  # Both backends draw the same weights, and this one need not compile each trial.
            settings["library"] = "reservoirpy"
        with Peer(settings) as peer:
            return dict(peer.ask("tune", choices, *files))

    names = [name for name in PEERS if name != JAX]
    with ThreadPoolExecutor() as pool:
        found = dict(zip(names, pool.map(search, names), strict=True))
    return found | {JAX: found[NUMPY]}


def start_peer(name: str, work: str, units: int) -> Peer:
    settings = fastest(name)[work] | tuned_peers()[name] | {"units": units}
    # A dense step and a fit's products both grow with the square of the units.
    if units != UNITS:
        settings["matrix"] = "dense" if units < UNITS else "sparse"
    if units > UNITS and work == "fit":
        settings["cores"] = len(CORES)
        settings["ridge"] = 1e-3  # As esn's. The tuned one would overfit more units to fewer rows.
    return Peer(settings)
