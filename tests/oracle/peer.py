"""What ReservoirPy itself gives, beside what the tools give. Needs the real library."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
from reservoirpy import ESN
from reservoirpy.mat_gen import uniform
from reservoirpy.nodes import ES2N, NVAR, Reservoir, Ridge

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "man/examples"))
from from_reservoirpy import main as run_example
from from_reservoirpy import write_matrices

LYAPUNOV_TIMES_PER_ROW = 0.9056 * 0.02


def tool(command, stdin=b"", check=True):
    return subprocess.run(command.split(), input=stdin, stdout=subprocess.PIPE, check=check).stdout


def table(text):
    return np.genfromtxt(io.BytesIO(text), delimiter=",", skip_header=1)


def save(path, rows):
    np.savetxt(path, rows, fmt="%.17g", delimiter=",", header="x,y,z", comments="")


def imported():
    rows = table(tool("esn-signal lorenz --rows 1000")) / 20
    train, test = rows[:700], rows[700:]
    save("test.csv", test)
    models = {
        "plain": Reservoir(60, lr=0.3, sr=0.9, seed=1) >> Ridge(1e-6),
        "mixed": Reservoir(
            45, lr=np.linspace(0.1, 1, 45), sr=0.8, rc_connectivity=1.0, bias=uniform, seed=2
        )
        >> Ridge(1e-6, fit_bias=False),
        "es2n": ES2N(50, proximity=0.2, sr=0.9, bias=0.25, seed=3) >> Ridge(1e-6),
        "packaged": ESN(units=40, sr=0.9, ridge=1e-6, seed=4),
    }
    for name, model in models.items():
        model.fit(train[:-1, :2], train[1:, 1:], warmup=50)
        write_matrices(model, name)
        model.reset()
        want = model.run(test[:, :2])
        readout = tool(f"esn-import --inputs x,y --target y,z --horizon 1 --washout 0 {name}")
        apart = np.abs(table(tool("esn-apply - test.csv", readout))[:, 3:] - want).max()
        print(name, apart)
        assert apart < 1e-8 < want.std()
    for extra in ({"feedback": True}, {"input_to_readout": True}, {"activation": "relu"}):
        model = ESN(units=20, sr=0.5, ridge=1e-3, rc_connectivity=0.5, seed=1, **extra).fit(
            test[:, :2], test[:, 2:]
        )
        try:
            write_matrices(model, "refused")
        except ValueError:
            continue
        raise AssertionError(extra)
    run_example("test.csv", "example")
    tool("esn-import --inputs x,y,z --target x,y,z --horizon 1 example")


def valid_rows(forecast, truth):
    """Until the error first passes 0.4 of the attractor's spread."""
    errors = np.linalg.norm(forecast - truth[: len(forecast)], axis=1) / np.linalg.norm(
        truth.std(axis=0)
    )
    return int(np.argmax(np.append(~(errors < 0.4), True)))


def nvar(starts, fitted, ridge):
    """--ridge is ReservoirPy's fit of the next value, and --penalty its fit of the change."""
    washout, fitted, ahead, ridge = 200, int(fitted), 800, float(ridge)
    results = {
        name: []
        for name in (
            "ReservoirPy",
            "ReservoirPy, fitting the change",
            "esn --ridge",
            "esn --penalty",
        )
    }
    Path("nvar.spec").write_bytes(
        tool("esn-gen --inputs x,y,z --kind nvar --memory 2 --degree 2 --precision f64")
    )
    for seed in range(1, int(starts) + 1):
        rows = table(tool(f"esn-signal lorenz --rows {washout + fitted + 1 + ahead} --seed {seed}"))
        train, truth = rows[: washout + fitted + 1], rows[washout + fitted + 1 :]
        save("train.csv", train)
        for name, kept in (("ReservoirPy", 0), ("ReservoirPy, fitting the change", 1)):
            model = NVAR(delay=2, order=2, strides=1) >> Ridge(ridge)
            model.fit(train[:-1], train[1:] - kept * train[:-1], warmup=washout)
            forecast = [train[-1]]
            with np.errstate(all="ignore"):
                for _ in range(ahead):
                    forecast.append(model(forecast[-1]) + kept * forecast[-1])
                results[name].append(valid_rows(np.array(forecast[1:]), truth))
        for name, penalty in (
            ("esn --ridge", f"--ridge {ridge}"),
            ("esn --penalty", f"--penalty {ridge},{ridge}"),
        ):
            goal = f"--target x,y,z --horizon 1 --washout {washout}"
            readout = tool(f"esn-fit -q --spec nvar.spec {goal} {penalty} train.csv")
            # A run that diverges is cut short, and counts up to there.
            made = table(tool(f"esn-apply -q --generate {ahead} - train.csv", readout, check=False))
            results[name].append(valid_rows(made[len(train) - 1 :][:ahead, 3:], truth))
    for name, valid in results.items():
        print(f"{name}: {np.mean(valid) * LYAPUNOV_TIMES_PER_ROW:.2f} Lyapunov times", valid)
    ours, theirs = np.array(list(results.values())).reshape(2, 2, -1)[::-1].mean(axis=2)
    assert (ours >= theirs).all() and theirs.min() > 50


if __name__ == "__main__":
    for test, *arguments in map(str.split, sys.argv[1:]):
        globals()[test](*arguments)
