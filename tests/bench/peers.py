"""usage: peers.py SETTINGS_JSON

Serves one reservoir library. Each line of stdin is a JSON list of a method of Server and its
arguments, and is answered by a line of JSON. Imports, loading and compiling are not timed.
"""

import functools
import json
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import dsyrk
from timing import CORES, Settings, timed

WASHOUT, FORGETTING = 100, 0.999

Array = Any  # Of NumPy or of JAX.


class Model(NamedTuple):
    """Each function returns only when its work is done."""

    fit: Callable[[Array, Array], object]
    predict: Callable[[Array], Array]
    adapt: Callable[[Array, Array], object] | None = None


def make_reservoir(nodes: Any, settings: Settings) -> Any:
    units, dtype = settings["units"], np.dtype(settings["dtype"]).type
    reservoir = nodes.Reservoir(
        units,
        lr=settings["leak"],
        sr=settings["radius"],
        input_scaling=settings["scale"],
        input_connectivity=1.0,
        rc_connectivity=settings["links"] / units,
        bias=(settings["bias"] * np.random.default_rng(1).uniform(-1, 1, units)).astype(dtype),
        dtype=dtype,
        seed=settings["seed"],
    )
    reservoir.initialize(np.zeros((1, 1), dtype))
    # It starts as float64, which would spread to every later state.
    reservoir.state = {"out": reservoir.state["out"].astype(dtype)}
    if settings["matrix"] == "dense":
        reservoir.W = reservoir.W.todense()
    return reservoir


def reservoirpy(settings: Settings) -> Model:
    from reservoirpy import nodes

    reservoir, readout = make_reservoir(nodes, settings), nodes.Ridge(settings["ridge"])
    # Calling the two nodes directly is faster than joining them into a Model.
    return Model(
        lambda x, y: readout.fit(reservoir.run(x), y, warmup=WASHOUT),
        lambda x: readout.run(reservoir.run(x)),
        lambda x, y: nodes.RLS(1.0, forgetting=FORGETTING).partial_fit(reservoir.run(x), y),
    )


def reservoirpy_jax(settings: Settings) -> Model:
    """The library's own steps, in loops that are compiled once.

    Its run() compiles anew at every call and stores every state, and its RLS is not compiled. Its
    Ridge is slower than the NumPy backend's, and in float32 far less accurate, so that one fits.
    """
    os.sched_setaffinity(0, CORES[: settings["cores"]])  # This sizes its pool of threads.
    import jax

    jax.config.update("jax_enable_x64", True)
    from reservoirpy.jax import nodes
    from reservoirpy.nodes import Ridge

    reservoir, readout = make_reservoir(nodes, settings), Ridge(settings["ridge"])

    def scan(x: Array, output: Callable[[Array], Array]) -> Array:
        def step(state: Any, row: Array) -> tuple[Any, Array]:
            state = reservoir._step(state, row)
            return state, output(state["out"])

        return jax.lax.scan(step, reservoir.state, x)[1]

    def learn(x: Array, y: Array) -> Array:
        rls, seen = nodes.RLS(1.0, forgetting=FORGETTING), states(x)
        rls.initialize(seen, y)

        def step(carried: Any, row: Array) -> tuple[Any, Array]:
            rls.Wout, rls.bias, rls.P, rls.S = carried
            predicted = rls._learning_step(*row)
            return (rls.Wout, rls.bias, rls.P, rls.S), predicted

        return jax.lax.scan(step, (rls.Wout, rls.bias, rls.P, 0.0), (seen, y))[1]

    states = jax.jit(lambda x: scan(x, lambda state: state))
    predict = jax.jit(lambda x, weights, bias: scan(x, lambda state: state @ weights + bias))
    adapt = jax.jit(learn)
    return Model(
        lambda x, y: readout.fit(np.asarray(states(x), np.float64), y, warmup=WASHOUT),
        lambda x: np.asarray(predict(x, readout.Wout, readout.bias)),
        lambda x, y: adapt(x, y).block_until_ready(),
    )


