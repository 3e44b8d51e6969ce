"""Intervals, alarms and adaptation, held against the true values with NumPy."""

import io
import sys

import numpy as np
from pipeline import tool


def applied(readout, values, *options):
    text = "u,y\n" + "".join(f"{u!r},{y!r}\n" for u, y in values.tolist())
    out = tool("esn-apply", "-q", *options, readout, stdin=text.encode())
    return np.genfromtxt(io.BytesIO(out), delimiter=",", names=True)


def load(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


def intervals(readout, path):
    """The share holds even when the noise grows and has heavy tails."""
    values = load(path)
    values[:, 1] += 0.5 * np.random.default_rng(1).standard_t(3, len(values))
    for share in (0.5, 0.9):
        out = applied(readout, values, "--interval", share)
        for horizon in (1, 5):
            name, actual = f"y_pred_h{horizon}", out["y"][10 + horizon :]
            low, middle, high = (out[name + end][10:-horizon] for end in ("_lo", "", "_hi"))
            assert (low < middle).all() and (middle < high).all()
            assert abs(((low <= actual) & (actual <= high)).mean() - share) < 0.025


def alarms(readout, path):
    clean = load(path)
    for rate in (0.01, 0.002):
        out = applied(readout, clean, "--alarm-rate", rate)[10:]
        assert (out["y_alarm"] == (out["y_anomaly"] > 1)).all()
        assert rate / 2 < out["y_alarm"].mean() < 2 * rate, out["y_alarm"].mean()

    faulty = clean.copy()
    faulty[1000, 1] += 2
    faulty[2000:2200, 1] += 2
    faulty[2500, 1] -= 2
    faulty[3000:3200, 1] = faulty[2999, 1]
    flags = applied(readout, faulty, "--alarm")["y_alarm"]
    assert flags[1000] == flags[2500] == 1
    assert flags[2000:2200].mean() > 0.95
    stuck_far = np.abs(faulty - clean)[3000:3200, 1] > 2
    assert stuck_far.sum() > 20 and flags[3000:3200][stuck_far].mean() > 0.95
    assert flags[3300:].mean() < 0.03


def adaptation(readout, path):
    values = load(path)

    def rmse(out):
        return np.sqrt(np.nanmean((out["y"] - out["y_pred"]) ** 2))

    adapted = applied(readout, values, "--adapt", 0.998)
    assert rmse(adapted) < rmse(applied(readout, values)) / 2

    # A target shapes the very next prediction, and not its own.
    moved = values.copy()
    moved[500, 1] += 1
    after = applied(readout, moved[:502], "--adapt", 0.998)["y_pred"]
    np.testing.assert_array_equal(after[:501], adapted["y_pred"][:501])
    assert after[501] > adapted["y_pred"][501]

    # Plain forgetting would wind up by a factor of 1e87 over this flat stretch.
    flat = np.tile(values[1999], (20000, 1))
    flat[:, 1] += 0.01 * np.random.default_rng(1).standard_normal(len(flat))
    interrupted = np.vstack([values[:2000], flat, values[2000:3000]])
    for forget in (0.99, 0.9):
        woken = applied(readout, interrupted, "--adapt", forget)
        assert rmse(woken[-1000:]) < 2 * rmse(adapted[2000:3000])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
