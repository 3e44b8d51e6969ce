"""States, readouts and predictions, computed with NumPy and scikit-learn from dumped weights."""

import io
import json
import subprocess
import sys

import numpy as np


def tool(*words, stdin=None):
    words = [str(word) for word in words]
    return subprocess.run(words, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def table(text):
    lines = [line for line in text.decode().splitlines() if not line.startswith("#")]
    values = np.genfromtxt(lines[1:], delimiter=",", ndmin=2)
    return lines[0].split(","), values


def dump(name, path):
    return np.loadtxt(io.BytesIO(tool("esn-info", "--dump", name, path)), delimiter=",", ndmin=2)


def features_of(spec, data):
    names, values = table(tool("esn-run", "--text", spec, data))
    return values[:, names.index("esn_s1") :]


def columns(data, wanted):
    with open(data, "rb") as file:
        names, values = table(file.read())
    return values[:, [names.index(name) for name in wanted]]


def expected_features(spec, data):
    info = json.loads(tool("esn-info", "--json", spec))
    raw = columns(data, [each["name"] for each in info["inputs"]])
    scaled = (raw - raw.mean(axis=0)) / raw.std(axis=0)
    w1, w2 = dump("W1", spec), dump("W2", spec)
    bias, leak = dump("b", spec)[:, 0], dump("leak", spec)[:, 0]
    state, taps, rows = np.zeros(info["units"]), np.zeros(info["taps"] * raw.shape[1]), []
    for u in scaled:
        state = (1 - leak) * state + leak * np.tanh(w1 @ state + w2 @ u + bias)
        taps = np.concatenate([u, taps])[: len(taps)]
        rows.append(np.concatenate([state, taps]))
    return np.array(rows)


def states(spec, data, tolerance):
    np.testing.assert_allclose(
        features_of(spec, data), expected_features(spec, data), rtol=0, atol=float(tolerance)
    )


def radius(spec, wanted):
    found = np.abs(np.linalg.eigvals(dump("W1", spec))).max()
    np.testing.assert_allclose(found, float(wanted), rtol=2e-3)


def ridge(spec, readout, targets, horizons, washout, alpha, *files):
    """The readout is Ridge's on the rows that have every target, within each file."""
    from sklearn.linear_model import Ridge  # slow to import, and only needed here

    targets, horizons = targets.split(","), [int(h) for h in horizons.split(",")]
    washout, xs, ys = int(washout), [], []
    for data in files:
        x, y = features_of(spec, data).astype(np.float32).astype(float), columns(data, targets)
        rows = np.arange(washout, len(x) - max(horizons))
        wanted = np.column_stack([y[rows + h, t] for t in range(len(targets)) for h in horizons])
        usable = ~np.isnan(wanted).any(axis=1) & ~np.isnan(x[rows]).any(axis=1)
        xs.append(x[rows][usable])
        ys.append(wanted[usable])
    model = Ridge(alpha=float(alpha)).fit(np.vstack(xs), np.vstack(ys))
    weights = np.vstack([model.intercept_, model.coef_.T])
    np.testing.assert_allclose(dump("Wout", readout), weights, rtol=1e-6, atol=1e-8)
    assert json.loads(tool("esn-info", "--json", readout))["rows"] == sum(map(len, xs))


def predictions(spec, readout, data, washout):
    x, weights = features_of(spec, data).astype(np.float32).astype(float), dump("Wout", readout)
    expected = weights[0] + x @ weights[1:]
    expected[: int(washout)] = np.nan
    _, values = table(tool("esn-apply", readout, data))
    np.testing.assert_allclose(values[:, -weights.shape[1] :], expected, rtol=1e-9, atol=1e-9)


def close(first, second, tolerance):
    """Two outputs of esn-apply agree in their last column, relative to its size."""
    a, b = (np.genfromtxt(path, delimiter=",", skip_header=1)[:, -1] for path in (first, second))
    assert np.isfinite(a).sum() > 30
    np.testing.assert_allclose(a, b, rtol=float(tolerance))


def rounded_alike(first, second):
    """Two tables have the same cells, but for rounding in a number's last digits."""
    a, b = (np.loadtxt(path, dtype=str, delimiter=",") for path in (first, second))
    assert a.shape == b.shape and len(a) > 10
    np.testing.assert_allclose(a[a != b].astype(float), b[a != b].astype(float), rtol=1e-11)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