def rclib(settings: Settings) -> Model:
    from rclib import ESN, readouts, reservoirs

    units, radius, leak, scale = (settings[key] for key in ("units", "radius", "leak", "scale"))
    model = ESN()
    shape = units, radius, settings["links"] / units, leak, scale
    model.add_reservoir(reservoirs.RandomSparse(*shape, include_bias=True, seed=settings["seed"]))
    model.set_readout(readouts.Ridge(settings["ridge"], include_bias=True, solver="cholesky"))
    return Model(lambda x, y: model.fit(x, y, WASHOUT), model.predict)


LIBRARIES = {each.__name__: each for each in (reservoirpy, reservoirpy_jax, rclib)}


def peak_bytes() -> int:
    # getrusage would count the parent's pages too.
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


class Server:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.files: dict[str, tuple[Array, Array]] = {}
        self.done: set[tuple[str, str]] = set()
        self.added_bytes = 0

    @functools.cached_property
    def model(self) -> Model:
        return LIBRARIES[self.settings["library"]](self.settings)

    def load(self, path: str) -> tuple[Array, Array]:
        """Inputs and targets. The first file, which is to train on, sets the inputs' scale."""
        if path not in self.files:
            u, y = np.hsplit(np.loadtxt(path, delimiter=",", skiprows=1), 2)
            if not self.files:
                self.mean, self.deviation = u.mean(), u.std()
            x = (u - self.mean) / self.deviation
            self.files[path] = x.astype(self.settings["dtype"]), y.copy()
        return self.files[path]

    def seconds_a_row(self, work: str, path: str) -> float:
        x, y = self.load(path)
        function, arguments = getattr(self.model, work), (x,) if work == "predict" else (x, y)
        before = peak_bytes()
        if self.settings["library"] == "reservoirpy_jax" and (work, path) not in self.done:
            function(*arguments)  # Compiles for these shapes.
        seconds = timed(function, *arguments)
        self.added_bytes = self.added_bytes or peak_bytes() - before
        self.done.add((work, path))
        return seconds / len(x)

    def memory(self) -> int:
        """What the first piece of work added to the peak."""
        return self.added_bytes

    def nrmse(self, path: str) -> float:
        x, y = self.load(path)
        misses = (self.model.predict(x) - y)[WASHOUT:]
        return float(np.sqrt(np.mean(misses**2)) / y[WASHOUT:].std())

    def tune(self, choices: dict[str, list[float]], train: str, validation: str) -> Settings:
        """Changes one setting at a time, until no change lowers the validation error."""

        @functools.cache
        def error(*values: float) -> float:
            tried = self.settings | dict(zip(choices, values, strict=True))
            self.model = LIBRARIES[tried["library"]](tried)
            self.model.fit(*self.load(train))
            return float(np.nan_to_num(self.nrmse(validation), nan=np.inf))

        best, last = {key: self.settings[key] for key in choices}, None
        while best != last:
            last = best
            for key, values in choices.items():
                tries = [best, *(best | {key: value} for value in values)]
                best = min(tries, key=lambda tried: error(*tried.values()))
        return best

    def dsyrk_gflops(self, units: int) -> float:
        block = np.asfortranarray(np.random.default_rng(1).uniform(-1, 1, (units, 4096)))
        gram = np.zeros((units, units), order="F")
        repeats = 15 if units <= 1000 else 3
        times = [timed(dsyrk, 1.0, block, 1.0, gram, 0, 1, 1) for _ in range(repeats)]
        return float(units * (units + 1) * 4096 / np.median(times) / 1e9)


if __name__ == "__main__":
    server = Server(json.loads(sys.argv[1]))
    for method, *request in map(json.loads, sys.stdin):
        print(json.dumps(getattr(server, method)(*request)), flush=True)
