"""Times one peer, in a process of its own, and prints JSON. Imports and loading are not timed.

usage: peers.py measure TRAIN TEST UNITS SETTINGS_JSON
       peers.py tune TRAIN SETTINGS_JSON
       peers.py dsyrk UNITS
"""

import itertools
import json
import resource
import sys
import time

import numpy as np
from scipy.linalg.blas import dsyrk as blas_dsyrk

LINKS, WASHOUT = 10, 100


def reservoirpy(units, settings, x):
    from reservoirpy.nodes import Reservoir, Ridge

    reservoir = Reservoir(
        units,
        lr=settings["leak"],
        sr=0.9,
        input_scaling=settings["scale"],
        input_connectivity=1.0,
        rc_connectivity=LINKS / units,
        bias=np.random.default_rng(1).uniform(-0.5, 0.5, units).astype(x.dtype),
        dtype=x.dtype.type,
        seed=1,
    )
    reservoir.initialize(x)
    readout = Ridge(settings["ridge"])

    # Calling the two nodes directly is faster than joining them into a Model.
    def fit(x, y):
        readout.fit(reservoir.run(x), y, warmup=WASHOUT)

    return fit, lambda x: readout.run(reservoir.run(x))


def rclib(units, settings, _):
    from rclib import ESN, readouts, reservoirs

    model = ESN()
    model.add_reservoir(
        reservoirs.RandomSparse(
            units, 0.9, LINKS / units, settings["leak"], settings["scale"], include_bias=True
        )
    )
    model.set_readout(readouts.Ridge(settings["ridge"], include_bias=True, solver="cholesky"))
    return lambda x, y: model.fit(x, y, WASHOUT), model.predict


def load(train, test, dtype):
    train, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in (train, test))
    mean, deviation = train[:, 0].mean(), train[:, 0].std()
    return [
        (((part[:, :1] - mean) / deviation).astype(dtype), part[:, 1:].copy())
        for part in (train, test)
    ]


def nrmse(predicted, actual):
    return float(np.sqrt(np.mean((predicted - actual)[WASHOUT:] ** 2)) / actual[WASHOUT:].std())


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def measure(train, test, units, settings):
    settings = json.loads(settings)
    training, (x, y) = load(train, test, settings["dtype"])
    fit, predict = globals()[settings["peer"]](int(units), settings, x)
    before = peak_bytes()
    fit_seconds, _ = timed(fit, *training)
    memory = peak_bytes() - before
    apply_seconds, predicted = timed(predict, x)
    error = nrmse(predicted, y)
    return {"fit": fit_seconds, "apply": apply_seconds, "nrmse": error, "memory": memory}


def tune(train, settings):
    """The leak, input scale and ridge that do best on the end of the training data."""
    settings = json.loads(settings)
    (x, y), _ = load(train, train, settings["dtype"])
    results = []
    for leak, scale, ridge in itertools.product((0.1, 0.3, 1), (0.3, 1), (1e-5, 1e-2)):
        tried = settings | {"leak": leak, "scale": scale, "ridge": ridge}
        fit, predict = globals()[settings["peer"]](300, tried, x)
        fit(x[:8000], y[:8000])
        results.append((nrmse(predict(x[8000:10000]), y[8000:10000]), tried))
    return min(results, key=lambda result: result[0])[1]


def dsyrk(units):
    units = int(units)
    block = np.asfortranarray(np.random.default_rng(1).uniform(-1, 1, (units, 4096)))
    gram = np.zeros((units, units), order="F")
    times = [timed(blas_dsyrk, 1.0, block, 1.0, gram, 0, 1, 1)[0] for _ in range(15)]
    return units * (units + 1) * 4096 / np.median(times) / 1e9


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
