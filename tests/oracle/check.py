"""esn-check's figures against NumPy. Usage: check.py CHECK, in an empty folder."""

import json
import math
import sys

import numpy as np
from papers_network import (
    ACTIVATIONS,
    check,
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

LINEAR_RING = {"kind": "ring", "activation": "identity", "leak": 1, "bias_scale": 0}


def window_errors():
    u = noise(200, 2)
    save(u)
    for name in ("relu", "tanh"):
        generate(2, kind="universal", memory=3, units=300, precision="f64", activation=name)
        (w, b), d, x, got = layer(), dump("D"), windows(u, 3), check("u.csv", delays=0)
        one_step = ACTIVATIONS[name](x @ w.T + b) @ d[:, :-1].T + d[:, -1] - x
        closed_loop = network(w, b, d[:, :-1], u, name, d[:, -1])[1] - x
        for key, errors in [("one_step", one_step), ("closed_loop", closed_loop)]:
            errors = errors[got["washout"] :]
            assert math.isclose(got[f"{key}_rms"], rms(errors), rel_tol=1e-6), (name, key)
            assert math.isclose(got[f"{key}_max"], np.abs(errors).max(), rel_tol=1e-6), (name, key)
        assert math.isclose(got["window_rms"], rms(x[got["washout"] :]))


def rates():
    """A linear ring shrinks every difference by its gain at each row."""
    for gain in (0.5, 0.9, 0.999):
        generate(units=20, gain=gain, precision="f64", **LINEAR_RING)
        got, rows = check(delays=0), math.ceil(math.log(1e-3) / math.log(gain))
        assert got["forget_rows_max"] == got["forget_rows_mean"] == rows, got
        assert math.isclose(got["distance_at_washout"], gain ** (got["washout"] + 1), abs_tol=1e-12)
    for options in [{"kind": "window"}, {"kind": "universal", "decoder": "exact"}]:
        generate(memory=12, precision="f64", **options)
        got = check(delays=0)
        assert got["forget_rows_max"] == 12 and got["distance_at_washout"] < 1e-12, got


def units():
    u = noise(400)
    for name, low, high in [("tanh", -0.99, 0.99), ("sigmoid", 0.005, 0.995), ("relu", -1, np.inf)]:
        generate(units=150, taps=0, activation=name, gain=0.3, leak=1, bias_scale=20)
        s, got = states(u), check("u.csv", delays=0)
        s = s[got["washout"] :]
        outer = (s < low) | (s > high)
        dead = np.ptp(s, axis=0) <= 1e-6 * np.abs(s).max(axis=0).mean()
        assert got["saturated_units"] == (outer.mean(axis=0) > 0.5).sum(), (name, got)
        assert abs(got["dead_units"] - dead.sum()) <= 1 and 0 < dead.sum() < 150, (name, got)


def capacity():
    """The units are kept mild: with sharp ones, the figure varies with the noise."""
    for inputs, options in [(1, {"kind": "dense"}), (2, {"kind": "sparse"})]:
        generate(inputs, units=30, taps=0, leak=1, input_scale=0.05, bias_scale=0, **options)
        u, got = noise(6200, inputs), check()
        past = windows(u, got["delays"] + 1)[200:, :-inputs]
        features = np.hstack([states(u), np.ones((len(u), 1))])[200:]
        guesses = features[5000:] @ np.linalg.lstsq(features[:5000], past[:5000], rcond=None)[0]
        wanted = sum(
            np.corrcoef(a, b)[0, 1] ** 2 for a, b in zip(guesses.T, past[5000:].T, strict=True)
        )
        assert abs(got["memory_capacity"] - wanted) < 0.3, (got, wanted)


def guarantee():
    generate(2, kind="universal", memory=3, units=500)
    got = check(delays=0, delta=0.01)
    bound = json.loads(output("esn-bound", "--json", "-m3", "-d2", "-n500", "--delta=0.01"))
    assert got["one_step_bound"] == bound["E2"] and got["min_units"] == bound["min_units"], got
    assert got["condition_met"] is False and got["closed_loop_bound"] is None, got
    save(noise(100, 2) * 1.1)
    reports = [check("u.csv", delays=0)]
    assert reports[0]["out_of_range"] == (np.abs(noise(100, 2) * 1.1) > 1).sum()
    for change in [
        {"kind": "window"},
        {"decoder": "exact"},
        {"decoder": "fitted"},
        {"decoder": "transpose", "activation": "silu"},
        {"weights": "normal", "weight_scale": 0.5},
        {"weight_scale": 0.4},
        {"bias_scale": 0.4},
    ]:
        generate(**{"kind": "universal", "memory": 2, "units": 100, **change})
        reports.append(check(delays=0))
    for report in reports:
        assert report["no_guarantee"] and report["one_step_bound"] is None, report
        assert report.keys() == got.keys()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
