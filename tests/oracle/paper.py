"""The paper's kinds against NumPy. Usage: paper.py CHECK, in an empty folder."""

import sys

import numpy as np
from papers_network import (
    ACTIVATIONS,
    PAIRABLE,
    assert_close,
    dump,
    generate,
    layer,
    network,
    noise,
    output,
    rms,
    save,
    states,
    windows,
)

TOLERANCES = {"f32": 1e-4, "f64": 1e-10}


def window_behind(s, w, b, inverse):
    """The r of each state s = f(W r + b), from the units at which f can be undone."""
    rows = []
    for z in inverse(s):
        known = np.flatnonzero(np.isfinite(z))[:100]
        rows.append(np.linalg.lstsq(w[known], (z - b)[known], rcond=None)[0])
    return np.array(rows)


def equation14():
    for precision, tolerance in TOLERANCES.items():
        for inputs, memory, units in [(1, 10, 1001), (3, 4, 517), (2, 1, 33)]:
            generate(inputs, kind="universal", memory=memory, units=units, precision=precision)
            (w, b), u = layer(), noise(80, inputs)
            assert w.shape == (units, memory * inputs)
            assert 0.4 < np.abs(w).max() <= 0.5 and 0.4 < np.abs(b).max() <= 0.5
            wanted, _ = network(w, b, 24 / units * w.T, u)
            assert_close(states(u), wanted, tolerance, precision, inputs, memory)


def laws():
    for law, moment, kurtosis in [("uniform", 1 / 3, 1.8), ("normal", 1, 3), ("laplace", 2, 6)]:
        for scale, m2 in [({}, 1 / 12), ({"weight_scale": 0.7}, moment * 0.49)]:
            generate(
                2, kind="universal", memory=5, units=4000, precision="f64", weights=law, **scale
            )
            (w, b), u = layer(), noise(12, 2)
            assert abs(np.mean(w**2) / m2 - 1) < 0.04 and abs(np.mean(b**2) / m2 - 1) < 0.12, law
            assert abs(np.mean(w**4) / m2**2 / kurtosis - 1) < 0.15, law
            assert abs(w.mean()) < 0.02 * np.sqrt(m2), law
            wanted, r = network(w, b, 2 / (4000 * m2) * w.T, u)
            assert_close(states(u), wanted, 1e-10, law, scale)
            assert rms(r - windows(u, 5)) < 0.15, law


def slope():
    sizes, errors, u = [250, 2000, 16000], [], noise(12)
    for units in sizes:
        misses = []
        for seed in range(1, 7):
            generate(kind="universal", memory=5, units=units, seed=seed)
            r = window_behind(states(u), *layer(), lambda s: np.where(s > 0, s, np.nan))
            misses.append((r - windows(u, 5))[4:])
        errors.append(rms(misses))
    found = np.polyfit(np.log(sizes), np.log(errors), 1)[0]
    print("slope", found, errors)
    assert -0.6 < found < -0.4


def exact():
    for name in PAIRABLE:
        for inputs, memory in [(1, 10), (3, 4)]:
            options = {"decoder": "exact", "activation": name, "precision": "f64", "units": 120}
            generate(inputs, kind="universal", memory=memory, **options)
            (w, b), u = layer(), noise(40, inputs)
            wanted = ACTIVATIONS[name](windows(u, memory) @ w.T + b)[memory - 1 :]
            for before in (u[:0], 1000 * noise(25, inputs, seed=1)):
                got = states(np.vstack([before, u]))[len(before) + memory - 1 :]
                assert_close(got, wanted, 1e-9, name, inputs, len(before))


def fitted():
    u = noise(300)
    for seed in (1, 2, 3):
        generate(kind="universal", memory=10, units=400, activation="tanh", seed=seed)
        r = window_behind(states(u), *layer(), np.arctanh)
        error = rms((r - windows(u, 10))[9:])
        print("rms", error)
        assert error < 0.02


def equation9():
    u = noise(60, 2)
    for name in ACTIVATIONS:
        options = {"decoder": "fitted", "activation": name, "precision": "f64", "units": 200}
        generate(2, kind="universal", memory=3, **options)
        (w, b), d = layer(), dump("D")
        wanted, r = network(w, b, d[:, :-1], u, name, d[:, -1])
        assert_close(states(u), wanted, 1e-9, name)
        assert rms((r - windows(u, 3))[8:]) < 0.05, name


def window():
    u = noise(70, 2)
    for name, activation in ACTIVATIONS.items():
        for precision, tolerance in [("f32", 3e-6), ("f64", 1e-13)]:
            generate(2, kind="window", memory=7, units=45, activation=name, precision=precision)
            w, b = layer()
            assert_close(states(u), activation(windows(u, 7) @ w.T + b), tolerance, name, precision)


def taps():
    u = noise(20, 2)
    for kind in ("universal", "window"):
        generate(2, kind=kind, memory=2, units=100, precision="f64")
        plain = states(u)
        generate(2, kind=kind, memory=2, units=100, precision="f64", taps=3)
        newest_first = windows(u, 3).reshape(-1, 3, 2)[:, ::-1].reshape(-1, 6)
        assert_close(states(u), np.hstack([plain, newest_first]), 0, kind)


def precision():
    u = noise(100, 2)
    for kind in ("shift", "sparse", "ring", "dense", "universal", "window"):
        papers = kind in ("universal", "window")
        generate(
            2, kind=kind, units=131, taps=0, precision="f64", **({"memory": 2} if papers else {})
        )
        if kind == "window":
            w, b = layer()
            wanted = np.maximum(windows(u, 2) @ w.T + b, 0)
        else:
            w1, w2, b, leak = dump("W1"), dump("W2"), dump("b")[:, 0], dump("leak")[:, 0]
            activation, wanted = ACTIVATIONS["relu" if papers else "tanh"], [np.zeros(131)]
            for row in u:
                s = wanted[-1]
                wanted.append((1 - leak) * s + leak * activation(w1 @ s + w2 @ row + b))
            wanted = np.array(wanted[1:])
        assert_close(states(u), wanted, 1e-12, kind)


def calibration():
    raw = noise(50, 2) ** 3 * [40, 0.01] + [1000, -3]
    save(raw)
    generate(2, kind="window", memory=2, units=20, precision="f64", calibrate="u.csv")
    (w, b), u = layer(), 2 * (raw - raw.min(0)) / (raw.max(0) - raw.min(0)) - 1
    assert_close(states(raw), np.maximum(windows(u, 2) @ w.T + b, 0), 1e-11)


def integral():
    """The closed form that the experiments use as a target, against plain sampling."""
    save(noise(12))
    rows = np.loadtxt(output("awk", "-f", sys.argv[2], "u.csv").splitlines()[1:], delimiter=",")
    draws = np.random.default_rng(1).uniform(-0.5, 0.5, (400000, 6))
    g = np.sign(draws[:, 4]) * (1 + np.sign(draws[:, 0]))
    z = windows(rows[:, :1], 5) @ draws[:, :5].T + draws[:, 5]
    assert_close(rows[4:, 1], (np.maximum(z, 0) @ g / len(g))[4:], 3e-3)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
