"""Each generated series obeys its equation."""

import io

import numpy as np
from pipeline import tool


def series(name, rows):
    text = tool("esn-signal", name, "--rows", rows, "--seed", 3)
    return np.loadtxt(io.BytesIO(text), delimiter=",", skiprows=1).T


def slope(values, step):
    """Of the sixth order, at all but three points at either end."""
    return np.convolve(values, np.array([1, -9, 45, 0, -45, 9, -1]) / 60, "valid") / step


u, y = series("narma10", 20000)
t = np.arange(10, len(y))
past = np.convolve(y, np.ones(10), "valid")[:-1]
expected = 0.3 * y[t - 1] + 0.05 * y[t - 1] * past + 1.5 * u[t - 9] * u[t] + 0.1
np.testing.assert_allclose(y[t], expected, rtol=1e-12)
assert u.min() >= 0 and u.max() <= 0.5 and abs(u.mean() - 0.25) < 0.005 and y.max() <= 1

x = series("mackey-glass", 1000)
delayed = x[:-20]
np.testing.assert_allclose(
    slope(x, 1)[14:], 0.2 * delayed / (1 + delayed**10) - 0.1 * x[17:-3], atol=2e-4
)
assert x.std() > 0.2

x, y, z = series("lorenz", 1000)
for values, rate in ((x, 10 * (y - x)), (y, x * (28 - z) - y), (z, x * y - 8 / 3 * z)):
    np.testing.assert_allclose(slope(values, 0.02), rate[3:-3], atol=rate.max() / 1000)
assert x.min() < -10 and x.max() > 10

u = np.sort(series("uniform", 20000))
assert np.abs(u - np.linspace(-1, 1, len(u))).max() < 0.03

text = tool("esn-signal", "load", "--rows", 168 * 60)
table = np.loadtxt(io.BytesIO(text), delimiter=",", skiprows=1, dtype=str)
hours = np.datetime64("2024-01-01T00") + np.arange(len(table))
assert (table[:, 0].astype("datetime64[s]") == hours).all()
power, outside = (table[:, i].astype(float).reshape(-1, 7, 24) for i in (1, 2))
assert power[:, :5, 10].mean() > power[:, 5:, 10].mean() + 30 > power[:, :, 2].mean() + 35
for days, hour, rise in ((slice(5), 15, 5), (slice(5), 9, 0), (slice(5, 7), 15, 0)):
    heat = np.maximum(outside[:, days, hour] - 20, 0).ravel()
    assert abs(np.polyfit(heat, power[:, days, hour].ravel(), 1)[0] - rise) < 0.4
