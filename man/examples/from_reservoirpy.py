"""Writes a trained ReservoirPy 0.4 model as the files that esn-import reads.

    from from_reservoirpy import write_matrices
    write_matrices(reservoir >> readout, "model")

    esn-import --inputs x,y --target z model > model.readout

Run as a script, it trains a small model on a CSV file to forecast every column one row ahead:

    python from_reservoirpy.py data.csv model
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import reservoirpy
from reservoirpy.activationsfunc import tanh
from reservoirpy.nodes import ES2N, Reservoir, Ridge


def write_matrices(model: Any, folder: str | Path) -> None:
    """`model` is a Reservoir or an ES2N, of tanh units, that feeds a fitted Ridge."""
    # Earlier versions have other equations, and keep feedback and noise inside the node.
    if not reservoirpy.__version__.startswith("0.4."):
        raise ValueError(f"this is for ReservoirPy 0.4, not {reservoirpy.__version__}")
    nodes = {type(node): node for node in model.nodes}
    reservoir, readout = nodes.get(Reservoir) or nodes.get(ES2N), nodes.get(Ridge)
    if reservoir is None or readout is None or list(model.edges) != [(reservoir, 0, readout)]:
        raise ValueError("the model must be reservoir >> readout, with no feedback or other links")
    if readout.Wout is None:
        raise ValueError("fit the model first")
    if reservoir.activation not in (tanh, np.tanh):
        raise ValueError("not tanh units: drop this check, and give esn-import --activation")

    turns = isinstance(reservoir, ES2N)
    matrices = {
        "W1": reservoir.W,
        "W2": reservoir.Win,
        "b": reservoir.bias,  # either of these two may be one number for all units
        "leak": reservoir.proximity if turns else reservoir.lr,
        "Wout": np.vstack([readout.bias, readout.Wout]),
    }
    if turns:
        matrices["O"] = reservoir.O
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "O.csv").unlink(missing_ok=True)  # an earlier model's
    for name, matrix in matrices.items():
        dense = matrix.toarray() if hasattr(matrix, "toarray") else np.atleast_1d(matrix)
        np.savetxt(Path(folder, f"{name}.csv"), dense, fmt="%.17g", delimiter=",")


def main(data: str, folder: str) -> None:
    rows = np.loadtxt(data, delimiter=",", skiprows=1, ndmin=2)
    reservoir = Reservoir(100, lr=0.3, sr=0.9, input_scaling=1 / np.abs(rows).max(), seed=1)
    model = reservoir >> Ridge(1e-6)
    model.fit(rows[:-1], rows[1:], warmup=100)
    write_matrices(model, folder)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
