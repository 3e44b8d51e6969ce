"""Deep, orthogonal and nvar reservoirs, worked out with NumPy from their definitions."""

import io
import itertools
import json
import subprocess
import sys

import numpy as np
import pandas as pd


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def dump(spec, name):
    return np.loadtxt(io.StringIO(output("esn-info", "--dump", name, spec)), delimiter=",", ndmin=2)


def layered_states(spec, about, inputs):
    units, layers = about["units"], about["layers"] or 1
    w1, w2, b, leak = (dump(spec, name) for name in ("W1", "W2", "b", "leak"))
    w3 = dump(spec, "W3") if layers > 1 else None
    turn = dump(spec, "O") if about["reservoir"] == "orthogonal" else np.eye(units)
    assert np.allclose(turn @ turn.T, np.eye(units), atol=1e-6)
    assert about["reservoir"] != "orthogonal" or abs(np.trace(turn)) < units / 4
    parts = np.array_split(np.arange(units), layers)
    for part in parts if about["reservoir"] != "shift" else []:
        assert abs(np.abs(np.linalg.eigvals(w1[np.ix_(part, part)])).max() - 0.9) < 0.01
    state = np.zeros(units)
    for row in inputs:
        below = None
        for part in parts:
            own = np.ix_(part, part)
            drive = w2[part] @ row if below is None else w3[np.ix_(part, below)] @ state[below]
            fresh = np.tanh(w1[own] @ state[part] + drive + b[part, 0])
            state[part] = (1 - leak[part, 0]) * (turn[own] @ state[part]) + leak[part, 0] * fresh
            below = part
        yield state.copy()


def products(spec, about, inputs):
    delayed = np.hstack(
        [
            pd.DataFrame(inputs).shift(lag * about["stride"], fill_value=0)
            for lag in range(about["memory"])
        ]
    )
    count = delayed.shape[1]
    choices = [
        choice
        for degree in range(2, about["degree"] + 1)
        for choice in itertools.combinations_with_replacement(range(count), degree)
    ]
    assert (
        dump(spec, "powers") == [np.bincount(choice, minlength=count) for choice in choices]
    ).all()
    return np.column_stack([delayed[:, list(choice)].prod(axis=1) for choice in choices])


def states(data, *specs):
    for spec in specs:
        about = json.loads(output("esn-info", "--json", spec))
        offset, scale = dump(spec, "scaling").T
        inputs = (
            pd.read_csv(data)[[each["name"] for each in about["inputs"]]].to_numpy() - offset
        ) / scale
        want = np.array(
            list(
                (products if about["reservoir"] == "nvar" else layered_states)(spec, about, inputs)
            )
        )
        got = pd.read_csv(io.StringIO(output("esn-run", "--text", spec, data)), comment="#")
        got = got.filter(regex=r"^esn_s\d").to_numpy()
        tolerance = 1e-12 if about["precision"] == "f64" else 1e-5
        assert got.shape == want.shape and want.std(axis=0).min() > 1e-4, spec
        assert np.allclose(got, want, rtol=tolerance, atol=tolerance), (
            spec,
            np.abs(got - want).max(),
        )


if __name__ == "__main__":
    states(*sys.argv[1:])
