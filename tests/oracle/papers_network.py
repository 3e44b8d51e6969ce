"""Runs the tools, and computes the paper's network without them."""

import io
import json
import math
import subprocess

import numpy as np


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


ACTIVATIONS = {
    "relu": lambda z: np.maximum(z, 0),
    "leaky-relu": lambda z: np.maximum(z, z / 100),
    "softplus": lambda z: np.logaddexp(0, z),
    "gelu": lambda z: z * np.vectorize(math.erfc)(-z / math.sqrt(2)) / 2,
    "silu": lambda z: z * sigmoid(z),
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    "sin": np.sin,
    "abs": np.abs,
}
PAIRABLE = ["relu", "leaky-relu", "softplus", "gelu", "silu"]


def output(*words):
    return subprocess.check_output([str(word) for word in words], text=True)


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


def names(count):
    return ",".join(f"u{i}" for i in range(count))


def generate(inputs=1, **options):
    """Makes the spec that the other functions use."""
    output("esn-gen", "-q", "-o", "spec", "--inputs", names(inputs), *flags(options))


def dump(matrix):
    text = output("esn-info", "--dump", matrix, "spec")
    return np.loadtxt(io.StringIO(text), delimiter=",", ndmin=2)


def layer():
    return dump("W"), dump("b")[:, 0]


def noise(rows, inputs=1, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (rows, inputs))


def save(u):
    np.savetxt("u.csv", u, "%.17g", ",", header=names(u.shape[1]), comments="")


def states(u):
    """The units and taps that esn-run gives."""
    save(u)
    header, *rows = output("esn-run", "-q", "--text", "spec", "u.csv").splitlines()[1:-1]
    return np.loadtxt(rows, delimiter=",", ndmin=2)[:, header.split(",").index("esn_s1") :]


def check(*operands, **options):
    return json.loads(output("esn-check", "-q", "--json", *flags(options), "spec", *operands))


def windows(u, memory):
    """The last rows at each time, oldest first, with zeros before the start."""
    padded = np.vstack([np.zeros((memory - 1, u.shape[1])), u])
    return np.array([padded[t : t + memory].ravel() for t in range(len(u))])


def network(w, b, decoder, u, activation="relu", intercept=0):
    """Eqs. 9 and 14, with P and Q written out. Gives the states and the windows r."""
    length, inputs = w.shape[1], u.shape[1]
    p, q = np.eye(length, k=inputs), np.eye(length)[:, -inputs:]
    s, all_s, all_r = np.zeros(len(w)), [], []
    for row in u:
        r = p @ (decoder @ s + intercept) + q @ row
        s = ACTIVATIONS[activation](w @ r + b)
        all_s.append(s)
        all_r.append(r)
    return np.array(all_s), np.array(all_r)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def assert_close(got, wanted, tolerance, *about):
    assert got.shape == wanted.shape, (got.shape, wanted.shape, *about)
    error = np.abs(got - wanted).max()
    assert error <= tolerance, (error, *about)
